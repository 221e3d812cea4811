#pragma once

#include <sprat/math/eigh_transform.hpp>
#include <sprat/ops/eigh.hpp>

namespace sprat {
namespace detail::catalogue {

struct EighTransform : Spectral<EighTransform, families::Eigh::transform> {
    static constexpr const char* name = "eigh_transform";
    static constexpr const char* summary = "`eigh` of A, then X = VᴴBV.";
    static constexpr OperandSpec operands[]{input("a", "nn", hermitian), input("b", "nn"),
                                            output("values", "n", Entries::real),
                                            output("vectors", "nn"), output("x", "nn")};

    template <class Parts, class A, class Values>
    SPRAT_INLINE static auto finish(const Given& /*unused*/, const Parts& parts, const A& /*a*/,
                                    const A& b, Values& values, A& vectors, A& x) {
        values = parts.values;
        vectors = parts.vectors;
        return store(math::in_eigenbasis(parts, b), x);
    }
};

}  // namespace detail::catalogue

namespace ops {
template <class Element, int N>
using EighTransform = detail::Builtin<detail::catalogue::EighTransform, Element, N>;
}  // namespace ops

namespace batch {
template <class Where, class A, class B, class Values, class Vectors, class X>
auto eigh_transform(Where where, View<A> a, View<B> b, View<Values> values, View<Vectors> vectors,
                    View<X> x, Span<Status> status) {
    return batch::apply(where, ops::EighTransform<typename A::Element, A::rows>{}, a, b, values,
                        vectors, x, status);
}
}  // namespace batch

}  // namespace sprat
