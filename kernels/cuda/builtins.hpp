// The operations that the GPU runs one item per thread, in parts that compile side by side. Compact
// code keeps its matrices in local memory and is slower than a team, so it serves only `eig`.
#pragma once

#include "kernels/builtins.hpp"

namespace sprat::builtins {

template <class Real>
struct Small {
    using Ops = Joined<Solves<Real, 2>, Products<Real, 2>, Everything<Real, 3>, Everything<Real, 4>,
                       List<ops::LogDeterminant<Real, 2>, ops::SvdFull<Real, 2>,
                            ops::Eigvalsh<Real, 3>, ops::SmallestEigenvector<Real, 3>,
                            ops::NearestRotation<Real, 3>, ops::NearestRotation<Real, 4>>>;
};

template <class Real, class Cx = Complex<Real>>
struct SmallComplex {
    using Ops = Joined<Solves<Cx, 3>, Spectral<Cx, 3>, Everything<Cx, 4>,
                       List<ops::Invert<Cx, 2>, ops::Eigh<Cx, 2>, ops::LogDeterminant<Cx, 2>,
                            ops::LogDeterminant<Cx, 3>, ops::Multiply<Cx, 3>>>;
};

/// Cheap operations beat teams while all of a warp's inputs can be in flight at once.
template <class Real>
struct Medium {
    using Ops = Joined<
        Definite<Real, 6>, Filter<Real, 4, 2>, Filter<Real, 6, 3>,
        List<ops::Invert<Real, 5>, ops::Invert<Real, 6>, ops::InvertMultiply<Real, 5, 1>,
             ops::Eigh<Real, 6>, ops::Eigh<Real, 8>, ops::EighMap<Real, 6>, ops::SvdFull<Real, 6>,
             ops::SvdFull<Real, 8, 5>>,
        IfFloat<Real, ops::Invert<Real, 7>, ops::Invert<Real, 8>, ops::InvertMultiply<Real, 5>,
                ops::InvertMultiply<Real, 6>, ops::InvertMultiply<Real, 6, 1>,
                ops::InvertMultiply<Real, 7, 1>, ops::InvertMultiply<Real, 8, 1>,
                ops::Multiply<Real, 5>, ops::Multiply<Real, 6>, ops::Multiply<Real, 8, 8, 1>,
                ops::Cholesky<Real, 8>, ops::MahalanobisSquared<Real, 8>>>;
};

/// A determinant has so little output that padding, or a team, would be most of its time.
template <class Real, class Cx = Complex<Real>>
struct Determinants {
    using Ops = Joined<List<ops::LogDeterminant<Real, 5>, ops::LogDeterminant<Real, 6>,
                            ops::LogDeterminant<Real, 7>, ops::LogDeterminant<Cx, 5>>,
                       IfFloat<Real, ops::LogDeterminant<Real, 8>, ops::LogDeterminant<Cx, 6>>>;
};

template <class Real>
struct CompactEig {
    using Ops = List<ops::Eig<Real, 8>, ops::Eig<Complex<Real>, 8>>;
};

/// Teams take the rest.
template <class Real>
struct CompactSmall {
    using Ops = Joined<Everything<Real, 4>, Everything<Complex<Real>, 4>,
                       List<ops::NearestRotation<Real, 4>>, typename CompactEig<Real>::Ops>;
};

// kernels/sources.cmake compiles each of these.
#if defined(SPRAT_FEW_KERNELS)
using GpuParts = List<CompactSmall<float>, CompactSmall<double>>;
#else
using GpuParts = List<Small<float>, Small<double>, SmallComplex<float>, SmallComplex<double>,
                      Medium<float>, Medium<double>, Determinants<float>, Determinants<double>,
                      CompactEig<float>, CompactEig<double>>;
#endif

/// `index` counts within the part.
template <class Part>
CudaKernels cuda_kernels(int index);

}  // namespace sprat::builtins
