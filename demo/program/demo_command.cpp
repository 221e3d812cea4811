// `sprat demo`: frames at a fixed rate, timed from when each was due.
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <csignal>
#include <fstream>
#include <future>
#include <sprat/pipeline/runtime.hpp>
#include <thread>

#include "demo/program/commands.hpp"
#include "demo/program/demo_summary.hpp"
#include "demo/program/result_folder.hpp"
#include "support/check.hpp"
#include "support/job_files.hpp"

namespace sprat::demo {
namespace {

using namespace support;

using std::chrono::milliseconds;

std::atomic<bool> is_interrupted{false};

void catch_first_interrupt() {
    struct sigaction action{};
    action.sa_handler = [](int /*signal*/) { is_interrupted = true; };
    action.sa_flags = SA_RESTART | SA_RESETHAND;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
}

Duration from_seconds(double seconds) {
    return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}

Job load_or_generate(const DemoSettings& settings) {
    const std::string name = settings.operation.library_name();
    if (settings.columns && entry_named(name).inputs[0].letter(0) != 'm')
        throw Error("--columns is not for " + name + ", whose matrices are square");
    const Sizes sizes{settings.columns.value_or(settings.size), settings.size};
    const std::size_t distinct_items = fewer_if_large(5003, std::max(sizes.n, sizes.m), 61);
    Job job = settings.inputs.empty() ? generate_job(name, settings.type, sizes, distinct_items)
                                      : load_job(name, settings.inputs).job;
    if (job.count() == 0) throw Error(settings.inputs[0] + ": it holds no items");
    settings.operation.configure(job.operation());
    return job;
}

/// Frames are windows that move through the input, so that a stale result would be found wrong.
class FrameSource {
public:
    FrameSource(const Job& input, std::size_t count)
        : period_(input.count()),
          step_(count % period_ == 0 ? count + 1 : count),
          items_(input.repeated(period_ + count)) {}

    const Job& items() const { return items_; }
    std::size_t first_item(std::uint64_t frame) const { return frame % period_ * step_ % period_; }

private:
    std::size_t period_;
    std::size_t step_;
    Job items_;
};

/// Keeps a bounded number of results, spread over frames and places, to be checked after the run.
class Sampler {
public:
    Sampler(const FrameSource& source, std::uint64_t frames)
        : source_(source),
          samples_(source.items().operation(),
                   capacity(source.items().operand(0).type) + per_frame + 1),
          frame_step_(frames * per_frame / capacity(source.items().operand(0).type) + 1) {}

    void take(const RuntimeResult& result) {
        for (std::size_t i = 0; result.tag % frame_step_ == 0 && i < per_frame; ++i)
            keep(result, size_ * 7919 % result.count);
        // Where nearly all items fail, the regular samples could miss every result.
        if (has_result_ || result.failed_items == result.count) return;
        const Span<const Status> status = result.status();
        keep(result, std::find(status.begin(), status.end(), Status::ok) - status.begin());
    }

    std::size_t size() const { return size_; }
    /// Whether any sample has the status `ok`.
    bool has_result() const { return has_result_; }
    double worst_error() const {
        return support::worst_error(samples_.operation(), samples_.operands(),
                                    {samples_.status().data(), size_, Memory::host});
    }

private:
    static constexpr std::size_t per_frame = 4;

    static std::size_t capacity(ItemType a) {
        return fewer_if_large(24000, std::max(a.rows, a.cols), 8);
    }

    void keep(const RuntimeResult& result, std::size_t item) {
        samples_.store_inputs(source_.items(), source_.first_item(result.tag) + item, size_, 1);
        samples_.store_results(result, item, size_++, 1);
        has_result_ = has_result_ || result.status()[item] == Status::ok;
    }

