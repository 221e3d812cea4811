// A = LLᴴ, and what is solved with it (Golub and Van Loan, "Matrix Computations", 2013,
// section 4.2).
#pragma once

#include <sprat/math/equilibrate.hpp>
#include <sprat/math/verdict.hpp>

namespace sprat {
namespace math {

/// What a factorisation asks of its matrix.
enum class Demand {
    /// Enough for the factor, which is backward stable at any condition.
    positive_pivots,
    /// Clear of singular by more than rounding, as solving with the factor needs.
    regular,
    /// Not clearly indefinite. Only teams offer it; lanes have `Semidefinite`.
    semidefinite,
};

template <class T, int N, Demand Wanted = Demand::regular>
class Cholesky {
public:
    using Real = RealOf<T>;

    /// Reads the lower triangle.
    SPRAT_STEP explicit Cholesky(const Matrix<T, N>& a) : factor_(zeros<T, N>()) {
        // Each row is brought to a unit diagonal by a power of two. That changes no rounding, and
        // keeps products clear of underflow in any units.
        Vector<Real, N> scales;
        SPRAT_UNROLL
        for (int i = 0; i < N; ++i) scales[i] = normalizer(sqrt(abs(real_part(a(i, i)))));
        is_definite_ = MaskOf<T>(true);
        SPRAT_UNROLL
        for (int j = 0; j < N; ++j) {
            Real pivot = real_part(a(j, j)) * scales[j] * scales[j];
            SPRAT_UNROLL
            for (int k = 0; k < j; ++k)
                pivot = add_real_product(-factor_(j, k), factor_(j, k), pivot);
            is_definite_ = is_definite_ && pivot >= Real(Limits<T>::tiny);
            const Real root = sqrt(pivot);
            factor_(j, j) = T(root);
            inverse_diagonal_[j] = reciprocal(root);
            SPRAT_UNROLL
            for (int i = j + 1; i < N; ++i) {
                T entry = a(i, j) * scales[j] * scales[i];
                SPRAT_UNROLL
                for (int k = 0; k < j; ++k)
                    entry = multiply_add(-factor_(i, k), conjugate(factor_(j, k)), entry);
                factor_(i, j) = entry * inverse_diagonal_[j];
            }
        }
        if constexpr (Wanted == Demand::regular) is_definite_ = is_clear_of_rounding();
        SPRAT_UNROLL
        for (int i = 0; i < N; ++i) {
            const Real unscale = inverse_power_of_two(scales[i]);
            SPRAT_UNROLL
            for (int j = 0; j <= i; ++j) factor_(i, j) = factor_(i, j) * unscale;
            inverse_diagonal_[i] = inverse_diagonal_[i] * scales[i];
        }
    }

    SPRAT_INLINE const Matrix<T, N>& factor() const { return factor_; }
    SPRAT_INLINE MaskOf<T> is_definite() const { return is_definite_; }

    /// L⁻¹B.
    template <int Cols>
    SPRAT_INLINE Matrix<T, N, Cols> whiten(Matrix<T, N, Cols> b) const {
        SPRAT_UNROLL
        for (int i = 0; i < N * Cols; ++i) {
            const int row = i / Cols;
            SPRAT_UNROLL
            for (int k = 0; k < N; ++k) {
                if (k < row) b[i] = multiply_add(-factor_(row, k), b(k, i % Cols), b[i]);
            }
            b[i] = b[i] * inverse_diagonal_[row];
        }
        return b;
    }

private:
    /// A small pivot magnifies the rounding in later ones, so a singular matrix can have all of
    /// them well above ε. With a unit diagonal, trace(A⁻¹) = ‖L⁻¹‖² shows it. A pivot that is not
    /// positive makes it NaN or infinite.
    SPRAT_INLINE MaskOf<T> is_clear_of_rounding() const {
        if constexpr (bounds_inverse_first<T, N>) {
            const MaskOf<T> is_clear =
                squared_norm(inverse_row_bounds<true>(factor_, inverse_diagonal_)) <
                Real(max_inverse_trace<T> / 2);
            if (all(is_clear)) return is_clear;
        }
        Real trace(0);
        SPRAT_UNROLL
        for (int j = 0; j < N; ++j) {
            Vector<T, N> column;
            SPRAT_UNROLL
            for (int i = j; i < N; ++i) {
                T sum = literal<T>(i == j ? 1 : 0);
                SPRAT_UNROLL
                for (int k = j; k < i; ++k) sum = multiply_add(-factor_(i, k), column[k], sum);
                column[i] = sum * inverse_diagonal_[i];
                trace = add_real_product(column[i], column[i], trace);
            }
        }
        return trace < Real(max_inverse_trace<T>);
    }

    Matrix<T, N> factor_;
    Vector<Real, N> inverse_diagonal_;
    MaskOf<T> is_definite_;
};

/// Sets `l` even where it fails.
template <class T, int N>
SPRAT_INLINE Verdict<RealOf<T>> factor_into(const Matrix<T, N>& a, Matrix<T, N>& l) {
    Verdict<RealOf<T>> verdict;
    verdict.require(is_lower_finite(a), Status::non_finite);
    const Cholesky<T, N, Demand::positive_pivots> factored(a);
    verdict.require(factored.is_definite(), Status::not_positive_definite);
    l = factored.factor();
    return verdict;
}

}  // namespace math

template <class T, int N>
struct CholeskyFactor {
    Matrix<T, N> l;
    math::StatusOf<T> status;
};

/// A = LLᴴ for Hermitian A, read from its lower triangle. L is lower triangular with a positive
/// diagonal. Fails with `non_finite`, or with `not_positive_definite` at a pivot that is not
/// positive.
template <class T, int N, int Cols>
SPRAT_INLINE CholeskyFactor<T, N> cholesky(const Matrix<T, N, Cols>& a) {
    static_assert(Cols == N, "cholesky(A) needs a square A");
    Matrix<T, N> l;
    const auto verdict = math::factor_into(a, l);
    return {verdict.or_nan(l), verdict.status()};
}

/// L⁻¹B, where the covariance is LLᴴ, so that Xᴴ·X = Bᴴ·covariance⁻¹·B. Fails with `non_finite`,
/// `not_positive_definite` or `overflow`.
template <class T, int N, int CovarianceCols, int Rows, int Cols>
SPRAT_INLINE Solution<T, N, Cols> whiten(const Matrix<T, N, CovarianceCols>& covariance,
                                         const Matrix<T, Rows, Cols>& b) {
    static_assert(CovarianceCols == N && Rows == N,
                  "this needs a square covariance and as many rows in the other operand");
    auto verdict = math::check_inputs(b);
    verdict.require(math::is_lower_finite(covariance), Status::non_finite);
    const math::Cholesky<T, N> factored(covariance);
    verdict.require(factored.is_definite(), Status::not_positive_definite);
    return math::conclude(verdict, factored.whiten(b));
}

template <class T>
struct SquaredDistance {
    T value;
    math::StatusOf<T> status;
};

/// The squared Mahalanobis distance rᴴ·covariance⁻¹·r. Fails as `whiten` does.
template <class T, int N, int Cols, int Rows>
SPRAT_INLINE SquaredDistance<math::RealOf<T>> mahalanobis_squared(
    const Matrix<T, N, Cols>& covariance, const Vector<T, Rows>& residual) {
    using Real = math::RealOf<T>;
    const auto white = whiten(covariance, residual);
    const auto distance =
        math::conclude(Verdict<Real>(white.status), Vector<Real, 1>{{squared_norm(white.x)}});
    return {distance.x[0], distance.status};
}

}  // namespace sprat
