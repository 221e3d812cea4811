// The one list of compiled operations, in parts that compile side by side. A call gets the smallest
// kernel that its operands fit in.
#pragma once

#include <sprat/operation.hpp>
#include <sprat/ops.hpp>

namespace sprat::builtins {

template <class... Ops>
struct List {};

template <class... A, class... B>
constexpr List<A..., B...> operator+(List<A...> /*unused*/, List<B...> /*unused*/) {
    return {};
}

template <class... Lists>
using Joined = decltype((Lists{} + ...));

template <class Element, int N>
using OfSize = List<ops::Invert<Element, N>, ops::InvertMultiply<Element, N, 1>, ops::InvertMultiply<Element, N>,
                    ops::Multiply<Element, N, N, 1>, ops::Multiply<Element, N>, ops::LogDeterminant<Element, N>,
                    ops::Cholesky<Element, N>, ops::MahalanobisSquared<Element, N>, ops::Eigh<Element, N>,
                    ops::EighMap<Element, N>>;

/// Their loops are unrolled.
template <class Real>
struct Small {
    using Ops = Joined<OfSize<Real, 2>, OfSize<Real, 3>, OfSize<Real, 4>,
                       List<ops::Eigvalsh<Real, 3>, ops::SmallestEigenvector<Real, 3>, ops::Eigvalsh<Real, 4>,
                            ops::KalmanPredict<Real, 4>, ops::KalmanPredict<Real, 6>, ops::KalmanUpdate<Real, 4, 2>,
                            ops::KalmanUpdate<Real, 6, 3>>>;
};

/// On the CPU, their loops are not.
template <class Real>
struct Large {
    using Ops = Joined<OfSize<Real, 6>, OfSize<Real, 8>,
                       List<ops::KalmanPredict<Real, 8>, ops::KalmanUpdate<Real, 8, 4>, ops::KalmanUpdate<Real, 8, 8>>>;
};

// kernels/sources.cmake compiles each of these.
using SmallFloat = Small<float>;
using SmallDouble = Small<double>;
using LargeFloat = Large<float>;
using LargeDouble = Large<double>;
using Parts = List<SmallFloat, SmallDouble, LargeFloat, LargeDouble>;

/// `index` counts within the part.
template <class Part, InstructionSet Set>
CpuKernels cpu_kernels(int index);
template <class Part>
const void* cuda_kernel(int index);

}  // namespace sprat::builtins
