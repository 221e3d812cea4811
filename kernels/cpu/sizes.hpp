// What the CPU compiles for each family and type, with one item in each lane. A call gets the
// cheapest kernel that it fits in, or else a team. What is used most is unrolled.
#pragma once

#include "kernels/compiled.hpp"

namespace sprat::detail::catalogue {

template <class Family, class T>
struct OnCpu;

template <class T>
struct OnCpu<families::Lu, T> {
    using Unrolled = IfReal<T, At<Invert, T, 2, 3, 4>, At<InvertMultiply, T, 2, 3, 4>,
                            Square<InvertMultiply, T, 2, 3, 4>>;
    using Compact = Joined<
        IfReal<T, At<Invert, T, 5, 6, 7, 8>, At<InvertMultiply, T, 5, 6, 7, 8>,
               Square<InvertMultiply, T, 5, 6, 8, 9>, At<LogDeterminant, T, 3, 4, 6, 7, 8, 9>>,
        IfFloat<T, At<Invert, T, 9>>,
        IfComplex<T, At<Invert, T, 2, 3, 4, 8>, At<InvertMultiply, T, 4, 8>,
                  Square<InvertMultiply, T, 4, 8>, At<LogDeterminant, T, 4, 8>>>;
};

template <class T>
struct OnCpu<families::Triangular, T> {
    using Unrolled =
        IfReal<T, At<SolveTriangular, T, 3, 4, 6>, Square<SolveTriangular, T, 2, 3, 4>>;
    using Compact = Joined<At<SolveTriangular, T, 8, 16>, Square<SolveTriangular, T, 6, 8>,
                           IfComplex<T, At<SolveTriangular, T, 4>, Square<SolveTriangular, T, 4>>>;
};

template <class T>
struct OnCpu<families::Product, T> {
    using Unrolled = Joined<IfReal<T, At<Multiply, T, 2, 3, 4>, Square<Multiply, T, 2, 4, 5>>,
                            Square<Multiply, T, 3>>;
    using Compact =
        Joined<IfReal<T, At<Multiply, T, 6>, Square<Multiply, T, 6>>,
               IfFloat<T, Square<Multiply, T, 8>>,
               IfComplex<T, At<Multiply, T, 4>, Square<Multiply, T, 4>>, At<Multiply, T, 8>>;
};

template <class T>
struct OnCpu<families::Cholesky, T> {
    template <int... N>
    using Both = Joined<At<Cholesky, T, N...>, At<MahalanobisSquared, T, N...>>;
    using Unrolled = IfReal<T, Both<2, 3, 4>>;
    using Compact = Joined<IfReal<T, Both<6, 24>>, IfComplex<T, Both<4>>, Both<8, 12, 16>>;
};

template <class T>
struct OnCpu<families::Eigh, T> {
    using Unrolled = Joined<IfReal<T, At<Eigh, T, 2, 4>, At<Eigvalsh, T, 3>,
                                   At<SmallestEigenvector, T, 3>, At<EighMap<>, T, 3>>,
                            At<Eigh, T, 3>>;
    using Compact =
        Joined<IfReal<T, At<Eigh, T, 6>, At<EighMap<>, T, 2, 6>, At<EighTransform, T, 2>>,
               IfComplex<T, At<Eigh, T, 2, 4>>, At<Eigh, T, 8>, At<EighMap<>, T, 4, 8>,
               At<EighTransform, T, 3, 4, 8>>;
};

template <class T>
struct OnCpu<families::Eig, T> {
    using Unrolled = List<>;
    using Compact = Joined<IfReal<T, At<Eig, T, 3>>, At<Eig, T, 4, 8>>;
};

template <class T>
struct OnCpu<families::Svd, T> {
    using Unrolled = IfReal<T, At<SvdFull, T, 3>>;
    using Compact =
        Joined<IfReal<T, At<SvdFull, T, 2, 6>, List<ops::SvdFull<T, 8, 5>>, At<Polar, T, 3>,
                      At<NearestRotation, T, 3, 8>, At<PseudoInvertWithRank, T, 3>,
                      At<LeastSquaresWithRank, T, 3>, Square<LeastSquaresWithRank, T, 8>>,
               IfComplex<T, At<SvdFull, T, 3>>, At<SvdFull, T, 4, 8>, At<Polar, T, 4, 8>,
               At<PseudoInvertWithRank, T, 4, 8>, At<LeastSquaresWithRank, T, 4, 8>>;
};

template <class T>
struct OnCpu<families::Kalman, T> {
    template <int N, int M>
    using Filter = List<ops::KalmanPredict<T, N>, ops::KalmanUpdate<T, N, M>>;
    using Unrolled = IfReal<T, Filter<4, 2>, Filter<6, 3>>;
    using Compact = IfReal<T, Filter<7, 4>, Filter<8, 4>, Filter<9, 4>, Filter<12, 8>,
                           Filter<16, 8>, List<ops::KalmanUpdate<T, 8, 8>>>;
};

}  // namespace sprat::detail::catalogue
