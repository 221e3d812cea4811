// What the GPU compiles for each family and type: kernels with one item in each thread, and teams.
// A call gets the cheapest of the former that it fits in, or else the narrowest team.
#pragma once

#include <sprat/detail/cuda/team.cuh>

#include "kernels/compiled.hpp"

namespace sprat::detail::catalogue {

template <class Family, class T>
struct OnGpu;

using cuda::Team;
/// Each width is compiled anew, so a family has only those that gain it much.
using PlainTeams = List<Team<8>, Team<16>, Team<32>, Team<64>>;
/// Narrower tiles let more teams run at once.
using FineTeams = Joined<PlainTeams, List<Team<32, 24>, Team<64, 48>>>;
/// More threads than columns can share a product.
using ProductTeams = List<Team<8>, Team<16>, Team<32, 24>, Team<32>, Team<96, 48>, Team<128, 64>>;
template <class T>
using IteratingTeams = Joined<PlainTeams, IfReal<T, List<Team<64, 48>>>>;

/// Cheap operations beat teams while all of a warp's inputs can be in flight at once. A determinant
/// has so little output that padding, or a team, would be most of its time.
template <class T>
struct OnGpu<families::Lu, T> {
    using Teams = FineTeams;
    using Unrolled = Joined<At<Invert, T, 2, 3, 4>, At<InvertMultiply, T, 3, 4>,
                            Square<InvertMultiply, T, 3, 4>, At<LogDeterminant, T, 2, 3, 4, 5>,
                            IfReal<T, At<Invert, T, 5, 6>, At<InvertMultiply, T, 2, 5>,
                                   Square<InvertMultiply, T, 2>, At<LogDeterminant, T, 6, 7>>,
                            IfFloat<T, At<Invert, T, 7, 8>, At<InvertMultiply, T, 6, 7, 8>,
                                    Square<InvertMultiply, T, 5, 6>, At<LogDeterminant, T, 8>>,
                            If<std::is_same_v<T, Complex<float>>, At<LogDeterminant, T, 6>>>;
};

template <class T>
struct OnGpu<families::Triangular, T> {
    using Teams = PlainTeams;
    using Unrolled = Joined<At<SolveTriangular, T, 4>,
                            IfReal<T, At<SolveTriangular, T, 3, 6>, Square<SolveTriangular, T, 3>>>;
};

template <class T>
struct OnGpu<families::Product, T> {
    using Teams = ProductTeams;
    using Unrolled = Joined<At<Multiply, T, 4>, Square<Multiply, T, 3, 4>,
                            IfReal<T, At<Multiply, T, 2, 3>, Square<Multiply, T, 2>>,
                            IfFloat<T, At<Multiply, T, 8>, Square<Multiply, T, 5, 6>>>;
};

template <class T>
struct OnGpu<families::Cholesky, T> {
    using Teams = Joined<PlainTeams, List<Team<64, 48>>>;
    using Unrolled = Joined<At<Cholesky, T, 3, 4>, At<MahalanobisSquared, T, 4>,
                            IfReal<T, At<Cholesky, T, 2, 6>, At<MahalanobisSquared, T, 2, 3, 6>>,
                            IfFloat<T, At<Cholesky, T, 8>, At<MahalanobisSquared, T, 8>>>;
};

template <class T>
struct OnGpu<families::Eigh, T> {
    using Teams = IteratingTeams<T>;
    using Unrolled =
        Joined<At<Eigh, T, 2, 3, 4>, At<EighMap<>, T, 3, 4>, At<EighTransform, T, 3, 4>,
               IfReal<T, At<Eigh, T, 6, 8>, At<EighMap<>, T, 6>, At<Eigvalsh, T, 3>,
                      At<SmallestEigenvector, T, 3>>>;
};

/// The only family with a compact part.
template <class T>
struct OnGpu<families::Eig, T> {
    using Teams = List<>;
    using Unrolled = Joined<IfReal<T, At<Eig, T, 3>>, At<Eig, T, 4>>;
    using Compact = At<Eig, T, 8>;
};

template <class T>
struct OnGpu<families::Svd, T> {
    template <int... N>
    using Derived = Joined<At<Polar, T, N...>, At<PseudoInvertWithRank, T, N...>,
                           At<LeastSquaresWithRank, T, N...>>;
    using Teams = IteratingTeams<T>;
    using Unrolled = Joined<At<SvdFull, T, 3, 4>, Derived<4>,
                            IfReal<T, At<SvdFull, T, 2, 6>, List<ops::SvdFull<T, 8, 5>>, Derived<3>,
                                   At<NearestRotation, T, 3, 4>>>;
};

template <class T>
struct OnGpu<families::Kalman, T> {
    using Teams = IfReal<T, ProductTeams>;
    using Unrolled = IfReal<T, At<KalmanPredict, T, 4, 6>,
                            List<ops::KalmanUpdate<T, 4, 2>, ops::KalmanUpdate<T, 6, 3>>>;
};

}  // namespace sprat::detail::catalogue
