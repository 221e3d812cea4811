#pragma once

#include <sprat/detail/families/lu.hpp>
#include <sprat/math/invert.hpp>

namespace sprat {
namespace detail::catalogue {

struct Invert : Defined<families::Lu::inverse> {
    static constexpr const char* name = "invert";
    static constexpr const char* summary = "X = A⁻¹.";
    static constexpr OperandSpec operands[]{input("a", "nn", regular), output("x", "nn")};
    template <class Element, int N>
    static constexpr bool has_attempt = math::has_quick_lu<N>;

    template <class Square>
    SPRAT_INLINE static auto attempt(const Given& /*unused*/, const Square& a, Square& x) {
        return math::invert_quickly(a, x);
    }
    template <class Square>
    SPRAT_INLINE static auto compute(const Given& /*unused*/, const Square& a, Square& x) {
        return store(math::invert_carefully(a), x);
    }
};

}  // namespace detail::catalogue

namespace ops {
template <class Element, int N>
using Invert = detail::Builtin<detail::catalogue::Invert, Element, N>;
}  // namespace ops

namespace batch {
template <class Where, class A, class X>
auto invert(Where where, View<A> a, View<X> x, Span<Status> status) {
    return batch::apply(where, ops::Invert<typename A::Element, A::rows>{}, a, x, status);
}
}  // namespace batch

}  // namespace sprat
