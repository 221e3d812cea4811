#pragma once

#include <sprat/detail/families/svd.hpp>
#include <sprat/math/polar.hpp>

namespace sprat {
namespace detail::catalogue {

struct Polar : Defined<families::Svd::polar> {
    static constexpr const char* name = "polar";
    static constexpr const char* summary = "A = UP.";
    static constexpr OperandSpec operands[]{input("a", "mn"), output("u", "mn"), output("p", "nn")};

    template <class A, class P>
    SPRAT_INLINE static auto compute(const Given& given, const A& a, A& u, P& p) {
        const auto parts = math::polar_of_part(a, given.extent.rows, given.extent.cols);
        u = parts.u;
        p = parts.p;
        return parts.status;
    }
};

struct NearestRotation : Defined<families::Svd::rotation> {
    static constexpr const char* name = "nearest_rotation";
    static constexpr const char* summary = "The closest real X with det X = +1.";
    static constexpr OperandSpec operands[]{input("a", "nn"), output("x", "nn")};
    static constexpr bool takes_complex = false;

    template <class Square>
    SPRAT_INLINE static auto compute(const Given& given, const Square& a, Square& x) {
        return store(math::nearest_rotation_of_part(a, given.extent.rows), x);
    }
};

}  // namespace detail::catalogue

namespace ops {
template <class Element, int Rows, int Cols = Rows>
using Polar = detail::Builtin<detail::catalogue::Polar, Element, Cols, Rows>;
template <class Real, int N>
using NearestRotation = detail::Builtin<detail::catalogue::NearestRotation, Real, N>;
}  // namespace ops

namespace batch {
template <class Where, class A, class U, class P>
auto polar(Where where, View<A> a, View<U> u, View<P> p, Span<Status> status) {
    return batch::apply(where, ops::Polar<typename A::Element, A::rows, A::cols>{}, a, u, p,
                        status);
}
template <class Where, class A, class X>
auto nearest_rotation(Where where, View<A> a, View<X> x, Span<Status> status) {
    return batch::apply(where, ops::NearestRotation<typename A::Element, A::rows>{}, a, x, status);
}
}  // namespace batch

}  // namespace sprat
