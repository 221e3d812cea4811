// The library's kernels. Each part of a family, for one type and one back end, is an object file.
#pragma once

#include <sprat/detail/kernel_arguments.hpp>
#include <sprat/ops/catalogue.hpp>

namespace sprat::detail {

/// Matrices stay in registers only if every loop is unrolled. Compact loops build four times
/// faster. On the CPU they run about half as fast, and on the GPU up to 30 times slower.
enum class Style : std::uint8_t { unrolled, compact };

/// A kernel for one operation at one size. If `operation` is `any_routine`, it is a family's kernel
/// for teams, which takes up to `sizes.n` rows and columns.
template <class Kernels>
struct Compiled {
    static constexpr int any_routine = -1;
    int operation;
    Sizes sizes;
    Kernels kernels;
};

template <class Op, class Kernels>
constexpr Compiled<Kernels> compiled(const Kernels& kernels) {
    return {catalogue::number_of<typename Op::Definition>, Op::sizes, kernels};
}

template <class Kernels>
using Part = Span<const Compiled<Kernels>>;

/// `Set` is a value of `InstructionSet`.
template <class Family, class T, int Set, Style TheStyle>
Part<CpuKernels> cpu_part();
template <class Family, class T, Style TheStyle>
Part<CudaKernels> gpu_part();

/// The build lists the parts that it compiled for a family and a type.
struct FamilyKernels {
    /// For each instruction set, narrowest first, and each style. A set that has none uses those of
    /// the next narrower one.
    Part<CpuKernels> (*cpu[3][2])();
    Part<CudaKernels> (*gpu[2])();
};

// What the back ends' lists of sizes are written with.

/// One operation on square matrices of each of these sizes, with a square B.
template <class Definition, class T, int... N>
using Square = List<Builtin<Definition, T, N, N, N>...>;
/// The same with a vector for B, or with no B.
template <class Definition, class T, int... N>
using At = List<Builtin<Definition, T, N>...>;

/// These operations, for some types alone.
template <bool Condition, class... Lists>
using If = std::conditional_t<Condition, Joined<Lists...>, List<>>;
template <class T, class... Lists>
using IfReal = If<!math::is_complex<T>, Lists...>;
template <class T, class... Lists>
using IfComplex = If<math::is_complex<T>, Lists...>;
template <class T, class... Lists>
using IfFloat = If<std::is_same_v<T, float>, Lists...>;

}  // namespace sprat::detail
