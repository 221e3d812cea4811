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
using Solves =
    List<ops::Invert<Element, N>, ops::InvertMultiply<Element, N, 1>,
         ops::InvertMultiply<Element, N>, ops::Cholesky<Element, N>, ops::Eigh<Element, N>>;

template <class Element, int N>
using Products = List<ops::Multiply<Element, N, N, 1>, ops::Multiply<Element, N>,
                      ops::MahalanobisSquared<Element, N>>;

template <class Element, int N>
using Spectral =
    List<ops::EighMap<Element, N>, ops::EighTransform<Element, N>, ops::SvdFull<Element, N>>;

template <class Element, int N>
using Derived = List<ops::LogDeterminant<Element, N>, ops::Eig<Element, N>, ops::Polar<Element, N>,
                     ops::PseudoInvert<Element, N>, ops::LeastSquares<Element, N, N, 1>>;

template <class Element, int N>
using Everything =
    Joined<Solves<Element, N>, Products<Element, N>, Spectral<Element, N>, Derived<Element, N>>;

// What is used most is unrolled, for speed. The rest is compact, to keep the build short.

template <class Real>
struct Unrolled {
    using Ops =
        Joined<Solves<Real, 2>, Solves<Real, 3>, Solves<Real, 4>, Products<Real, 2>,
               Products<Real, 3>, Products<Real, 4>,
               List<ops::Eigvalsh<Real, 3>, ops::SmallestEigenvector<Real, 3>,
                    ops::EighMap<Real, 3>, ops::SvdFull<Real, 3>, ops::KalmanPredict<Real, 4>,
                    ops::KalmanPredict<Real, 6>, ops::KalmanUpdate<Real, 4, 2>,
                    ops::KalmanUpdate<Real, 6, 3>, ops::Eigh<Complex<Real>, 3>>>;
};

/// Unrolled on the GPU, where compact code costs more, and compact on the CPU.
template <class Real, class Cx = Complex<Real>>
struct Mixed {
    using Ops = Joined<
        Solves<Real, 6>, Solves<Real, 8>, Derived<Real, 3>,
        List<ops::Invert<Real, 5>, ops::InvertMultiply<Real, 5, 1>, ops::InvertMultiply<Real, 5>,
             ops::Invert<Real, 7>, ops::InvertMultiply<Real, 7, 1>, ops::SvdFull<Real, 2>,
             ops::SvdFull<Real, 4>, ops::SvdFull<Real, 6>, ops::SvdFull<Real, 8, 5>,
             ops::SvdFull<Real, 8>, ops::NearestRotation<Real, 3>, ops::EighTransform<Real, 3>,
             ops::Eig<Real, 4>, ops::Invert<Cx, 3>, ops::EighTransform<Cx, 3>>>;
};

template <class Real, class Cx = Complex<Real>>
struct Compact {
    using Ops =
        Joined<Products<Real, 6>, Products<Real, 8>, Derived<Real, 8>,
               List<ops::EighMap<Real, 2>, ops::EighMap<Real, 4>, ops::EighMap<Real, 6>,
                    ops::EighTransform<Real, 2>, ops::EighTransform<Real, 4>, ops::EighMap<Real, 8>,
                    ops::EighTransform<Real, 8>, ops::LogDeterminant<Real, 4>,
                    ops::LogDeterminant<Real, 6>, ops::Polar<Real, 4>, ops::PseudoInvert<Real, 4>,
                    ops::LeastSquares<Real, 4>, ops::LeastSquares<Real, 8, 8, 8>,
                    ops::NearestRotation<Real, 8>, ops::KalmanPredict<Real, 8>,
                    ops::KalmanUpdate<Real, 8, 4>, ops::KalmanUpdate<Real, 8, 8>>,
               List<ops::Invert<Cx, 2>, ops::Eigh<Cx, 2>, ops::SvdFull<Cx, 3>>, Everything<Cx, 4>,
               Everything<Cx, 8>>;
};

template <class Element, int N>
using Definite = List<ops::Cholesky<Element, N>, ops::MahalanobisSquared<Element, N>>;

template <class Real, int N, int M>
using Filter = List<ops::KalmanPredict<Real, N>, ops::KalmanUpdate<Real, N, M>>;

/// Past 8×8 and for the CPU alone, where lanes are quicker than teams.
template <class Real, class Cx = Complex<Real>>
struct Medium {
    using Ops =
        Joined<Definite<Real, 12>, Definite<Real, 16>, Definite<Real, 24>, Definite<Cx, 12>,
               Definite<Cx, 16>, Filter<Real, 9, 4>, Filter<Real, 12, 8>, Filter<Real, 16, 8>,
               List<ops::InvertMultiply<Real, 9>, ops::LogDeterminant<Real, 9>>,
               std::conditional_t<std::is_same_v<Real, float>, List<ops::Invert<Real, 9>>, List<>>>;
};

/// Enough to pad every size to, and some 3×3 ones.
template <class Real>
struct Few {
    using Ops = Joined<Solves<Real, 3>, Everything<Real, 8>, Everything<Complex<Real>, 8>,
                       List<ops::NearestRotation<Real, 8>, ops::KalmanPredict<Real, 8>,
                            ops::KalmanUpdate<Real, 8, 8>>>;
};

// kernels/sources.cmake compiles each of these.
#if defined(SPRAT_FEW_KERNELS)
using CompactFloat = Few<float>;
using CompactDouble = Few<double>;
using Parts = List<CompactFloat, CompactDouble>;
using CpuParts = List<>;
#else
using UnrolledFloat = Unrolled<float>;
using UnrolledDouble = Unrolled<double>;
using MixedFloat = Mixed<float>;
using MixedDouble = Mixed<double>;
using CompactFloat = Compact<float>;
using CompactDouble = Compact<double>;
using Parts =
    List<UnrolledFloat, UnrolledDouble, MixedFloat, MixedDouble, CompactFloat, CompactDouble>;
using MediumFloat = Medium<float>;
using MediumDouble = Medium<double>;
using CpuParts = List<MediumFloat, MediumDouble>;
#endif

/// Whether the GPU has no kernel of this size, since teams are quicker.
template <class First, class... Others>
constexpr bool leaves_gpu_to_teams(std::string_view name, Signature<First, Others...> /*unused*/) {
    constexpr int input_bytes = (sizeof(typename First::Item) + ... +
                                 (Others::is_read ? sizeof(typename Others::Item) : 0));
    return cooperative::plan_of(name).prefers_gpu_teams(First::Item::rows, input_bytes);
}

/// `index` counts within the part.
template <class Part, InstructionSet Set>
CpuKernels cpu_kernels(int index);
template <class Part>
CudaKernels cuda_kernels(int index);

}  // namespace sprat::builtins
