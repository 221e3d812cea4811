#include "tests/pipeline/rig.hpp"

#include <sprat/sprat.hpp>
#include <thread>

namespace sprat::test {
namespace {

/// Acts like a GPU: it takes several frames at once and finishes them in order.
class ControlledRunner final : public detail::pipeline::Runner {
public:
    ControlledRunner(Rig& rig, std::unique_ptr<Runner> cpu) : rig_(rig), cpu_(std::move(cpu)) {}

    Backend backend() const override { return Backend::cpu; }
    std::string hardware() const override { return "a test's back end"; }
    bool is_asynchronous() const override { return true; }

    void start(const detail::pipeline::Slot& /*slot*/, std::size_t /*count*/) override {
        if (rig_.fails_launch) throw Error("the launch failed");
        ++rig_.started;
    }

    std::optional<ItemCounts> poll(const detail::pipeline::Slot& slot, std::size_t count) override {
        if (rig_.holds_backend || !slot.has_inputs(count)) return std::nullopt;
        cpu_->start(slot, count);
        return cpu_->poll(slot, count);
    }

    detail::pipeline::Residents& residents() override { return cpu_->residents(); }
    void copy(void* target, const void* source, std::size_t bytes) override {
        cpu_->copy(target, source, bytes);
    }

    void check_health() override {
        if (rig_.fails_running) throw Error("the device was lost");
    }

private:
    Rig& rig_;
    std::unique_ptr<Runner> cpu_;
};

ArrayView view_of(const std::vector<Item>& items) { return view(items).array(); }

}  // namespace

bool eventually(const std::function<bool()>& condition) {
    const TimePoint end = Clock::now() + 20s;
    while (!condition()) {
        if (Clock::now() > end) return false;
        std::this_thread::sleep_for(200us);
    }
    return true;
}

Duration processor_time(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

void Gate::close() {
    const std::lock_guard lock(mutex_);
    is_open_ = false;
}

void Gate::open() {
    const std::lock_guard lock(mutex_);
    is_open_ = true;
    opened_.notify_all();
}

void Gate::pass() {
    std::unique_lock lock(mutex_);
    if (is_open_) return;
    ++waiters_;
    opened_.wait(lock, [&] { return is_open_; });
    --waiters_;
}

const Operation& tagged_operation() { return operation_of<ops::Invert<double, 2>>(); }

std::vector<Item> tagged_items(std::uint64_t tag, std::size_t count) {
    std::vector<Item> items(count);
    for (std::size_t i = 0; i < count; ++i) {
        items[i] = {static_cast<double>(tag + 1), 0, 0, static_cast<double>(i + 1)};
    }
    return items;
}

Reply submit_tagged(RuntimePipeline& pipeline, std::size_t count, const FrameOptions& frame) {
    const std::vector<Item> items = tagged_items(frame.tag, count);
    const std::array inputs{view_of(items)};
    return pipeline.submit(inputs, frame);
}

RuntimeResult process_tagged(RuntimePipeline& pipeline, std::size_t count,
                             const FrameOptions& frame) {
    const std::vector<Item> items = tagged_items(frame.tag, count);
    const std::array inputs{view_of(items)};
    return pipeline.process(inputs, frame);
}

bool is_own_result(const RuntimeResult& result) {
    if (result.outcome > Outcome::late)
        return result.count == 0 && result.status().empty() && result.operand(1).count() == 0;
    const auto* const inverses = static_cast<const Item*>(result.operand(1).data);
    for (std::size_t i = 0; i < result.count; ++i) {
        if (result.status()[i] != Status::ok ||
            !(std::abs(inverses[i](0, 0) * static_cast<double>(result.tag + 1) - 1) < 1e-12) ||
            !(std::abs(inverses[i](1, 1) * static_cast<double>(i + 1) - 1) < 1e-12)) {
            return false;
        }
    }
    return result.status().size() == result.count && result.failed_items == 0;
}

PipelineOptions Rig::defaults() {
    PipelineOptions options;
    options.capacity = 300;
    options.deadline = deadline;
    return options;
}

Rig::Rig(const PipelineOptions& options, Delivery delivery)
    : delivery_(delivery), depth_(options.depth) {
    const detail::pipeline::Environment environment{
        [this] { return now(); },
        [this](const auto&... settings) {
            return std::make_unique<ControlledRunner>(
                *this, detail::pipeline::make_cpu_runner(settings...));
        },
        [this] { return !is_alone; }};
    std::function<void(const RuntimeResult&)> callback = [this](const RuntimeResult& result) {
        callback_gate.pass();
        note(result);
        if (in_callback) in_callback(result);
    };
    if (delivery == by_polling) callback = nullptr;
    pipeline_ =
        std::make_unique<RuntimePipeline>(tagged_operation(), options, callback, &environment);
}

Rig::~Rig() {
    holds_backend = false;
    callback_gate.open();
    if (pipeline_) audit();
    CHECK(foreign_results_ == 0);
}

void Rig::audit() {
    CHECK(pipeline_->stop(StopMode::drain, 20s) == Reply::ok);
    while (delivery_ == by_polling && poll()) {
    }
    const Statistics counts = pipeline_->statistics();
    CHECK(counts.accepted ==
          counts.on_time + counts.late + counts.dropped + counts.cancelled + counts.failed);
    CHECK(counts.pending == 0);
    CHECK(counts.free_slots == depth_);
    CHECK(reports_.size() + given_up_ == counts.accepted);
    if (delivery_ == by_polling) return;  // Threads that poll or process note results in any order.
    for (std::size_t i = 0; i < reports_.size(); ++i) {
        if (reports_[i].sequence != i) FAIL_CHECK("frame " << i << " is out of order");
    }
}

void Rig::note(const RuntimeResult& result) {
    const bool is_own = is_own_result(result);
    const std::lock_guard lock(mutex_);
    reports_.push_back(result);
    foreign_results_ += is_own ? 0 : 1;
}

Reply Rig::submit(std::uint64_t tag, Duration timeout, std::size_t count) {
    return submit_tagged(*pipeline_, count, {tag, std::nullopt, timeout});
}

std::future<Reply> Rig::submit_from_thread(std::uint64_t tag) {
    return std::async(std::launch::async, [this, tag] { return submit(tag); });
}

void Rig::launch(std::uint64_t tag) {
    const int before = started;
    REQUIRE(submit(tag) == Reply::ok);
    REQUIRE(eventually([&] { return started > before; }));
}

RuntimeResult Rig::poll(Duration timeout) {
    RuntimeResult result = pipeline_->poll(timeout);
    if (result) note(result);
    return result;
}

RuntimeResult Rig::process(std::uint64_t tag, Duration timeout) {
    RuntimeResult result = process_tagged(*pipeline_, 200, {tag, std::nullopt, timeout});
    if (result) {
        note(result);
    } else if (result.reply() == Reply::abandoned) {
        ++given_up_;
    }
    return result;
}

Tags Rig::tags() {
    const std::lock_guard lock(mutex_);
    Tags result;
    for (const FrameReport& report : reports_) result.push_back(report.tag);
    return result;
}

Outcomes Rig::outcomes() {
    const std::lock_guard lock(mutex_);
    Outcomes result;
    for (const FrameReport& report : reports_) result.push_back(report.outcome);
    return result;
}

bool Rig::delivers(std::size_t count) {
    return pipeline_->flush(20s) == Reply::ok && tags().size() == count;
}

}  // namespace sprat::test
