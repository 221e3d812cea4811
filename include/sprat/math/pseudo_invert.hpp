// A⁺ and A⁺B. Singular values up to max(m, n)·ε·σmax count as zero.
#pragma once

#include <sprat/math/svd.hpp>

namespace sprat {
namespace math {

/// A⁺ = VΣ⁺Uᴴ, of A brought to unit scale first, so that only a result can leave the range.
template <class T, int Rows, int Cols>
class PseudoInverse {
    using Real = RealOf<T>;
    static constexpr int size = Rows + Cols - rank_of<Rows, Cols>;

public:
    SPRAT_INLINE PseudoInverse(const Matrix<T, Rows, Cols>& a, int rows, int cols)
        : scale_(normalizer(largest_magnitude(a))), parts_(padded_svd(a * scale_, rows, cols)) {
        const Real cutoff =
            parts_.values[0] * Real((rows > cols ? rows : cols) * Limits<T>::epsilon);
        SPRAT_UNROLL
        for (int k = 0; k < size; ++k) {
            parts_.values[k] =
                select(parts_.values[k] > cutoff, reciprocal(parts_.values[k]), Real(0));
        }
    }

    SPRAT_INLINE Solution<T, Cols, Rows> matrix() const {
        return conclude(
            parts_.verdict,
            resized<Cols, Rows>(scaled_columns(parts_.v, parts_.values) * adjoint(parts_.u)) *
                scale_);
    }

    /// Applying the factors in turn is backward stable, which a product with `matrix` is not.
    template <int BCols>
    SPRAT_INLINE Solution<T, Cols, BCols> times(const Matrix<T, Rows, BCols>& b) const {
        auto verdict = check_inputs(b);
        verdict.include(parts_.verdict.status());
        // The two scales may be too far apart for their ratio to be one number.
        const Real b_scale = normalizer(largest_magnitude(b));
        const Real root = normalizer(sqrt(b_scale) / sqrt(scale_));
        const Real rest = scale_ / root / b_scale;
        const auto coefficients =
            scaled_rows(adjoint(parts_.u) * resized<size, BCols>(b * b_scale), parts_.values);
        return conclude(verdict, resized<Cols, BCols>(parts_.v * coefficients) * root * rest);
    }

private:
    Real scale_;
    SquareSvd<T, size, rank_of<Rows, Cols>> parts_;
};

}  // namespace math

/// The Moore-Penrose inverse. Fails with `non_finite`, `not_converged` or `overflow`.
template <class T, int Rows, int Cols>
SPRAT_INLINE Solution<T, Cols, Rows> pseudo_invert(const Matrix<T, Rows, Cols>& a) {
    return math::PseudoInverse<T, Rows, Cols>(a, Rows, Cols).matrix();
}

/// The X of least norm among those that minimise ‖AX − B‖. Fails as `pseudo_invert` does.
template <class T, int Rows, int Cols, int BRows, int BCols>
SPRAT_INLINE Solution<T, Cols, BCols> least_squares(const Matrix<T, Rows, Cols>& a,
                                                    const Matrix<T, BRows, BCols>& b) {
    static_assert(BRows == Rows, "least_squares(A, B) needs as many rows in B as in A");
    return math::PseudoInverse<T, Rows, Cols>(a, Rows, Cols).times(b);
}

}  // namespace sprat
