#pragma once

#include <sprat/detail/families/lu.hpp>
#include <sprat/math/solve.hpp>

namespace sprat {
namespace detail::catalogue {

struct InvertMultiply : Defined<families::Lu::solution> {
    static constexpr const char* name = "invert_multiply";
    static constexpr const char* summary = "X = A⁻¹B.";
    static constexpr OperandSpec operands[]{input("a", "nn", regular), input("b", "nc"),
                                            output("x", "nc")};
    template <class Element, int N>
    static constexpr bool has_attempt = math::has_quick_lu<N>;

    template <class A, class B>
    SPRAT_INLINE static auto attempt(const Given& /*unused*/, const A& a, const B& b, B& x) {
        return math::solve_quickly(a, b, x);
    }
    template <class A, class B>
    SPRAT_INLINE static auto compute(const Given& /*unused*/, const A& a, const B& b, B& x) {
        return store(math::solve_carefully(a, b), x);
    }
};

}  // namespace detail::catalogue

namespace ops {
template <class Element, int N, int Cols = N>
using InvertMultiply = detail::Builtin<detail::catalogue::InvertMultiply, Element, N, N, Cols>;
}  // namespace ops

namespace batch {
template <class Where, class A, class B, class X>
auto invert_multiply(Where where, View<A> a, View<B> b, View<X> x, Span<Status> status) {
    return batch::apply(where, ops::InvertMultiply<typename A::Element, A::rows, B::cols>{}, a, b,
                        x, status);
}
}  // namespace batch

}  // namespace sprat
