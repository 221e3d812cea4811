// From a producer's call to an accepted frame.
#include <cstring>

#include "kernels/parameters.hpp"
#include "pipeline/copy_in.hpp"
#include "pipeline/core.hpp"
#include "pipeline/trace.hpp"

namespace sprat::detail::pipeline {
namespace {

// Each piece costs a store fence.
constexpr std::size_t piece_bytes = 32 << 10;

/// How a frame is copied in: a head before it may start, then piece by piece.
struct CopyPlan {
    std::size_t head;
    std::size_t piece;
};

CopyPlan plan_copy(const FrameInputs& inputs, const Intake& intake) {
    std::size_t item_bytes = 0;
    for (const ArrayView& view : inputs.views) item_bytes += view.type.bytes();
    // Sixteen items are whole cache lines.
    const std::size_t granule = item_bytes > 1024 ? 16 : Intake::small_items;
    const std::size_t head = intake.head(inputs.count, item_bytes);
    return {std::min(inputs.count, (head + granule - 1) / granule * granule),
            (piece_bytes / item_bytes / granule + 1) * granule};
}

}  // namespace

Reply Core::refusal() const {
    if (!fault_.empty()) return Reply::backend_failed;
    return is_stopping_ ? Reply::stopped : Reply::ok;
}

Reply Core::counted(Reply reply) {
    if (reply != Reply::ok) ++counts_.refused;
    return reply;
}

Reply Core::refuse(Reply reply) {
    if (is_forked()) return Reply::forked;
    const Lock held = lock();
    return counted(reply);
}

bool Core::has_outcome_room() const {
    // Every slot may already be lent out, and each of those frames will need a record too.
    return accepted_ - delivered_ < PipelineOptions::max_pending;
}

int Core::lend() {
    const int slot = free_slots_.back();
    free_slots_.pop_back();
    return slot;
}

void Core::serve_waiters() {
    while (first_waiter_ != nullptr && !free_slots_.empty() && has_outcome_room()) {
        Waiter& waiter = *std::exchange(first_waiter_, first_waiter_->next);
        waiter.slot = lend();
        waiter.signal.notify();
    }
}

void Core::wake_waiters() {
    for (Waiter* waiter = first_waiter_; waiter != nullptr; waiter = waiter->next) {
        waiter->signal.notify();
    }
    progress_.notify();
}

void Core::free_slot(int slot) {
    free_slots_.push_back(slot);
    serve_waiters();
}

void Core::release(int slot) {
    if (is_forked()) return;
    const Lock held = lock();
    free_slot(slot);
}

Reply Core::wait_for_slot(Lock& lock, Duration timeout, int& slot) {
    Waiter waiter;
    link_to(first_waiter_, nullptr) = &waiter;
    const Reply reply = await_user(lock, waiter.signal, after(Clock::now(), timeout), [&] {
        return waiter.slot != no_slot || refusal() != Reply::ok;
    });
    if (waiter.slot == no_slot) {
        link_to(first_waiter_, &waiter) = waiter.next;
    } else if (refusal() != Reply::ok) {
        free_slot(waiter.slot);
    }
    slot = waiter.slot;
    return reply != Reply::ok ? reply : refusal();
}

Reply Core::take_slot(Lock& lock, Duration timeout, int& slot) {
    if (refusal() != Reply::ok) return refusal();
    if (options_.when_full == WhenFull::drop_oldest && free_slots_.empty() && has_outcome_room() &&
        dequeued_ < accepted_) {
        ++dequeued_;
        finish(record_in(queued_.pop()), Outcome::dropped);
        for_worker_.notify();
    }
    // Waiters are served as soon as there is room, so this never overtakes one.
    if (!free_slots_.empty() && has_outcome_room()) {
        slot = lend();
        return Reply::ok;
    }
    if (options_.when_full != WhenFull::block || timeout < Duration{}) return Reply::full;
    return is_on_worker() ? Reply::would_deadlock : wait_for_slot(lock, timeout, slot);
}

RuntimeFrame Core::acquire(std::size_t count, const FrameOptions& options, bool may_wait) {
    RuntimeFrame frame;
    frame.count_ = count;
    frame.tag_ = options.tag;
    const TimePoint entered = now();
    frame.captured_ = std::max(options.captured.value_or(entered), TimePoint{});
    const Reply misfit = count > pool_.capacity() ? Reply::over_capacity
                         : frame.captured_ > entered + FrameOptions::max_capture_lead
                             ? Reply::captured_in_future
                             : Reply::ok;
    if (misfit != Reply::ok || is_forked()) {
        frame.reply_ = refuse(misfit);
        return frame;
    }
    const Duration timeout = may_wait ? std::max(options.timeout, Duration{}) : Duration(-1);
    int slot = no_slot;
    Lock held = lock();
    frame.reply_ = counted(take_slot(held, timeout, slot));
    if (frame.reply_ != Reply::ok) return frame;
    held.unlock();
    frame.lease_ = Lease(shared_from_this(), slot);
    pool_[slot].header->has_preset_status = false;
    std::copy(parameters().begin(), parameters().end(), pool_[slot].parameters);
    return frame;
}

Reply Core::accept(RuntimeFrame& frame, std::uint64_t* claimed) {
    if (counted(refusal()) != Reply::ok) return refusal();
    const int slot = frame.lease_.slot();
    frame.lease_.hand_over();

    Record& accepted = record(accepted_) = Record{};
    accepted.report.sequence = accepted_++;
    accepted.report.tag = frame.tag_;
    accepted.report.count = frame.count_;
    accepted.slot = slot;
    accepted.captured = frame.captured_;
    accepted.accepted = now();
    accepted.is_claimed = claimed != nullptr;
    if (claimed != nullptr) *claimed = accepted.report.sequence;

    sequence_in_[slot] = accepted.report.sequence;
    queued_.push(slot);
    for_worker_.notify();
    if (deadline_of(accepted) < watchdog_due_) {
        watchdog_due_ = deadline_of(accepted);
        for_watchdog_.notify();
    }
    return Reply::ok;
}

Reply Core::submit(RuntimeFrame& frame) {
    if (is_forked()) return Reply::forked;
    const Slot& slot = pool_[frame.lease_.slot()];
    if (flaw_of(operation_, slot.parameters) != nullptr) return refuse(Reply::bad_parameters);
    slot.header->filled.store(static_cast<std::uint32_t>(frame.count_), std::memory_order_release);
    const Lock held = lock();
    return accept(frame, nullptr);
}

bool Core::may_overlap_copy(const FrameInputs& inputs) const {
    // A frame that may be dropped must be whole when it is accepted. If its inputs come too late
    // a back end may run a frame again, which must be harmless.
    if (options_.when_full == WhenFull::drop_oldest || options_.drop_overdue) return false;
    const auto is_per_frame = [](const Operand& operand) {
        return operand.role == Role::input || operand.role == Role::output;
    };
    return std::all_of(operation_.operands.begin(), operation_.operands.end(), is_per_frame) &&
           !inputs.views.empty() &&
           std::none_of(inputs.views.begin(), inputs.views.end(),
                        [](const ArrayView& view) { return view.is_gathered; });
}

Reply Core::submit(const FrameInputs& inputs, const FrameOptions& options, std::uint64_t* claimed) {
    if (const Reply misfit = check_inputs(operation_, inputs); misfit != Reply::ok)
        return refuse(misfit);
    const std::size_t count = inputs.count;
    RuntimeFrame frame = acquire(count, options, true);
    if (!frame) return frame.reply();
    const TraceRange range("sprat copy in");
    const Slot& slot = pool_[frame.lease_.slot()];
    if (inputs.parameters != nullptr)
        std::memcpy(slot.parameters, inputs.parameters, parameters().size());

    // An idle back end starts first and follows the copy, which hides its launch and its reads.
    const auto [head, piece] =
        may_overlap_copy(inputs) ? plan_copy(inputs, *intake_) : CopyPlan{count, 0};
    copy_in(operation_, inputs, slot, 0, head, intake_->caching);
    if (head < count) {
        const auto announce = [&](std::size_t first, std::size_t end) {
            intake_->announce(slot, count, first, end);
            slot.header->filled.store(static_cast<std::uint32_t>(end), std::memory_order_release);
        };
        intake_->begin(slot, count);
        announce(0, head);
        if (Lock held = lock(); flushed_ == accepted_) {
            if (const Reply reply = accept(frame, claimed); reply != Reply::ok) return reply;
            held.unlock();
            for (std::size_t begin = head; begin < count; begin += piece) {
                const std::size_t end = std::min(count, begin + piece);
                copy_in(operation_, inputs, slot, begin, end, intake_->caching);
                announce(begin, end);
            }
            return Reply::ok;
        }
        copy_in(operation_, inputs, slot, head, count, intake_->caching);
    }
    slot.header->filled.store(static_cast<std::uint32_t>(count), std::memory_order_release);
    const Lock held = lock();
    return accept(frame, claimed);
}

}  // namespace sprat::detail::pipeline
