// The run-time descriptions of operations and views.
#include <algorithm>
#include <sprat/batch.hpp>
#include <sprat/cuda/signals.hpp>

#include "kernels/parameters.hpp"

namespace sprat {

bool Operation::has(Role role) const {
    return std::any_of(operands.begin(), operands.end(),
                       [=](const Operand& operand) { return operand.role == role; });
}

int Operation::sum_scalars() const {
    std::size_t bytes = 0;
    for (const Operand& operand : operands)
        bytes += operand.role == Role::sum ? operand.type.bytes() : 0;
    return static_cast<int>(bytes / sizeof(double));
}

std::size_t batch::scratch_size(const Operation& operation) {
    return 1 + std::size_t{cuda::max_sum_blocks} * (operation.sum_scalars() + 2);
}

Operation detail::describe_custom(std::vector<KernelOperand> operands, const CpuKernels& cpu,
                                  const CudaKernels& cuda) {
    constexpr std::array<const char*, max_operands> names{"0", "1", "2", "3", "4", "5", "6", "7"};
    Operation operation;
    operation.name = custom_operation_name;
    for (std::size_t i = 0; i < operands.size(); ++i) {
        ItemType type = operands[i].type;
        if (operands[i].role == Role::sum)
            type.scalar = scalar_type(false, is_complex(type.scalar));
        operation.operands.push_back({names[i], operands[i].role, type});
    }
    operation.on_cpu.operands = operation.on_gpu.operands = std::move(operands);
    operation.cpu.fill(cpu);
    operation.cuda = cuda;
    return operation;
}

TeamCall detail::team_call(const std::vector<Operand>& operands, const cooperative::Plan& plan) {
    TeamCall call{};
    call.routine = plan.routine;
    call.tiles = call.near_tiles = plan.tiles;
    for (const Operand& operand : operands) {
        call.inputs += static_cast<int>(is_read(operand.role));
        call.complex_operands |= static_cast<int>(is_complex(operand.type.scalar))
                                 << call.operands++;
        call.size = std::max<int>({call.size, operand.type.rows, operand.type.cols});
    }
    return call;
}

ArrayView block_of(ArrayView view, int row, int col, int height, int width) {
    if (view.packing != Packing::none) throw Error("a packed view has no blocks");
    if (view.data != nullptr) {
        view.data =
            static_cast<std::byte*>(view.data) +
            view.entries().offset(row, col) * static_cast<std::ptrdiff_t>(view.type.part_bytes());
    }
    view.type = {view.type.scalar, height, width};
    return view;
}

ArrayView gather(ArrayView source, Span<const std::int32_t> indices) {
    if (source.is_gathered) throw Error("a gathered view cannot be gathered again");
    source.is_gathered = true;
    source.indices = indices;
    return source;
}

}  // namespace sprat
