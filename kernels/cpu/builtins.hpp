// The operations that the CPU runs one item per lane, in parts that compile side by side. What is
// used most is unrolled, for speed. The rest is compact, to keep the build short.
#pragma once

#include "kernels/builtins.hpp"

namespace sprat::builtins {

template <class Real>
struct Unrolled {
    using Ops =
        Joined<Solves<Real, 2>, Solves<Real, 3>, Solves<Real, 4>, Products<Real, 2>,
               Products<Real, 3>, Products<Real, 4>, Filter<Real, 4, 2>, Filter<Real, 6, 3>,
               List<ops::Multiply<Real, 5>, ops::Eigvalsh<Real, 3>,
                    ops::SmallestEigenvector<Real, 3>, ops::EighMap<Real, 3>, ops::SvdFull<Real, 3>,
                    ops::Eigh<Complex<Real>, 3>, ops::Multiply<Complex<Real>, 3>>>;
};

template <class Real>
struct Compact {
    using Ops = Joined<
        Solves<Real, 6>, Products<Real, 6>, Derived<Real, 3>, Factorisations<Real, 8>,
        WithVectors<Real, 8>, IfFloat<Real, ops::Multiply<Real, 8>>, Spectral<Real, 2>,
        Spectral<Real, 4>, Filter<Real, 7, 4>, Filter<Real, 8, 4>,
        List<ops::Invert<Real, 5>, ops::InvertMultiply<Real, 5, 1>, ops::InvertMultiply<Real, 5>,
             ops::Invert<Real, 7>, ops::InvertMultiply<Real, 7, 1>, ops::SvdFull<Real, 6>,
             ops::SvdFull<Real, 8, 5>, ops::NearestRotation<Real, 3>, ops::EighTransform<Real, 3>,
             ops::Eig<Real, 4>, ops::EighMap<Real, 6>, ops::LogDeterminant<Real, 4>,
             ops::LogDeterminant<Real, 6>, ops::LogDeterminant<Real, 7>, ops::Polar<Real, 4>,
             ops::PseudoInvertWithRank<Real, 4>, ops::LeastSquaresWithRank<Real, 4>,
             ops::LeastSquaresWithRank<Real, 8, 8, 8>, ops::NearestRotation<Real, 8>,
             ops::KalmanUpdate<Real, 8, 8>>>;
};

template <class Real, class Cx = Complex<Real>>
struct CompactComplex {
    using Ops = Joined<List<ops::Invert<Cx, 2>, ops::Eigh<Cx, 2>, ops::Invert<Cx, 3>,
                            ops::EighTransform<Cx, 3>, ops::SvdFull<Cx, 3>>,
                       Everything<Cx, 4>, Factorisations<Cx, 8>, WithVectors<Cx, 8>>;
};

/// Past 8×8, where lanes are still quicker than teams.
template <class Real, class Cx = Complex<Real>>
struct CompactMedium {
    using Ops =
        Joined<Definite<Real, 12>, Definite<Real, 16>, Definite<Real, 24>, Definite<Cx, 12>,
               Definite<Cx, 16>, Filter<Real, 9, 4>, Filter<Real, 12, 8>, Filter<Real, 16, 8>,
               List<ops::InvertMultiply<Real, 9>, ops::LogDeterminant<Real, 9>>,
               IfFloat<Real, ops::Invert<Real, 9>>>;
};

/// Enough to pad every size to, and some 3×3 ones.
template <class Real>
struct CompactFew {
    using Ops = Joined<Solves<Real, 3>, Everything<Real, 8>, Everything<Complex<Real>, 8>,
                       Filter<Real, 8, 8>, List<ops::NearestRotation<Real, 8>>>;
};

// kernels/sources.cmake compiles each of these.
#if defined(SPRAT_FEW_KERNELS)
using CpuParts = List<CompactFew<float>, CompactFew<double>>;
#else
using CpuParts =
    List<Unrolled<float>, Unrolled<double>, Compact<float>, Compact<double>, CompactComplex<float>,
         CompactComplex<double>, CompactMedium<float>, CompactMedium<double>>;
#endif

/// `index` counts within the part.
template <class Part, InstructionSet Set>
CpuKernels cpu_kernels(int index);

}  // namespace sprat::builtins
