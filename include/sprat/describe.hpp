// From an operation's type to its description at run time.
#pragma once

#include <cstring>
#include <sprat/cpu/lane_kernel.hpp>
#include <sprat/cpu/team_kernel.hpp>
#include <sprat/operation.hpp>
#include <sprat/ops/spectral.hpp>

#if defined(__CUDACC__)
#include <sprat/cuda/kernel.cuh>
#include <sprat/cuda/team_kernel.cuh>
#endif

namespace sprat {
namespace detail {

inline constexpr std::size_t max_parameter_bytes = 2048;

template <class... Operands>
std::vector<KernelOperand> kernel_operands(Signature<Operands...> /*unused*/) {
    return {{Operands::role, item_type_of<typename Operands::Item>()}...};
}

/// Fills in the operands that the user sees.
Operation describe_custom(std::vector<KernelOperand> operands, const CpuKernels& cpu,
                          const CudaKernels& cuda);

TeamCall team_call(const std::vector<Operand>& operands, const cooperative::Plan& plan);

template <class Op>
Operation compile(std::vector<KernelOperand> operands, const Op* /*unused*/) {
    static_assert(Op::Signature::fits_a_kernel, "an operand has at most 64 entries");
#if defined(__CUDACC__)
    const CudaKernels on_gpu = cuda::kernels_of<Op>();
#else
    const CudaKernels on_gpu;
#endif
    return describe_custom(std::move(operands), cpu::SPRAT_INSTRUCTION_SET::kernels_of<Op>(),
                           on_gpu);
}

/// The user's function of the eigenvalues of a large matrix.
template <class T, int N, class Function, std::enable_if_t<(N > max_lane_size), int> = 0>
Operation compile(std::vector<KernelOperand> operands,
                  const ops::EighMap<T, N, Function>* /*unused*/) {
    static_assert(N <= max_size, "a matrix has at most 64 rows");
    using Op = ops::EighMap<T, N, Function>;
    constexpr cooperative::Plan plan = cooperative::plan_of("eigh_map");
    CpuKernels on_cpu;
    on_cpu.team = cpu::SPRAT_INSTRUCTION_SET::team_kernel<plan.family, T, Op>;
#if defined(__CUDACC__)
    const CudaKernels on_gpu = cuda::team_kernel_of<plan.family, T, cuda::TeamFor<N>, Op>(N);
#else
    const CudaKernels on_gpu;
#endif
    Operation operation = describe_custom(std::move(operands), on_cpu, on_gpu);
    operation.team = team_call(operation.operands, plan);
    return operation;
}

template <class Op>
Operation describe() {
    static_assert(std::is_trivially_copyable_v<Op> && sizeof(Op) <= max_parameter_bytes,
                  "an operation is copied to the GPU, so it must be trivially copyable and at most "
                  "2048 bytes");
    std::vector<KernelOperand> operands = kernel_operands(typename Op::Signature{});
    if constexpr (is_builtin<Op>) {
        std::vector<ItemType> inputs;
        for (const KernelOperand& operand : operands) {
            if (is_read(operand.role)) inputs.push_back(operand.type);
        }
        return find_operation(Op::builtin, inputs);
    } else {
        return compile(std::move(operands), static_cast<const Op*>(nullptr));
    }
}

}  // namespace detail

/// A built-in operation comes from the library. Any other is compiled here: for the lanes that this
/// file's compiler flags allow, and under nvcc for the GPU too.
template <class Op>
const Operation& operation_of() {
    // Never destroyed: a static pipeline or a running thread may use it during exit.
    static const auto* const operation = new Operation(detail::describe<Op>());
    return *operation;
}

/// The same, with the parameters of one object.
template <class Op>
Operation operation_of(const Op& op) {
    Operation operation = operation_of<Op>();
    check_parameters(operation, &op);
    operation.parameters.resize(sizeof op);
    std::memcpy(operation.parameters.data(), &op, sizeof op);
    return operation;
}

}  // namespace sprat
