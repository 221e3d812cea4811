// A = QHQᴴ with a complex, triangular H, and the eigenvectors that follow from it by back
// substitution (Golub and Van Loan, "Matrix Computations", 2013, section 7.6).
#pragma once

#include <sprat/math/equilibrate.hpp>
#include <sprat/math/schur.hpp>

namespace sprat::math {

/// A square root. That of a real number is exactly real or exactly imaginary.
template <class Real>
SPRAT_INLINE Complex<Real> complex_sqrt(Complex<Real> z) {
    const Real scale = normalizer(rough_magnitude(z));
    const Real length = sqrt(squared_magnitude(z * scale)) * inverse_power_of_two(scale);
    const Real larger = sqrt((length + abs(z.real)) * Real(0.5));
    const Real smaller = z.imag / max(larger + larger, Real(Limits<Real>::tiny));
    return select(z.real < Real(0), Complex<Real>(smaller, larger), Complex<Real>(larger, smaller));
}

/// Makes the 2×2 block at k triangular, where there is one. A real block gets real eigenvalues or
/// exact conjugates, the one with the positive imaginary part first.
template <class Real, int N>
SPRAT_INLINE void split_block(Matrix<Complex<Real>, N>& h, Matrix<Complex<Real>, N>& q, int k,
                              const Matrix<Complex<Real>, 2>& block) {
    using C = Complex<Real>;
    const MaskOf<Real> is_block = rough_magnitude(block(1, 0)) > Real(0);
    const C half_gap = (block(0, 0) - block(1, 1)) * Real(0.5);
    const C mean = (block(0, 0) + block(1, 1)) * Real(0.5);
    C root = complex_sqrt(multiply_add(half_gap, half_gap, block(0, 1) * block(1, 0)));
    root = select(real_product(half_gap, root) < Real(0), -root,
                  root);  // So that the sum does not cancel.
    const C sum = half_gap + root;
    Givens<C>(sum, block(1, 0)).apply(h, q, k, k, k + 1);
    // mean − root would lose an eigenvalue that is far smaller than the other.
    const C shift = block(0, 1) * block(1, 0) * reciprocal_of_any(sum);
    const MaskOf<Real> takes_mean = (mean.imag == Real(0) && root.real == Real(0)) ||
                                    !(rough_magnitude(sum) > Real(Limits<Real>::tiny));
    h(k, k) = select(is_block, select(takes_mean, mean + root, block(0, 0) + shift), h(k, k));
    h(k + 1, k + 1) =
        select(is_block, select(takes_mean, mean - root, block(1, 1) - shift), h(k + 1, k + 1));
    h(k + 1, k) = literal<C>(0);
}

template <class T, int N>
class TriangularForm {
public:
    using Real = RealOf<T>;
    using C = Complex<Real>;

    /// Of the leading size×size part of a matrix that is zero elsewhere, which `scale` brings to
    /// entries near 2¹⁵.
    SPRAT_STEP void reduce(const Matrix<T, N>& a, const Rescaling<Real>& scale, int size,
                           int max_sweeps, const MaskOf<T>& is_wanted) {
        if constexpr (is_complex<T>) {
            SPRAT_UNROLL
            for (int i = 0; i < N * N; ++i) h_[i] = scale.apply(a[i]);
            has_converged_ = Schur<T, N>(h_, q_, size, max_sweeps, is_wanted).has_converged;
        } else {
            Matrix<T, N> h = scale.apply(a);
            Matrix<T, N> q;
            has_converged_ = Schur<T, N>(h, q, size, max_sweeps, is_wanted).has_converged;
            SPRAT_UNROLL
            for (int i = 0; i < N * N; ++i) {
                h_[i] = C(h[i]);
                q_[i] = C(q[i]);
            }
        }
        SPRAT_UNROLL
        for (int k = 0; k + 1 < N; ++k) {
            if (k + 1 >= size) continue;
            split_block(h_, q_, k,
                        Matrix<C, 2>{{h_(k, k), h_(k, k + 1), h_(k + 1, k), h_(k + 1, k + 1)}});
        }
    }

    SPRAT_INLINE MaskOf<T> has_converged() const { return has_converged_; }
    SPRAT_INLINE C value(int k) const { return h_(k, k); }

    /// The eigenvector of `value(k)`, of about unit size.
    SPRAT_INLINE Vector<C, N> vector(int k) const {
        Vector<C, N> x = zeros<C, N, 1>();
        x[k] = literal<C>(1);
        substitute<false>(h_(k, k), k, x);
        return q_ * x;
    }

    /// A step of inverse iteration on (A − λ)ᴴ(A − λ), which takes `x` towards the vector whose
    /// residual for λ is least.
    SPRAT_INLINE Vector<C, N> improved(const Vector<C, N>& x, C lambda, int size) const {
        Vector<C, N> y = adjoint(adjoint(x) * q_);
        substitute<true>(lambda, size, y);
        substitute<false>(lambda, size, y);
        return q_ * y;
    }

private:
    /// Solves the first `rows` rows of (λ − H)x = b, or of its adjoint, in place, up to a factor
    /// that keeps x of about unit size.
    template <bool IsAdjoint>
    SPRAT_INLINE void substitute(C lambda, int rows, Vector<C, N>& x) const {
        // Equal eigenvalues are moved apart by rounding noise, so a defective matrix has vectors
        // too.
        const Real noise = max(rough_magnitude(lambda), Real(Limits<T>::epsilon * (1 << 15))) *
                           Real(Limits<T>::epsilon);
        SPRAT_UNROLL
        for (int step = 0; step < N; ++step) {
            const int i = IsAdjoint ? step : N - 1 - step;
            if (i >= rows) continue;
            C sum = x[i];
            SPRAT_UNROLL_INNER
            for (int j = 0; j < N; ++j) {
                if (IsAdjoint ? j < i : j > i)
                    sum = multiply_add(IsAdjoint ? conjugate(h_(j, i)) : C(h_(i, j)), x[j], sum);
            }
            const C gap = IsAdjoint ? conjugate(lambda - h_(i, i)) : lambda - h_(i, i);
            x[i] = sum * reciprocal(select(rough_magnitude(gap) > noise, gap, C(noise)));
            x = x * normalizer(max(rough_magnitude(x[i]), Real(1)));
        }
    }

    Matrix<C, N> h_;
    Matrix<C, N> q_;
    MaskOf<T> has_converged_;
};

}  // namespace sprat::math
