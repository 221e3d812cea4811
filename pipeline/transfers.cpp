// Uploads and read-backs, which the worker does between two frames.
#include "pipeline/copy_in.hpp"
#include "pipeline/core.hpp"
#include "pipeline/repack.hpp"
#include "pipeline/trace.hpp"

namespace sprat::detail::pipeline {
namespace {

Reply check_request(const Operation& operation, const PipelineOptions& options,
                    const Transfer& request) {
    if (static_cast<std::size_t>(request.operand) >= operation.operands.size())
        return Reply::shape_mismatch;
    const Operand& operand = operation.operands[request.operand];
    if (!stays(operand.role) || request.view.type != operand.type || request.view.is_gathered)
        return Reply::shape_mismatch;
    if (!is_on_host(request.view)) return Reply::not_host_memory;
    const std::size_t capacity = Residents::capacity(operand, options);
    const bool fits = request.view.count() <= capacity &&
                      request.first.value_or(0) <= capacity - request.view.count();
    return fits ? Reply::ok : Reply::over_capacity;
}

Reply carry_out(const Transfer& request, Runner& runner) {
    ArrayView& array = runner.residents().array(request.operand);
    const ArrayView& view = request.view;
    const std::size_t first = request.first.value_or(0);
    if (first + (request.is_upload ? 0 : view.count()) > array.extent) return Reply::out_of_range;

    const std::size_t item_bytes = view.type.bytes();
    alignas(64) std::array<std::byte, 128 << 10> buffer;
    const std::size_t step = view.is_dense() ? view.count() : buffer.size() / item_bytes;
    for (std::size_t done = 0; done < view.count(); done += step) {
        const std::size_t count = std::min(step, view.count() - done);
        void* const resident = static_cast<std::byte*>(array.data) + (first + done) * item_bytes;
        void* const dense = view.is_dense() ? view.data : buffer.data();
        if (request.is_upload) {
            if (!view.is_dense()) pack(view, done, count, dense);
            runner.copy(resident, dense, count * item_bytes);
        } else {
            runner.copy(dense, resident, count * item_bytes);
            if (!view.is_dense()) unpack(dense, view, done, count);
        }
    }
    if (request.is_upload)
        array.extent = std::max(request.first ? array.extent : 0, first + view.count());
    return Reply::ok;
}

}  // namespace

Reply Core::transfer(const Transfer& request) {
    if (is_forked()) return Reply::forked;
    if (const Reply misfit = check_request(operation_, options_, request); misfit != Reply::ok)
        return misfit;
    if (is_on_worker()) return Reply::would_deadlock;
    Lock held = lock();
    if (is_destroyed_) return Reply::stopped;
    PendingTransfer pending{request, accepted_};
    link_to(first_transfer_, nullptr) = &pending;
    for_worker_.notify();

    const TimePoint until = after(Clock::now(), request.timeout);
    if (await(held, progress_, until, [&] { return pending.is_started; }) != Reply::ok) {
        link_to(first_transfer_, &pending) = pending.next;
        for_worker_.notify();
        return Reply::timed_out;
    }
    // Once the worker uses the caller's memory, the caller must stay.
    while (!pending.reply) progress_.wait(held, TimePoint::max(), spin_time());
    return *pending.reply;
}

void Core::run_transfer(Lock& lock, Runner& runner) {
    PendingTransfer& pending = *std::exchange(first_transfer_, first_transfer_->next);
    pending.is_started = true;
    Reply reply = Reply::backend_failed;
    if (fault_.empty()) {
        lock.unlock();
        try {
            const TraceRange range("sprat transfer");
            reply = carry_out(pending.request, runner);
            relock(lock);
        } catch (const std::exception& error) {
            relock(lock);
            set_fault(error.what());
        }
    }
    pending.reply = reply;
    progress_.notify();
}

}  // namespace sprat::detail::pipeline
