#pragma once

#include <sprat/detail/families/cholesky.hpp>

namespace sprat {
namespace detail::catalogue {

struct Cholesky : Defined<families::Cholesky::factor> {
    static constexpr const char* name = "cholesky";
    static constexpr const char* summary = "A = LLᴴ.";
    static constexpr OperandSpec operands[]{input("a", "nn", definite), output("l", "nn")};

    template <class Square>
    SPRAT_INLINE static auto compute(const Given& /*unused*/, const Square& a, Square& l) {
        return math::factor_into(a, l).status();
    }
};

struct MahalanobisSquared : Defined<families::Cholesky::distance> {
    static constexpr const char* name = "mahalanobis_squared";
    static constexpr const char* summary = "x = bᴴA⁻¹b, for positive definite A.";
    static constexpr OperandSpec operands[]{input("a", "nn", definite), input("b", "n"),
                                            output("x", "", Entries::real)};

    template <class A, class B, class X>
    SPRAT_INLINE static auto compute(const Given& /*unused*/, const A& a, const B& b, X& x) {
        const auto result = mahalanobis_squared(a, b);
        x[0] = result.value;
        return result.status;
    }
};

}  // namespace detail::catalogue

namespace ops {
template <class Element, int N>
using Cholesky = detail::Builtin<detail::catalogue::Cholesky, Element, N>;
template <class Element, int N>
using MahalanobisSquared = detail::Builtin<detail::catalogue::MahalanobisSquared, Element, N>;
}  // namespace ops

namespace batch {
template <class Where, class A, class L>
auto cholesky(Where where, View<A> a, View<L> l, Span<Status> status) {
    return batch::apply(where, ops::Cholesky<typename A::Element, A::rows>{}, a, l, status);
}
template <class Where, class A, class B, class X>
auto mahalanobis_squared(Where where, View<A> a, View<B> b, View<X> x, Span<Status> status) {
    return batch::apply(where, ops::MahalanobisSquared<typename A::Element, A::rows>{}, a, b, x,
                        status);
}
}  // namespace batch

}  // namespace sprat
