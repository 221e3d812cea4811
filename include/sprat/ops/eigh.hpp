#pragma once

#include <sprat/detail/families/eigh.hpp>

namespace sprat {
namespace detail::catalogue {

/// Decomposes the first operand. `Derived::finish(given, parts, a, others...)` gives the status.
template <class Derived, families::Eigh Routine, class Setting = NoSetting>
struct Spectral : Defined<Routine, Setting> {
    template <class Element, int N>
    static constexpr bool has_attempt = math::has_quick_eigh<Element, N>;

    template <class T, int N, class... Others>
    SPRAT_INLINE static auto attempt(const Parameters<Setting>& given, const Matrix<T, N>& a,
                                     Others&... others) {
        Eigendecomposition<T, N> parts;
        // The quick method would sort padding in among the eigenvalues.
        const auto accepted =
            math::eigh_quickly(a, parts) && math::MaskOf<T>(given.extent.rows == N);
        return accepted && Verdict<T>(Derived::finish(given, parts, a, others...)).is_ok();
    }
    template <class A, class... Others>
    SPRAT_INLINE static auto compute(const Parameters<Setting>& given, const A& a,
                                     Others&... others) {
        return Derived::finish(given, math::eigh_carefully(a, given.extent.rows), a, others...);
    }
};

struct Eigh : Spectral<Eigh, families::Eigh::pairs> {
    static constexpr const char* name = "eigh";
    static constexpr const char* summary = "A = VΛVᴴ, with the values ascending.";
    static constexpr OperandSpec operands[]{
        input("a", "nn", hermitian), output("values", "n", Entries::real), output("vectors", "nn")};

    template <class Parts, class A, class Values>
    SPRAT_INLINE static auto finish(const Given& /*unused*/, const Parts& parts, const A& /*a*/,
                                    Values& values, A& vectors) {
        values = parts.values;
        vectors = parts.vectors;
        return parts.status;
    }
};

struct Eigvalsh : Spectral<Eigvalsh, families::Eigh::values> {
    static constexpr const char* name = "eigvalsh";
    static constexpr const char* summary = "The values of `eigh` alone.";
    static constexpr OperandSpec operands[]{input("a", "nn", hermitian),
                                            output("values", "n", Entries::real)};
    using Superset = Eigh;

    template <class Parts, class A, class Values>
    SPRAT_INLINE static auto finish(const Given& /*unused*/, const Parts& parts, const A& /*a*/,
                                    Values& values) {
        values = parts.values;
        return parts.status;
    }
};

struct SmallestEigenvector : Spectral<SmallestEigenvector, families::Eigh::first_vector> {
    static constexpr const char* name = "smallest_eigenvector";
    static constexpr const char* summary = "The first vector of `eigh` alone.";
    static constexpr OperandSpec operands[]{input("a", "nn", hermitian), output("vector", "n")};
    using Superset = Eigh;
    static constexpr int places[]{0, 2};

    template <class Parts, class A, class V>
    SPRAT_INLINE static auto finish(const Given& /*unused*/, const Parts& parts, const A& /*a*/,
                                    V& vector) {
        vector = block<0, 0, A::rows, 1>(parts.vectors);
        return parts.status;
    }
};

}  // namespace detail::catalogue

namespace ops {
template <class Element, int N>
using Eigh = detail::Builtin<detail::catalogue::Eigh, Element, N>;
template <class Element, int N>
using Eigvalsh = detail::Builtin<detail::catalogue::Eigvalsh, Element, N>;
template <class Element, int N>
using SmallestEigenvector = detail::Builtin<detail::catalogue::SmallestEigenvector, Element, N>;
}  // namespace ops

namespace batch {
template <class Where, class A, class Values, class Vectors>
auto eigh(Where where, View<A> a, View<Values> values, View<Vectors> vectors, Span<Status> status) {
    return batch::apply(where, ops::Eigh<typename A::Element, A::rows>{}, a, values, vectors,
                        status);
}
template <class Where, class A, class Values>
auto eigvalsh(Where where, View<A> a, View<Values> values, Span<Status> status) {
    return batch::apply(where, ops::Eigvalsh<typename A::Element, A::rows>{}, a, values, status);
}
template <class Where, class A, class Vector>
auto smallest_eigenvector(Where where, View<A> a, View<Vector> vector, Span<Status> status) {
    return batch::apply(where, ops::SmallestEigenvector<typename A::Element, A::rows>{}, a, vector,
                        status);
}
}  // namespace batch

}  // namespace sprat
