// A pipeline whose clock, back end and callback a test controls, and which audits itself.
#pragma once

#include <atomic>
#include <condition_variable>
#include <ctime>
#include <future>
#include <sprat/pipeline/runtime.hpp>

#include "pipeline/runner.hpp"
#include "tests/support/catch.hpp"

namespace sprat::test {

using namespace std::chrono_literals;

/// Whether `condition` comes to hold within a time that only a hang would exceed.
bool eventually(const std::function<bool()>& condition);

/// The processor time used so far, by the whole process or on another such clock.
Duration processor_time(clockid_t clock = CLOCK_PROCESS_CPUTIME_ID);

/// Blocks those who pass it while it is closed.
class Gate {
public:
    void close();
    void open();
    void pass();
    bool has_waiter() const { return waiters_ > 0; }

private:
    std::mutex mutex_;
    std::condition_variable opened_;
    bool is_open_ = true;
    std::atomic<int> waiters_{0};
};

/// Frames for inverting 2×2 doubles, in which every item tells its frame's tag and its place.
using Item = Matrix<double, 2>;
const Operation& tagged_operation();
std::vector<Item> tagged_items(std::uint64_t tag, std::size_t count);
Reply submit_tagged(RuntimePipeline& pipeline, std::size_t count, const FrameOptions& frame);
RuntimeResult process_tagged(RuntimePipeline& pipeline, std::size_t count,
                             const FrameOptions& frame);
/// Whether a result has the outputs of its own frame, or none if its outcome allows none.
bool is_own_result(const RuntimeResult& result);

class Rig {
public:
    enum Delivery { by_callback, by_polling };
    static constexpr Duration deadline = 10ms;
    static PipelineOptions defaults();

    explicit Rig(const PipelineOptions& options = defaults(), Delivery delivery = by_callback);
    /// Audits, unless the test has destroyed the pipeline.
    ~Rig();
    Rig(const Rig&) = delete;
    Rig& operator=(const Rig&) = delete;

    RuntimePipeline* operator->() { return pipeline_.get(); }
    RuntimePipeline& operator*() { return *pipeline_; }
    void destroy() { pipeline_.reset(); }

    Reply submit(std::uint64_t tag, Duration timeout = forever, std::size_t count = 5);
    std::future<Reply> submit_from_thread(std::uint64_t tag);
    /// Submits a frame and waits until the back end has started it.
    void launch(std::uint64_t tag);
    RuntimeResult poll(Duration timeout = 20s);
    RuntimeResult process(std::uint64_t tag, Duration timeout = forever);

    TimePoint now() const { return TimePoint(1000h + Duration(elapsed_)); }
    void advance(Duration time) { elapsed_ += time.count(); }

    std::vector<std::uint64_t> tags();
    std::vector<Outcome> outcomes();
    /// Whether exactly `count` frames come to be delivered.
    bool delivers(std::size_t count);

    /// While set, started frames do not finish.
    std::atomic<bool> holds_backend{false};
    std::atomic<bool> fails_running{false};
    std::atomic<bool> fails_launch{false};
    /// While set, the pipeline finds no other thread in the process.
    std::atomic<bool> is_alone{false};
    std::atomic<int> started{0};
    Gate callback_gate;
    /// Runs in the callback. Set it before the first frame.
    std::function<void(const RuntimeResult&)> in_callback;

private:
    void note(const RuntimeResult& result);
    void audit();

    Delivery delivery_;
    int depth_;
    std::atomic<Duration::rep> elapsed_{0};
    std::mutex mutex_;
    std::vector<FrameReport> reports_;
    std::size_t foreign_results_ = 0;
    std::atomic<std::uint64_t> given_up_{0};
    std::unique_ptr<RuntimePipeline> pipeline_;
};

using Tags = std::vector<std::uint64_t>;
using Outcomes = std::vector<Outcome>;

template <class T>
bool is_waiting(const std::future<T>& call) {
    return call.wait_for(30ms) == std::future_status::timeout;
}

}  // namespace sprat::test
