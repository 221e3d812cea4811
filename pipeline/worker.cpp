// The pipeline's thread. It alone talks to the back end, so the user's threads keep their CUDA
// state.
#include <pthread.h>

#include "pipeline/core.hpp"
#include "pipeline/other_threads.hpp"
#include "pipeline/settings.hpp"
#include "pipeline/trace.hpp"

namespace sprat::detail::pipeline {
namespace {

using std::chrono::microseconds;

// A frame is watched without pause for this long; after that, between naps.
constexpr Duration attentive_time = microseconds(300);
constexpr Duration longest_nap = microseconds(1000);

}  // namespace

std::unique_ptr<Runner> Core::choose_runner() {
    PipelineOptions options = options_;
    if (callers_gpu_) options.gpu = callers_gpu_;
    backend_reason_ = "as requested";
    if (environment_.make_runner) return environment_.make_runner(operation_, pool_, options);
    if (options.backend == Backend::cuda) return make_cuda_runner(operation_, pool_, options);
    if (options.backend == Backend::automatic) {
        try {
            backend_reason_ = "as a warm-up launch succeeded";
            return make_cuda_runner(operation_, pool_, options);
        } catch (const CudaError& error) {
            backend_reason_ = std::string("as ") + error.what();
        }
    }
    return make_cpu_runner(operation_, pool_, options);
}

void Core::run_worker(std::promise<void> warmed) {
    worker_id_ = std::this_thread::get_id();
    std::unique_ptr<Runner> runner;
    try {
        configure_thread(pthread_self(), "sprat-worker", options_, 0);
        runner = choose_runner();
        backend_ = runner->backend();
        intake_ = runner->intake();
        backend_reason_ = runner->hardware() + ", " + backend_reason_;
    } catch (...) {
        warmed.set_exception(std::current_exception());
        return;
    }
    std::promise<void>(std::move(warmed)).set_value();  // Frees it before the long loop.
    work(*runner);
}

void Core::work(Runner& runner) {
    // Where frames may be dropped, they stay in the queue for as long as possible.
    const bool may_drop = options_.when_full == WhenFull::drop_oldest || options_.drop_overdue;
    const std::size_t max_running = runner.is_asynchronous() && !may_drop ? 2 : 1;
    const pid_t own_number = thread_number();
    Lock held = lock();
    // It outlasts `stop`, so that state can still be read back.
    while (!is_destroyed_ || flushed_ < accepted_ || first_transfer_ != nullptr) {
        const bool is_transfer_next =
            first_transfer_ != nullptr && first_transfer_->before_sequence <= dequeued_;
        const bool can_start =
            running_.size() < max_running && dequeued_ < accepted_ && !is_transfer_next;
        // A GPU gets the next frame before the callback runs. The CPU would only delay it.
        const bool starts_first = can_start && runner.is_asynchronous();
        if (!starts_first && hand_on_finished(held)) continue;
        if (can_start) {
            start_next(held, runner);
        } else if (!running_.empty()) {
            await_running(held, runner);
        } else if (is_transfer_next) {
            run_transfer(held, runner);
        } else {
            idle_worker_ = own_number;
            for_worker_.wait(held, TimePoint::max(), is_stopping_ ? Duration{} : spin_time());
            idle_worker_ = 0;
        }
    }
}

void Core::start_next(Lock& lock, Runner& runner) {
    const Slot& slot = pool_[queued_.pop()];
    ++dequeued_;
    Record& frame = record_in(slot.number);
    const std::size_t count = frame.report.count;
    frame.started = now();
    if (!fault_.empty()) return finish(frame, Outcome::failed);
    if (is_cancelling_ && slot.has_inputs(count)) return finish(frame, Outcome::cancelled);
    if (options_.drop_overdue && frame.started > deadline_of(frame)) {
        return finish(frame, Outcome::dropped);
    }
    lock.unlock();
    try {
        const TraceRange range("sprat launch");
        runner.start(slot, count);
        relock(lock);
        running_.push_back(slot.number);
    } catch (const std::exception& error) {
        relock(lock);
        set_fault(error.what());
        finish(frame, Outcome::failed);
    }
}

void Core::await_running(Lock& lock, Runner& runner) {
    const Slot& slot = pool_[running_.front()];
    Record& frame = record_in(slot.number);
    const std::size_t count = frame.report.count;
    const Duration age = now() - frame.started;
    const Duration attention = options_.spin ? longest_nap : attentive_time - age;
    const unsigned seen = for_worker_.epoch();
    std::optional<ItemCounts> counts;
    lock.unlock();
    try {
        const TraceRange range("sprat compute");
        const bool has_news = cpu::spin_until(after(Clock::now(), attention), [&] {
            counts = runner.poll(slot, count);
            if (!counts && callback_) runner.prefetch_results(slot);
            return counts || for_worker_.epoch() != seen;
        });
        // After a fault no result ever comes, however many frames are submitted.
        if (!counts && (!has_news || age > attentive_time)) runner.check_health();
    } catch (const std::exception& error) {
        relock(lock);
        set_fault(error.what());
        running_.erase(running_.begin());
        return finish(frame, Outcome::failed);
    }
    relock(lock);
    if (counts) {
        frame.report.failed_items = counts->failed;
        frame.report.skipped_items = counts->skipped;
        running_.erase(running_.begin());
        finish(frame, Outcome::on_time);
    } else if (!options_.spin && for_worker_.epoch() == seen) {
        for_worker_.wait(lock, Clock::now() + std::min(age / 16, longest_nap), {});
    }
}

void Core::finish(Record& frame, Outcome outcome) {
    frame.is_finished = true;
    frame.finished = now();
    frame.report.outcome = outcome;
    if (outcome == Outcome::on_time) return;
    frame.report.count = 0;
    free_slot(std::exchange(frame.slot, no_slot));
}

void Core::set_fault(const char* message) {
    // From here on no slot is lent, so none that the GPU may still write is reused.
    if (fault_.empty()) fault_ = *message != '\0' ? message : "unknown fault";
    wake_waiters();
}

}  // namespace sprat::detail::pipeline
