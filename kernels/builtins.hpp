// The one list of compiled operations. Every table of kernels follows its order.
#pragma once

#include <sprat/operation.hpp>
#include <sprat/ops.hpp>

namespace sprat::builtins {

template <class... Ops>
struct List {
    static constexpr int size = sizeof...(Ops);
};

template <class... A, class... B>
constexpr List<A..., B...> operator+(List<A...> /*unused*/, List<B...> /*unused*/) {
    return {};
}

template <class Scalar, int N>
using OfSize = List<ops::Invert<Scalar, N>, ops::InvertMultiply<Scalar, N, 1>,
                    ops::InvertMultiply<Scalar, N, N>, ops::Eigh<Scalar, N>>;

template <class Scalar>
using OfType = decltype(OfSize<Scalar, 2>{} + OfSize<Scalar, 3>{} + OfSize<Scalar, 4>{});

using All = decltype(OfType<float>{} + OfType<double>{});

template <InstructionSet Set>
CpuKernel cpu_kernel(int index);
CudaKernels cuda_kernels(int index);

}  // namespace sprat::builtins
