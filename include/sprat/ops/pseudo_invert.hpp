#pragma once

#include <sprat/ops/least_squares.hpp>

namespace sprat {
namespace detail::catalogue {

/// Least squares, with the identity for B.
template <class Fit, families::Svd Routine>
struct ForIdentity : Defined<Routine, Cutoff> {
    template <class A, class... Outputs>
    SPRAT_INLINE static auto compute(const Parameters<Cutoff>& given, const A& a,
                                     Outputs&... outputs) {
        return Fit::compute(given, a, identity<typename A::Element, A::rows>(), outputs...);
    }
};

struct PseudoInvertWithRank : ForIdentity<LeastSquaresWithRank, families::Svd::inverse_and_rank> {
    static constexpr const char* name = "pseudo_invert_with_rank";
    static constexpr const char* summary =
        "`pseudo_invert`, and the rank as a floating-point number.";
    static constexpr OperandSpec operands[]{input("a", "mn"), output("x", "nm"),
                                            output("rank", "", Entries::real)};
};

struct PseudoInvert : ForIdentity<LeastSquares, families::Svd::inverse> {
    static constexpr const char* name = "pseudo_invert";
    static constexpr const char* summary = "X = A⁺.";
    static constexpr OperandSpec operands[]{input("a", "mn"), output("x", "nm")};
    using Superset = PseudoInvertWithRank;
};

}  // namespace detail::catalogue

namespace ops {
template <class Element, int Rows, int Cols = Rows>
using PseudoInvert = detail::Builtin<detail::catalogue::PseudoInvert, Element, Cols, Rows>;
template <class Element, int Rows, int Cols = Rows>
using PseudoInvertWithRank =
    detail::Builtin<detail::catalogue::PseudoInvertWithRank, Element, Cols, Rows>;
}  // namespace ops

namespace batch {
template <class Where, class A, class X>
auto pseudo_invert(Where where, View<A> a, View<X> x, Span<Status> status, Cutoff cutoff = {}) {
    return batch::apply(where, ops::PseudoInvert<typename A::Element, A::rows, A::cols>(cutoff), a,
                        x, status);
}
template <class Where, class A, class X, class Rank>
auto pseudo_invert_with_rank(Where where, View<A> a, View<X> x, View<Rank> rank,
                             Span<Status> status, Cutoff cutoff = {}) {
    return batch::apply(where,
                        ops::PseudoInvertWithRank<typename A::Element, A::rows, A::cols>(cutoff), a,
                        x, rank, status);
}
}  // namespace batch

}  // namespace sprat
