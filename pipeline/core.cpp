// Construction, shutdown and the questions that a user can ask.
#include "pipeline/core.hpp"

#include <system_error>
#include <tuple>

#include "pipeline/other_threads.hpp"
#include "pipeline/settings.hpp"

namespace sprat::detail::pipeline {

Core::Core(Operation operation, const PipelineOptions& options, Callback callback,
           const Environment* environment)
    : operation_(std::move(operation)),
      options_(checked(options, operation_, callback != nullptr)),
      callback_(std::move(callback)),
      environment_(environment != nullptr ? *environment : Environment{}),
      pool_(operation_, options.capacity, options.depth),
      sequence_in_(options.depth),
      queued_(options.depth),
      records_(options.depth + PipelineOptions::max_pending) {
    for (int slot = options.depth - 1; slot >= 0; --slot) free_slots_.push_back(slot);
    running_.reserve(options.depth);
}

void Core::start_threads() {
    if (options_.backend != Backend::cpu && !options_.gpu && !environment_.make_runner)
        callers_gpu_ = callers_gpu();
    try {
        std::promise<void> warmed;
        std::future<void> warm_up = warmed.get_future();
        worker_ = std::thread(&Core::run_worker, shared_from_this(), std::move(warmed));
        warm_up.get();
        watchdog_ = std::thread(&Core::watch, shared_from_this());
        configure_thread(watchdog_.native_handle(), "sprat-watchdog", options_, 1);
    } catch (const std::system_error& error) {
        shut_down();
        throw Error(std::string("cannot start the pipeline's threads: ") + error.what());
    } catch (...) {
        shut_down();
        throw;
    }
}

void Core::shut_down() {
    // The threads' shares of this object never end in a child, so it is left as it is.
    if (is_forked()) return;
    // From the callback this cannot wait, and need not.
    std::ignore = stop(is_on_worker() ? StopMode::cancel : StopMode::drain, forever);
    {
        const Lock held = lock();
        is_destroyed_ = true;
        for_worker_.notify();
        for_watchdog_.notify();
    }
    for (std::thread* thread : {&worker_, &watchdog_}) {
        if (thread->get_id() == std::this_thread::get_id()) {
            thread->detach();  // It owns a share of this object, and ends when the user's code
                               // returns.
        } else if (thread->joinable()) {
            thread->join();
        }
    }
}

Lock Core::lock() {
    if (is_forked()) throw Error(describe(Reply::forked));
    Lock held(mutex_, std::defer_lock);
    relock(held);
    return held;
}

TimePoint Core::deadline_of(const Record& frame) const {
    return std::min(frame.captured, TimePoint::max() - options_.deadline) + options_.deadline;
}

Duration Core::spin_time() const { return options_.spin ? forever : cpu::spin_before_sleep; }

/// Whether the pipeline's threads have nothing left to do, and so will call none of the user's
/// code.
bool Core::is_at_rest() {
    if (idle_worker_ == 0 || idle_watchdog_ == 0 || flushed_ < accepted_) return false;
    for (std::uint64_t sequence = delivered_; sequence < accepted_; ++sequence) {
        if (options_.on_miss && !record(sequence).has_missed) return false;
    }
    return true;
}

bool Core::is_caller_alone(Lock& lock) {
    if (!is_at_rest()) return false;
    const pid_t worker = idle_worker_;
    const pid_t watchdog = idle_watchdog_;
    lock.unlock();
    const bool has_company = environment_.has_other_threads ? environment_.has_other_threads()
                                                            : has_other_threads({worker, watchdog});
    relock(lock);
    return !has_company;
}

Reply Core::await_frames(Lock& lock, std::uint64_t end, Duration timeout) {
    if (is_on_worker() && flushed_ < end) return Reply::would_deadlock;
    return await(lock, progress_, after(Clock::now(), timeout), [&] { return flushed_ >= end; });
}

Reply Core::flush(Duration timeout) {
    if (is_forked()) return Reply::forked;
    Lock held = lock();
    return await_frames(held, accepted_, timeout);
}

Reply Core::stop(StopMode mode, Duration timeout) {
    if (is_forked()) return Reply::forked;
    Lock held = lock();
    is_stopping_ = true;
    is_cancelling_ = is_cancelling_ || mode == StopMode::cancel;
    for_worker_.notify();
    wake_waiters();
    return await_frames(held, accepted_, timeout);
}

Statistics Core::statistics() {
    const Lock held = lock();
    Statistics result = counts_;
    result.accepted = accepted_;
    result.pending = accepted_ - delivered_;
    result.free_slots = static_cast<int>(free_slots_.size());
    for (const Waiter* waiter = first_waiter_; waiter != nullptr; waiter = waiter->next) {
        ++result.waiting_producers;
    }
    result.latency = latency_.percentiles();
    result.queued = time_queued_.percentiles();
    result.computing = time_computing_.percentiles();
    return result;
}

std::string Core::fault() {
    if (is_forked()) return describe(Reply::forked);
    const Lock held = lock();
    return fault_;
}

std::exception_ptr Core::last_exception() {
    const Lock held = lock();
    return last_exception_;
}

}  // namespace sprat::detail::pipeline
