// Reports misses from a thread of its own, which no back end or callback can hold up.
#include "pipeline/core.hpp"
#include "pipeline/other_threads.hpp"

namespace sprat::detail::pipeline {

void Core::report_miss(Lock& lock, const FrameId& frame) {
    ++counts_.misses;
    if (options_.on_miss) call_user(lock, [&, id = frame] { options_.on_miss(id); });
}

void Core::watch() {
    const pid_t own_number = thread_number();
    Lock held = lock();
    while (!is_destroyed_) {
        Record* next = nullptr;
        for (std::uint64_t sequence = delivered_; sequence < accepted_; ++sequence) {
            Record& frame = record(sequence);
            if (!frame.has_missed && (next == nullptr || frame.captured < next->captured)) {
                next = &frame;
            }
        }
        const TimePoint time = now();
        if (next != nullptr && time > deadline_of(*next)) {
            next->has_missed = true;
            report_miss(held, next->report);
            continue;
        }
        // An alarm outlives its frame, so a steady stream wakes this thread once per deadline and
        // not once per frame.
        if (next != nullptr) {
            watchdog_due_ = deadline_of(*next);
        } else if (watchdog_due_ <= time) {
            watchdog_due_ = TimePoint::max();
        }
        const Duration rest = watchdog_due_ == TimePoint::max() ? forever : watchdog_due_ - time;
        idle_watchdog_ = own_number;
        for_watchdog_.wait(
            held, after(Clock::now(), std::max<Duration>(rest, std::chrono::microseconds(10))), {});
        idle_watchdog_ = 0;
    }
}

}  // namespace sprat::detail::pipeline