    const FrameSource& source_;
    Job samples_;
    std::uint64_t frame_step_;
    std::size_t size_ = 0;
    bool has_result_ = false;
};

void wait_until(TimePoint due, bool spin) {
    for (TimePoint now = Clock::now(); now < due && !is_interrupted; now = Clock::now()) {
        if (!spin) std::this_thread::sleep_until(std::min(due, now + milliseconds(100)));
    }
}

void produce(RuntimePipeline& pipeline, const FrameSource& source, const DemoSettings& settings,
             std::uint64_t frames) {
    prctl(PR_SET_TIMERSLACK, 1);  // By default Linux wakes a sleeper up to 50 µs late.
    std::vector<ArrayView> inputs;
    const TimePoint start = Clock::now() + milliseconds(1);
    for (std::uint64_t frame = 0; frame < frames && !is_interrupted; ++frame) {
        const TimePoint due = start + from_seconds(static_cast<double>(frame) / settings.rate);
        source.items().inputs(source.first_item(frame), settings.count, inputs);
        wait_until(due, settings.spin);
        if (is_interrupted || !was_taken(pipeline.submit(inputs, {frame, due}))) break;
    }
    was_taken(pipeline.stop());
}

std::size_t peak_resident_bytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<std::size_t>(usage.ru_maxrss) * 1024;
}

void show_progress(const RuntimePipeline& pipeline, const std::future<void>& producer,
                   DemoSummary& summary) {
    const bool is_terminal = isatty(STDERR_FILENO) != 0;
    while (producer.wait_for(milliseconds(is_terminal ? 200 : 1000)) != std::future_status::ready) {
        const std::string line = status_line(pipeline.statistics());
        fmt::print(stderr, "{}", is_terminal ? "\r" + line + "\033[K" : line + "\n");
        if (summary.early_peak_bytes == 0) summary.early_peak_bytes = peak_resident_bytes();
    }
    if (is_terminal) fmt::print(stderr, "\r\033[K");
}

void write_file(const std::string& path, const std::string& text, std::ios::openmode mode) {
    std::ofstream file(path, mode);
    file << text;
    file.close();
    if (!file) throw Error(path + ": " + std::generic_category().message(errno));
}

}  // namespace

int demo_command(const DemoSettings& settings) {
    refuse_if_input(settings.json, settings.inputs);
    const FrameSource source(load_or_generate(settings), settings.count);
    const Operation& operation = source.items().operation();
    const auto frames = std::max<std::uint64_t>(std::llround(settings.rate * settings.seconds), 1);
    Sampler sampler(source, frames);
    DemoSummary summary;

    PipelineOptions options;
    options.capacity = settings.count;
    options.backend = settings.backend;
    options.deadline = from_seconds(settings.deadline_ms / 1000);
    options.cpu_threads = settings.threads;
    options.spin = settings.spin;
    RuntimePipeline pipeline(operation, options, [&](const RuntimeResult& result) {
        if (result.status().empty()) return;
        if (result.sequence == 0) summary.first_frame = result.latency;
        summary.latencies.add(result.latency);
        sampler.take(result);
    });
    // Finds a bad path before the run, and leaves an existing file as it is.
    if (!settings.json.empty()) write_file(settings.json, "", std::ios::app);

    catch_first_interrupt();
    summary.title = fmt::format("{} on {} × {}, {} frames a second, deadline {} ms", operation.name,
                                settings.count, to_string(operation.operands[0].type),
                                settings.rate, settings.deadline_ms);
    fmt::print("{}\n", summary.title);
    std::fflush(stdout);
    const TimePoint start = Clock::now();
    std::future<void> producer =
        std::async(std::launch::async, [&] { produce(pipeline, source, settings, frames); });
    show_progress(pipeline, producer, summary);
    producer.get();
    summary.final_peak_bytes = peak_resident_bytes();

    summary.seconds = std::chrono::duration<double>(Clock::now() - start).count();
    summary.backend = pipeline.backend();
    summary.backend_reason = pipeline.backend_reason();
    summary.fault = pipeline.fault();
    summary.statistics = pipeline.statistics();
    summary.buffer_bytes = pipeline.buffer_bytes();
    summary.sampled_items = sampler.size();
    summary.has_sampled_result = sampler.has_result();
    summary.worst_error = sampler.worst_error();
    summary.error_bound = error_bound(operation.name);
    fmt::print("{}", to_text(summary));
    if (!settings.json.empty()) write_file(settings.json, to_json(summary), std::ios::trunc);
    return summary.is_on_time() && summary.is_right() && summary.has_sampled_result ? 0 : 1;
}

}  // namespace sprat::demo
