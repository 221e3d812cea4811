// Products, inverses and factorisations as operations. The one-matrix calls state the contracts.
#pragma once

#include <sprat/math/cholesky.hpp>
#include <sprat/math/invert.hpp>
#include <sprat/math/log_determinant.hpp>
#include <sprat/math/multiply.hpp>
#include <sprat/ops/builtin.hpp>

namespace sprat::ops {

/// a → x = A⁻¹.
template <class Element, int N>
struct Invert : Builtin<Invert<Element, N>, N> {
    static constexpr const char* builtin = "invert";
    using Signature = sprat::Signature<In<Matrix<Element, N>>, Out<Matrix<Element, N>>>;
    static constexpr bool has_attempt = math::has_quick_lu<N>;

    template <class T>
    SPRAT_INLINE auto attempt(const Matrix<T, N>& a, Matrix<T, N>& x) const {
        return math::invert_quickly(a, x);
    }
    template <class T>
    SPRAT_INLINE auto operator()(const Matrix<T, N>& a, Matrix<T, N>& x) const {
        return store(math::invert_carefully(a), x);
    }
};

/// a, b → x = A⁻¹B.
template <class Element, int N, int Cols = N>
struct InvertMultiply : Builtin<InvertMultiply<Element, N, Cols>, N> {
    static constexpr const char* builtin = "invert_multiply";
    using Signature = sprat::Signature<In<Matrix<Element, N>>, In<Matrix<Element, N, Cols>>,
                                       Out<Matrix<Element, N, Cols>>>;
    static constexpr bool has_attempt = math::has_quick_lu<N>;

    template <class T>
    SPRAT_INLINE auto attempt(const Matrix<T, N>& a, const Matrix<T, N, Cols>& b,
                              Matrix<T, N, Cols>& x) const {
        return math::solve_quickly(a, b, x);
    }
    template <class T>
    SPRAT_INLINE auto operator()(const Matrix<T, N>& a, const Matrix<T, N, Cols>& b,
                                 Matrix<T, N, Cols>& x) const {
        return store(math::solve_carefully(a, b), x);
    }
};

/// a, b → x = AB.
template <class Element, int Rows, int Inner = Rows, int Cols = Inner>
struct Multiply : Builtin<Multiply<Element, Rows, Inner, Cols>, Rows, Inner> {
    static constexpr const char* builtin = "multiply";
    using Signature =
        sprat::Signature<In<Matrix<Element, Rows, Inner>>, In<Matrix<Element, Inner, Cols>>,
                         Out<Matrix<Element, Rows, Cols>>>;
    static constexpr bool has_attempt = true;

    /// A product that is finite has finite factors.
    template <class T>
    SPRAT_INLINE auto attempt(const Matrix<T, Rows, Inner>& a, const Matrix<T, Inner, Cols>& b,
                              Matrix<T, Rows, Cols>& x) const {
        x = a * b;
        return is_finite(x);
    }
    template <class T>
    SPRAT_INLINE auto operator()(const Matrix<T, Rows, Inner>& a, const Matrix<T, Inner, Cols>& b,
                                 Matrix<T, Rows, Cols>& x) const {
        return store(multiply(a, b), x);
    }
};

/// a → sign, log_abs.
template <class Element, int N>
struct LogDeterminant : Builtin<LogDeterminant<Element, N>, N> {
    static constexpr const char* builtin = "log_determinant";
    using Signature = sprat::Signature<In<Matrix<Element, N>>, Out<Vector<Element, 1>>,
                                       Out<Vector<math::RealOf<Element>, 1>>>;
    static constexpr bool has_attempt = math::has_quick_lu<N>;

    template <class T, class Real>
    SPRAT_INLINE auto attempt(const Matrix<T, N>& a, Vector<T, 1>& sign,
                              Vector<Real, 1>& log_abs) const {
        sprat::LogDeterminant<T> result;
        const auto accepted = math::log_determinant_quickly(a, result);
        sign[0] = result.sign;
        log_abs[0] = result.log_abs;
        return accepted;
    }
    template <class T, class Real>
    SPRAT_INLINE auto operator()(const Matrix<T, N>& a, Vector<T, 1>& sign,
                                 Vector<Real, 1>& log_abs) const {
        const auto result = math::log_determinant_carefully(a);
        sign[0] = result.sign;
        log_abs[0] = result.log_abs;
        return result.status;
    }
};

/// a → l, where A = LLᴴ.
template <class Element, int N>
struct Cholesky : Builtin<Cholesky<Element, N>, N> {
    static constexpr const char* builtin = "cholesky";
    using Signature = sprat::Signature<In<Matrix<Element, N>>, Out<Matrix<Element, N>>>;

    template <class T>
    SPRAT_INLINE auto operator()(const Matrix<T, N>& a, Matrix<T, N>& l) const {
        return math::factor_into(a, l).status();
    }
};

/// a, b → x = bᴴA⁻¹b.
template <class Element, int N>
struct MahalanobisSquared : Builtin<MahalanobisSquared<Element, N>, N> {
    static constexpr const char* builtin = "mahalanobis_squared";
    using Signature = sprat::Signature<In<Matrix<Element, N>>, In<Vector<Element, N>>,
                                       Out<Vector<math::RealOf<Element>, 1>>>;

    template <class T, class Real>
    SPRAT_INLINE auto operator()(const Matrix<T, N>& a, const Vector<T, N>& b,
                                 Vector<Real, 1>& x) const {
        const auto result = mahalanobis_squared(a, b);
        x[0] = result.value;
        return result.status;
    }
};

}  // namespace sprat::ops
