// The built-in operations.
#pragma once

#include <sprat/math/eigh.hpp>
#include <sprat/math/invert.hpp>
#include <sprat/math/solve.hpp>
#include <sprat/signature.hpp>

namespace sprat::ops {

/// X = A⁻¹.
template <class Scalar, int N>
struct Invert {
    static constexpr const char* builtin = "invert";
    using Signature = sprat::Signature<In<Matrix<Scalar, N>>, Out<Matrix<Scalar, N>>>;
    static constexpr const char* operand_names[] = {"a", "x"};
    static constexpr bool has_attempt = true;

    template <class T>
    SPRAT_INLINE auto attempt(const Matrix<T, N>& a, Matrix<T, N>& x) const {
        return math::invert_quickly(a, x);
    }
    template <class T>
    SPRAT_INLINE auto operator()(const Matrix<T, N>& a, Matrix<T, N>& x) const {
        return math::invert_carefully(a, x);
    }
};

/// X = A⁻¹B, where B has `Cols` columns.
template <class Scalar, int N, int Cols = N>
struct InvertMultiply {
    static constexpr const char* builtin = "invert_multiply";
    using Signature = sprat::Signature<In<Matrix<Scalar, N>>, In<Matrix<Scalar, N, Cols>>,
                                       Out<Matrix<Scalar, N, Cols>>>;
    static constexpr const char* operand_names[] = {"a", "b", "x"};
    static constexpr bool has_attempt = true;

    template <class T>
    SPRAT_INLINE auto attempt(const Matrix<T, N>& a, const Matrix<T, N, Cols>& b,
                              Matrix<T, N, Cols>& x) const {
        return math::solve_quickly(a, b, x);
    }
    template <class T>
    SPRAT_INLINE auto operator()(const Matrix<T, N>& a, const Matrix<T, N, Cols>& b,
                                 Matrix<T, N, Cols>& x) const {
        return math::solve_carefully(a, b, x);
    }
};

/// A = VΛVᵀ. The outputs are the values, then the vectors.
template <class Scalar, int N>
struct Eigh {
    static constexpr const char* builtin = "eigh";
    using Signature =
        sprat::Signature<In<Matrix<Scalar, N>>, Out<Vector<Scalar, N>>, Out<Matrix<Scalar, N>>>;
    static constexpr const char* operand_names[] = {"a", "values", "vectors"};
    static constexpr bool has_attempt = N == 3;

    template <class T>
    SPRAT_INLINE auto attempt(const Matrix<T, N>& a, Vector<T, N>& values,
                              Matrix<T, N>& vectors) const {
        return math::eigh_quickly(a, values, vectors);
    }
    template <class T>
    SPRAT_INLINE auto operator()(const Matrix<T, N>& a, Vector<T, N>& values,
                                 Matrix<T, N>& vectors) const {
        return math::eigh_carefully(a, values, vectors);
    }
};

}  // namespace sprat::ops
