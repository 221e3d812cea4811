// From a finished frame to the user, in submit order.
#include "pipeline/core.hpp"
#include "pipeline/trace.hpp"

namespace sprat::detail::pipeline {

void Core::count_outcome(const Record& frame) {
    const std::array<std::uint64_t*, outcome_count> counters{
        &counts_.on_time, &counts_.late, &counts_.dropped, &counts_.cancelled, &counts_.failed};
    ++*counters[static_cast<std::size_t>(frame.report.outcome)];
    ++delivered_;
    serve_waiters();
    if (frame.slot == no_slot) return;
    counts_.failed_items += frame.report.failed_items;
    counts_.skipped_items += frame.report.skipped_items;
    latency_.add(frame.report.latency);
    time_queued_.add(frame.started - frame.accepted);
    time_computing_.add(frame.finished - frame.started);
}

void Core::retire_orphans() {
    while (delivered_ < ready_ && record(delivered_).is_orphaned) {
        Record& orphan = record(delivered_);
        if (orphan.slot != no_slot) finish(orphan, Outcome::cancelled);
        count_outcome(orphan);
    }
}

RuntimeResult Core::deliver_next(Lock& lock) {
    Record& frame = record(delivered_);
    const TimePoint time = now();
    const bool is_overdue = time > deadline_of(frame);
    const bool is_unreported_miss = is_overdue && !frame.has_missed;
    frame.report.latency = time - frame.captured;

    RuntimeResult result;
    if (frame.slot != no_slot) {
        if (is_overdue) frame.report.outcome = Outcome::late;
        result.lease_ = Lease(shared_from_this(), frame.slot);
    }
    static_cast<FrameReport&>(result) = frame.report;
    result.reply_ = Reply::ok;
    count_outcome(frame);
    retire_orphans();
    if (is_unreported_miss) report_miss(lock, result);
    return result;
}

bool Core::hand_on_finished(Lock& lock) {
    while (ready_ < accepted_ && record(ready_).is_finished) ++ready_;
    if (flushed_ == ready_) return false;
    if (callback_) {
        RuntimeResult result = deliver_next(lock);
        call_user(lock, [&] {
            const TraceRange range("sprat callback");
            callback_(result);
        });
        if (result.lease_.core() != nullptr) {
            free_slot(result.lease_.slot());
            result.lease_.hand_over();
        }
        flushed_ = delivered_;
        progress_.notify();
    } else {
        flushed_ = ready_;
        retire_orphans();
        progress_.notify();
        if (options_.on_ready) call_user(lock, options_.on_ready);
    }
    return true;
}

RuntimeResult Core::poll(Duration timeout) {
    RuntimeResult nothing;
    if (is_forked() || callback_) {
        nothing.reply_ = is_forked() ? Reply::forked : Reply::has_callback;
        return nothing;
    }
    Lock held = lock();
    const TimePoint until = after(Clock::now(), timeout);
    while (true) {
        if (delivered_ < ready_) {
            if (!record(delivered_).is_claimed) break;
            // Its `process` is about to take it, and what follows has been announced already.
            progress_.wait(held, TimePoint::max(), spin_time());
            continue;
        }
        if (delivered_ == accepted_ && refusal() != Reply::ok) {
            nothing.reply_ = refusal();
            return nothing;
        }
        if (Clock::now() >= until) return nothing;
        if (is_on_worker()) {
            nothing.reply_ = Reply::would_deadlock;
            return nothing;
        }
        progress_.wait(held, until, spin_time());
    }
    progress_.notify();
    return deliver_next(held);
}

RuntimeResult Core::process(const FrameInputs& inputs, const FrameOptions& options) {
    RuntimeResult nothing;
    if (callback_ || is_on_worker()) {
        nothing.reply_ = refuse(callback_ ? Reply::has_callback : Reply::would_deadlock);
        return nothing;
    }
    const TimePoint until = after(Clock::now(), options.timeout);
    std::uint64_t sequence = 0;
    nothing.reply_ = submit(inputs, options, &sequence);
    if (nothing.reply_ != Reply::ok) return nothing;

    Lock held = lock();
    const Reply waited = await_user(held, progress_, until,
                                    [&] { return delivered_ == sequence && ready_ > sequence; });
    progress_.notify();
    if (waited == Reply::ok) return deliver_next(held);
    record(sequence).is_orphaned = true;
    nothing.reply_ = Reply::abandoned;
    return nothing;
}

}  // namespace sprat::detail::pipeline
