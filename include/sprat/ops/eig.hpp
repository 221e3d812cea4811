#pragma once

#include <sprat/detail/definition.hpp>
#include <sprat/math/eig.hpp>

namespace sprat {
namespace detail::families {
/// It has no teams.
enum class Eig : std::uint8_t { pairs };
}  // namespace detail::families

namespace detail::catalogue {

struct Eig : Defined<families::Eig::pairs> {
    static constexpr const char* name = "eig";
    static constexpr const char* summary = "AV = VΛ, for any A up to 8×8. The results are complex.";
    static constexpr OperandSpec operands[]{input("a", "nn"),
                                            output("values", "n", Entries::complex),
                                            output("vectors", "nn", Entries::complex)};
    static constexpr int largest_size = max_lane_size;

    template <class A, class Values, class Vectors>
    SPRAT_INLINE static auto compute(const Given& given, const A& a, Values& values,
                                     Vectors& vectors) {
        return math::eig_of_part(a, given.extent.rows, values, vectors);
    }
};

}  // namespace detail::catalogue

namespace ops {
template <class Element, int N>
using Eig = detail::Builtin<detail::catalogue::Eig, Element, N>;
}  // namespace ops

namespace batch {
template <class Where, class A, class Values, class Vectors>
auto eig(Where where, View<A> a, View<Values> values, View<Vectors> vectors, Span<Status> status) {
    return batch::apply(where, ops::Eig<typename A::Element, A::rows>{}, a, values, vectors,
                        status);
}
}  // namespace batch

}  // namespace sprat
