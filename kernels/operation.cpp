// The run-time descriptions of operations and views.
#include <algorithm>
#include <sprat/batch.hpp>
#include <sprat/detail/cuda/signals.hpp>

#include "kernels/arguments.hpp"

namespace sprat {

Operation::Operation(const char* own_name, std::vector<Operand> own_operands,
                     detail::Implementation implementation)
    : name(own_name),
      operands(std::move(own_operands)),
      implementation_(std::make_shared<detail::Implementation>(std::move(implementation))) {}

bool Operation::has(Role role) const {
    return std::any_of(operands.begin(), operands.end(),
                       [=](const Operand& operand) { return operand.role == role; });
}

std::size_t batch::scratch_size(const Operation& operation) {
    return 1 + std::size_t{detail::cuda::max_sum_blocks} * (detail::sum_scalars(operation) + 2);
}

namespace detail {

int sum_scalars(const Operation& operation) {
    std::size_t bytes = 0;
    for (const Operand& operand : operation.operands)
        bytes += operand.role == Role::sum ? operand.type.bytes() : 0;
    return static_cast<int>(bytes / sizeof(double));
}

bool Implementation::goes_by_column(std::size_t operand) const {
    return gpu.by_column[operand] || std::any_of(cpu.begin(), cpu.end(), [=](const Binding& each) {
               return each.by_column[operand];
           });
}

Binding exact_binding(const std::vector<Operand>& operands, int routine) {
    Binding binding;
    TeamCall& call = binding.team;
    call.routine = static_cast<std::uint8_t>(routine);
    for (const Operand& operand : operands) {
        binding.operands.push_back({operand.role, operand.type});
        call.inputs += static_cast<int>(is_read(operand.role));
        call.complex_operands |= static_cast<int>(is_complex(operand.type.scalar))
                                 << call.operands++;
        call.size = std::max<int>({call.size, operand.type.rows, operand.type.cols});
    }
    return binding;
}

Operation custom_operation(std::vector<Operand> operands, const CpuKernels& cpu,
                           const CudaKernels& gpu, int routine) {
    constexpr std::array<const char*, max_operands> names{"0", "1", "2", "3", "4", "5", "6", "7"};
    const Binding binding = exact_binding(operands, routine);
    Implementation own{nullptr, {}, {}, {binding, gpu}};
    own.cpu.fill({binding, cpu});
    for (std::size_t i = 0; i < operands.size(); ++i) {
        operands[i].name = names[i];
        ScalarType& scalar = operands[i].type.scalar;
        if (operands[i].role == Role::sum) scalar = scalar_type(false, is_complex(scalar));
    }
    return {"custom operation", std::move(operands), std::move(own)};
}

}  // namespace detail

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
