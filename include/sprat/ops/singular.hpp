// The SVD, what starts from it, and least squares. The one-matrix calls state the contracts.
#pragma once

#include <sprat/math/polar.hpp>
#include <sprat/math/pseudo_invert.hpp>
#include <sprat/ops/builtin.hpp>

namespace sprat::ops {

/// a → u, values, vh.
template <class Element, int Rows, int Cols = Rows, bool IsFull = false>
struct Svd : Builtin<Svd<Element, Rows, Cols, IsFull>, Rows, Cols> {
    static constexpr const char* builtin = IsFull ? "svd_full" : "svd";
    using Parts = SingularDecomposition<Element, Rows, Cols, IsFull>;
    using Signature = sprat::Signature<In<Matrix<Element, Rows, Cols>>, Out<decltype(Parts::u)>,
                                       Out<decltype(Parts::values)>, Out<decltype(Parts::vh)>>;

    template <class T, class U, class Values, class Vh>
    SPRAT_INLINE auto operator()(const Matrix<T, Rows, Cols>& a, U& u, Values& values,
                                 Vh& vh) const {
        const auto parts = math::svd_of_part<IsFull>(a, this->rows, this->cols);
        u = parts.u;
        values = parts.values;
        vh = parts.vh;
        return parts.status;
    }
};

template <class Element, int Rows, int Cols = Rows>
using SvdFull = Svd<Element, Rows, Cols, true>;

/// a → values.
template <class Element, int Rows, int Cols = Rows>
struct Svdvals : Builtin<Svdvals<Element, Rows, Cols>, Rows, Cols> {
    static constexpr const char* builtin = "svdvals";
    using Signature =
        sprat::Signature<In<Matrix<Element, Rows, Cols>>,
                         Out<Vector<math::RealOf<Element>, math::rank_of<Rows, Cols>>>>;

    template <class T, class Values>
    SPRAT_INLINE auto operator()(const Matrix<T, Rows, Cols>& a, Values& values) const {
        const auto result = math::svdvals_of_part(a, this->rows, this->cols);
        values = result.values;
        return result.status;
    }
};

/// a → u, p.
template <class Element, int Rows, int Cols = Rows>
struct Polar : Builtin<Polar<Element, Rows, Cols>, Rows, Cols> {
    static constexpr const char* builtin = "polar";
    using Signature =
        sprat::Signature<In<Matrix<Element, Rows, Cols>>, Out<Matrix<Element, Rows, Cols>>,
                         Out<Matrix<Element, Cols>>>;

    template <class T>
    SPRAT_INLINE auto operator()(const Matrix<T, Rows, Cols>& a, Matrix<T, Rows, Cols>& u,
                                 Matrix<T, Cols>& p) const {
        const auto parts = math::polar_of_part(a, this->rows, this->cols);
        u = parts.u;
        p = parts.p;
        return parts.status;
    }
};

/// a → x.
template <class Real, int N>
struct NearestRotation : Builtin<NearestRotation<Real, N>, N> {
    static constexpr const char* builtin = "nearest_rotation";
    using Signature = sprat::Signature<In<Matrix<Real, N>>, Out<Matrix<Real, N>>>;

    template <class T>
    SPRAT_INLINE auto operator()(const Matrix<T, N>& a, Matrix<T, N>& x) const {
        return store(math::nearest_rotation_of_part(a, this->rows), x);
    }
};

/// What least squares and pseudo-inverses share.
template <class Op, int Rows, int Cols>
struct MinimumNorm : Builtin<Op, Rows, Cols> {
    MinimumNorm() = default;
    SPRAT_INLINE explicit MinimumNorm(Cutoff chosen) { this->cutoff = chosen; }

protected:
    template <class T, int BCols>
    SPRAT_INLINE auto solve(const Matrix<T, Rows, Cols>& a, const Matrix<T, Rows, BCols>& b,
                            Matrix<T, Cols, BCols>& x, math::RealOf<T>& rank) const {
        return math::least_squares_of_part(a, this->rows, this->cols, b, this->cutoff, x, rank);
    }
};

/// a → x = A⁺.
template <class Element, int Rows, int Cols = Rows>
struct PseudoInvert : MinimumNorm<PseudoInvert<Element, Rows, Cols>, Rows, Cols> {
    using MinimumNorm<PseudoInvert, Rows, Cols>::MinimumNorm;
    static constexpr const char* builtin = "pseudo_invert";
    using Signature =
        sprat::Signature<In<Matrix<Element, Rows, Cols>>, Out<Matrix<Element, Cols, Rows>>>;

    template <class T>
    SPRAT_INLINE auto operator()(const Matrix<T, Rows, Cols>& a, Matrix<T, Cols, Rows>& x) const {
        math::RealOf<T> rank;
        return this->solve(a, identity<T, Rows>(), x, rank);
    }
};

/// a → x = A⁺, rank.
template <class Element, int Rows, int Cols = Rows>
struct PseudoInvertWithRank : MinimumNorm<PseudoInvertWithRank<Element, Rows, Cols>, Rows, Cols> {
    using MinimumNorm<PseudoInvertWithRank, Rows, Cols>::MinimumNorm;
    static constexpr const char* builtin = "pseudo_invert_with_rank";
    using Signature =
        sprat::Signature<In<Matrix<Element, Rows, Cols>>, Out<Matrix<Element, Cols, Rows>>,
                         Out<Vector<math::RealOf<Element>, 1>>>;

    template <class T, class Real>
    SPRAT_INLINE auto operator()(const Matrix<T, Rows, Cols>& a, Matrix<T, Cols, Rows>& x,
                                 Vector<Real, 1>& rank) const {
        return this->solve(a, identity<T, Rows>(), x, rank[0]);
    }
};

/// a, b → x = A⁺B.
template <class Element, int Rows, int Cols = Rows, int BCols = 1>
struct LeastSquares : MinimumNorm<LeastSquares<Element, Rows, Cols, BCols>, Rows, Cols> {
    using MinimumNorm<LeastSquares, Rows, Cols>::MinimumNorm;
    static constexpr const char* builtin = "least_squares";
    using Signature =
        sprat::Signature<In<Matrix<Element, Rows, Cols>>, In<Matrix<Element, Rows, BCols>>,
                         Out<Matrix<Element, Cols, BCols>>>;

    template <class T>
    SPRAT_INLINE auto operator()(const Matrix<T, Rows, Cols>& a, const Matrix<T, Rows, BCols>& b,
                                 Matrix<T, Cols, BCols>& x) const {
        math::RealOf<T> rank;
        return this->solve(a, b, x, rank);
    }
};

/// a, b → x = A⁺B, rank.
template <class Element, int Rows, int Cols = Rows, int BCols = 1>
struct LeastSquaresWithRank
    : MinimumNorm<LeastSquaresWithRank<Element, Rows, Cols, BCols>, Rows, Cols> {
    using MinimumNorm<LeastSquaresWithRank, Rows, Cols>::MinimumNorm;
    static constexpr const char* builtin = "least_squares_with_rank";
    using Signature =
        sprat::Signature<In<Matrix<Element, Rows, Cols>>, In<Matrix<Element, Rows, BCols>>,
                         Out<Matrix<Element, Cols, BCols>>, Out<Vector<math::RealOf<Element>, 1>>>;

    template <class T, class Real>
    SPRAT_INLINE auto operator()(const Matrix<T, Rows, Cols>& a, const Matrix<T, Rows, BCols>& b,
                                 Matrix<T, Cols, BCols>& x, Vector<Real, 1>& rank) const {
        return this->solve(a, b, x, rank[0]);
    }
};

}  // namespace sprat::ops
