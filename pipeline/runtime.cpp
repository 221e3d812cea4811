// The public classes, which only forward. A call that may wait or run the user's code takes its own
// share of the core, since the pipeline may be destroyed meanwhile.
#include <sprat/pipeline/runtime.hpp>

#include "pipeline/core.hpp"

namespace sprat {
namespace detail::pipeline {

Lease& Lease::operator=(Lease&& other) noexcept {
    Lease replaced(std::move(other));
    std::swap(core_, replaced.core_);
    std::swap(slot_, replaced.slot_);
    return *this;
}

Lease::~Lease() {
    if (core_) core_->release(slot_);
}

ArrayView Lease::operand(int index, std::size_t count) const {
    if (!core_) return {};
    ArrayView view = core_->pool()[slot_].operands.at(index);
    if (core_->operation().operands[index].role != Role::sum)
        view.extent = std::min(view.extent, count);
    return view;
}

Span<const Status> Lease::status(std::size_t count) const {
    if (!core_) return {};
    return {core_->pool()[slot_].status, count, Memory::host};
}

}  // namespace detail::pipeline

using Share = std::shared_ptr<detail::pipeline::Core>;

Span<std::int32_t> RuntimeFrame::indices() const& {
    std::int32_t* const data = *this ? lease_.core()->pool()[lease_.slot()].indices : nullptr;
    return {data, data != nullptr ? count_ : 0, Memory::host};
}

void* RuntimeFrame::parameters() const& {
    return *this ? lease_.core()->pool()[lease_.slot()].parameters : nullptr;
}

void RuntimeFrame::skip(std::size_t item) const {
    if (item < count()) lease_.core()->pool()[lease_.slot()].leave_out(item, count_);
}

Reply RuntimeFrame::submit() {
    if (!*this) return reply_ == Reply::ok ? Reply::empty_frame : reply_;
    return lease_.core()->shared_from_this()->submit(*this);
}

PipelineBase::PipelineBase(const Operation& operation, const PipelineOptions& options,
                           Callback callback, const detail::pipeline::Environment* environment)
    : core_(std::make_shared<detail::pipeline::Core>(operation, options, std::move(callback),
                                                     environment)) {
    core_->start_threads();
}

PipelineBase::~PipelineBase() { core_->shut_down(); }

RuntimeFrame PipelineBase::acquire(std::size_t count, const FrameOptions& frame, bool may_wait) {
    return Share(core_)->acquire(count, frame, may_wait);
}

Reply PipelineBase::submit(const FrameInputs& inputs, const FrameOptions& frame) {
    return Share(core_)->submit(inputs, frame);
}

RuntimeResult PipelineBase::process(const FrameInputs& inputs, const FrameOptions& frame) {
    return Share(core_)->process(inputs, frame);
}

Reply PipelineBase::transfer(const detail::pipeline::Transfer& request) {
    return Share(core_)->transfer(request);
}

RuntimeResult PipelineBase::poll(Duration timeout) { return Share(core_)->poll(timeout); }
Reply PipelineBase::flush(Duration timeout) { return Share(core_)->flush(timeout); }

Reply PipelineBase::stop(StopMode mode, Duration timeout) {
    return Share(core_)->stop(mode, timeout);
}

Statistics PipelineBase::statistics() const { return core_->statistics(); }
Backend PipelineBase::backend() const { return core_->backend(); }
const std::string& PipelineBase::backend_reason() const { return core_->backend_reason(); }
std::string PipelineBase::fault() const { return core_->fault(); }
std::exception_ptr PipelineBase::last_exception() const { return core_->last_exception(); }
std::size_t PipelineBase::buffer_bytes() const { return core_->pool().pages().size(); }

}  // namespace sprat
