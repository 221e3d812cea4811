#pragma once

#include <sprat/detail/families/product.hpp>
#include <sprat/math/multiply.hpp>

namespace sprat {
namespace detail::catalogue {

struct Multiply : Defined<families::Product::product> {
    static constexpr const char* name = "multiply";
    static constexpr const char* summary = "X = AB.";
    static constexpr OperandSpec operands[]{input("a", "mn"), input("b", "nc"), output("x", "mc")};
    template <class Element, int N>
    static constexpr bool has_attempt = true;

    /// A product that is finite has finite factors.
    template <class A, class B, class X>
    SPRAT_INLINE static auto attempt(const Given& /*unused*/, const A& a, const B& b, X& x) {
        x = a * b;
        return is_finite(x);
    }
    template <class A, class B, class X>
    SPRAT_INLINE static auto compute(const Given& /*unused*/, const A& a, const B& b, X& x) {
        return store(multiply(a, b), x);
    }
};

}  // namespace detail::catalogue

namespace ops {
template <class Element, int Rows, int Inner = Rows, int Cols = Inner>
using Multiply = detail::Builtin<detail::catalogue::Multiply, Element, Inner, Rows, Cols>;
}  // namespace ops

namespace batch {
template <class Where, class A, class B, class X>
auto multiply(Where where, View<A> a, View<B> b, View<X> x, Span<Status> status) {
    return batch::apply(where, ops::Multiply<typename A::Element, A::rows, A::cols, B::cols>{}, a,
                        b, x, status);
}
}  // namespace batch

}  // namespace sprat
