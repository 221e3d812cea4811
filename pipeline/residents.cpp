#include "pipeline/residents.hpp"

#include "kernels/arguments.hpp"

namespace sprat::detail::pipeline {

std::size_t Residents::bytes(const Operation& operation, const PipelineOptions& options) {
    return Residents(operation, options, nullptr).bytes_;
}

std::size_t Residents::capacity(const Operand& operand, const PipelineOptions& options) {
    return operand.role == Role::indexed ? options.indexed_capacity.value_or(options.capacity)
                                         : options.capacity;
}

Residents::Residents(const Operation& operation, const PipelineOptions& options, void* memory)
    : operation_(operation) {
    ArrayPlacer placer(static_cast<std::byte*>(memory));
    for (std::size_t i = 0; i < operation.operands.size(); ++i) {
        const Operand& operand = operation.operands[i];
        if (!stays(operand.role)) continue;
        arrays_[i] =
            ArrayView::dense(placer.take(capacity(operand, options) * operand.type.bytes()), 0,
                             operand.type, Memory::device);
    }
    bytes_ = placer.used();
}

KernelArguments Residents::arguments(const Binding& binding, const Slot& slot,
                                     std::size_t count) const {
    std::array<ArrayView, max_operands> views;
    for (std::size_t i = 0; i < slot.operands.size(); ++i) {
        const Role role = operation_.operands[i].role;
        views[i] = stays(role) ? arrays_[i] : slot.operands[i];
        if (role == Role::indexed) views[i] = gather(views[i], {slot.indices, count, Memory::host});
    }
    KernelArguments result =
        make_arguments(binding, {views.data(), slot.operands.size(), Memory::host},
                       {slot.status, count, Memory::host});
    result.has_preset_status = slot.header->has_preset_status;
    return result;
}

}  // namespace sprat::detail::pipeline
