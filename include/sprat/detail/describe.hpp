// From an operation's type to its description at run time.
#pragma once

#include <cstring>
#include <sprat/detail/cpu/lane_kernel.hpp>
#include <sprat/detail/cpu/team_kernel.hpp>
#include <sprat/detail/implementation.hpp>
#include <sprat/ops/catalogue.hpp>

#if defined(__CUDACC__)
#include <sprat/detail/cuda/block_sums.cuh>
#include <sprat/detail/cuda/kernel.cuh>
#include <sprat/detail/cuda/team_kernel.cuh>
#endif

namespace sprat {
namespace detail {

template <class... Operands>
std::vector<Operand> operands_of(Signature<Operands...> /*unused*/) {
    return {{"", Operands::role, item_type_of<typename Operands::Item>()}...};
}

/// Whether it is `eigh_map` with the user's function, for matrices that need a team.
template <class Op, class = void>
inline constexpr bool needs_teams = false;
template <class Op>
inline constexpr bool needs_teams<Op, std::enable_if_t<(Op::Original::sizes.n > max_lane_size)>> =
    !is_derived<Op>;

template <class Op>
Operation describe() {
    static_assert(std::is_trivially_copyable_v<Op> && sizeof(Op) <= max_parameter_bytes,
                  "an operation is copied to the GPU, so it must be trivially copyable and at most "
                  "2048 bytes");
    [[maybe_unused]] CudaKernels on_gpu;
    if constexpr (is_builtin<Op>) {
        using Definition = typename Op::Definition;
        return builtin_operation(catalogue::number_of<Definition>,
                                 family_kernels<typename Definition::Family, typename Op::Entry>(),
                                 item_type_of<Matrix<typename Op::Entry, 1>>().scalar, Op::sizes);
    } else if constexpr (needs_teams<Op>) {
        using Family = typename Op::Definition::Family;
        using T = typename Op::Entry;
        using Setting = typename Op::Setting;
        static_assert(Op::sizes.n <= max_size, "a matrix has at most 64 rows");
#if defined(__CUDACC__)
        on_gpu = cuda::team_kernels_of<Family, T, cuda::TeamFor<Op::sizes.n>, Setting>();
#endif
        return custom_operation(operands_of(typename Op::Signature{}),
                                cpu::SPRAT_INSTRUCTION_SET::team_kernels_of<Family, T, Setting>(),
                                on_gpu, static_cast<int>(Op::Definition::routine));
    } else {
        static_assert(Op::Signature::fits_a_kernel, "an operand has at most 64 entries");
#if defined(__CUDACC__)
        on_gpu = cuda::kernels_of<Op>();
#endif
        return custom_operation(operands_of(typename Op::Signature{}),
                                cpu::SPRAT_INSTRUCTION_SET::kernels_of<Op>(), on_gpu);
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
    return detail::with_parameters(operation_of<Op>(), &op, sizeof op);
}

}  // namespace sprat
