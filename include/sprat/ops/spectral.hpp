// The eigendecompositions as operations, and what is built on them. The one-matrix calls state the
// contracts.
#pragma once

#include <sprat/math/eig.hpp>
#include <sprat/math/eigh_transform.hpp>
#include <sprat/ops/builtin.hpp>

namespace sprat::ops {

/// Decomposes the first operand, then calls `Derived::finish(parts, a, others...)` for the status.
template <class Derived, class Element, int N>
struct Spectral : Builtin<Derived, N> {
    static constexpr bool has_attempt = math::has_quick_eigh<Element, N>;

    template <class T, class... Others>
    SPRAT_INLINE auto attempt(const Matrix<T, N>& a, Others&... others) const {
        Eigendecomposition<T, N> parts;
        // The quick method would sort padding in among the eigenvalues.
        const auto accepted = math::eigh_quickly(a, parts) && math::MaskOf<T>(this->rows == N);
        return accepted &&
               Verdict<T>(static_cast<const Derived&>(*this).finish(parts, a, others...)).is_ok();
    }
    template <class T, class... Others>
    SPRAT_INLINE math::StatusOf<T> operator()(const Matrix<T, N>& a, Others&... others) const {
        return static_cast<const Derived&>(*this).finish(math::eigh_carefully(a, this->rows), a,
                                                         others...);
    }
};

/// a → values, vectors.
template <class Element, int N>
struct Eigh : Spectral<Eigh<Element, N>, Element, N> {
    static constexpr const char* builtin = "eigh";
    using Signature =
        sprat::Signature<In<Matrix<Element, N>>, Out<Vector<math::RealOf<Element>, N>>,
                         Out<Matrix<Element, N>>>;

    template <class T, class Real>
    SPRAT_INLINE auto finish(const Eigendecomposition<T, N>& parts, const Matrix<T, N>& /*a*/,
                             Vector<Real, N>& values, Matrix<T, N>& vectors) const {
        values = parts.values;
        vectors = parts.vectors;
        return parts.status;
    }
};

/// a → values.
template <class Element, int N>
struct Eigvalsh : Spectral<Eigvalsh<Element, N>, Element, N> {
    static constexpr const char* builtin = "eigvalsh";
    using Signature =
        sprat::Signature<In<Matrix<Element, N>>, Out<Vector<math::RealOf<Element>, N>>>;

    template <class T, class Real>
    SPRAT_INLINE auto finish(const Eigendecomposition<T, N>& parts, const Matrix<T, N>& /*a*/,
                             Vector<Real, N>& values) const {
        values = parts.values;
        return parts.status;
    }
};

/// a → vector.
template <class Element, int N>
struct SmallestEigenvector : Spectral<SmallestEigenvector<Element, N>, Element, N> {
    static constexpr const char* builtin = "smallest_eigenvector";
    using Signature = sprat::Signature<In<Matrix<Element, N>>, Out<Vector<Element, N>>>;

    template <class T>
    SPRAT_INLINE auto finish(const Eigendecomposition<T, N>& parts, const Matrix<T, N>& /*a*/,
                             Vector<T, N>& vector) const {
        vector = block<0, 0, N, 1>(parts.vectors);
        return parts.status;
    }
};

/// a → x = V·f(Λ)·Vᴴ, for the user's function of one eigenvalue. It is compiled in the user's
/// build.
template <class Element, int N, class Function = Map>
struct EighMap : Spectral<EighMap<Element, N, Function>, Element, N> {
    using Result = decltype(eigh_map(Matrix<Element, N>{}, std::declval<Function>()).x);
    using Signature = sprat::Signature<In<Matrix<Element, N>>, Out<Result>>;

    Function map;

    SPRAT_INLINE explicit EighMap(Function f = {}) : map(f) {}

    template <class T, class X>
    SPRAT_INLINE auto finish(const Eigendecomposition<T, N>& parts, const Matrix<T, N>& a,
                             X& x) const {
        return store(math::apply_map(a, parts, N, map), x);
    }
};

/// a → x = V·f(Λ)·Vᴴ, for a `Map`.
template <class Element, int N>
struct EighMap<Element, N, Map> : Spectral<EighMap<Element, N>, Element, N> {
    static constexpr const char* builtin = "eigh_map";
    using Signature = sprat::Signature<In<Matrix<Element, N>>, Out<Matrix<Element, N>>>;

    Map map;

    SPRAT_INLINE explicit EighMap(const Map& f = {}) : map(f) {}

    template <class T>
    SPRAT_INLINE auto finish(const Eigendecomposition<T, N>& parts, const Matrix<T, N>& a,
                             Matrix<T, N>& x) const {
        return store(math::apply_map(a, parts, this->rows, map), x);
    }
};

/// a, b → values, vectors, x = VᴴBV.
template <class Element, int N>
struct EighTransform : Spectral<EighTransform<Element, N>, Element, N> {
    static constexpr const char* builtin = "eigh_transform";
    using Square = Matrix<Element, N>;
    using Signature =
        sprat::Signature<In<Square>, In<Square>, Out<Vector<math::RealOf<Element>, N>>, Out<Square>,
                         Out<Square>>;

    template <class T, class Real>
    SPRAT_INLINE auto finish(const Eigendecomposition<T, N>& parts, const Matrix<T, N>& /*a*/,
                             const Matrix<T, N>& b, Vector<Real, N>& values, Matrix<T, N>& vectors,
                             Matrix<T, N>& x) const {
        values = parts.values;
        vectors = parts.vectors;
        return store(math::in_eigenbasis(parts, b), x);
    }
};

/// a → values, vectors, both complex.
template <class Element, int N>
struct Eig : Builtin<Eig<Element, N>, N> {
    static constexpr const char* builtin = "eig";
    using Signature =
        sprat::Signature<In<Matrix<Element, N>>, Out<Vector<math::ComplexOf<Element>, N>>,
                         Out<Matrix<math::ComplexOf<Element>, N>>>;

    template <class T, class C>
    SPRAT_INLINE auto operator()(const Matrix<T, N>& a, Vector<C, N>& values,
                                 Matrix<C, N>& vectors) const {
        return math::eig_of_part(a, this->rows, values, vectors);
    }
};

}  // namespace sprat::ops
