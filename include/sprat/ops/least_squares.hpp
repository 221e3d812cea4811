#pragma once

#include <sprat/detail/families/svd.hpp>

namespace sprat {

template <>
struct detail::SettingRules<Cutoff> {
    static void set(void* cutoff, double share) { *static_cast<Cutoff*>(cutoff) = Cutoff(share); }
    static constexpr std::array options{
        Option{"cutoff", false,
               "Singular values up to this share of the largest count as zero. By default, only "
               "the directions that rounding could account for do, whatever the units.",
               set}};
    static const char* flaw(const Cutoff& cutoff, int /*rows*/, bool /*is_single*/) {
        return cutoff.is_valid() ? nullptr : "a cut-off must be finite and not negative";
    }
};

namespace detail::catalogue {

struct LeastSquaresWithRank : Defined<families::Svd::fit_and_rank, Cutoff> {
    static constexpr const char* name = "least_squares_with_rank";
    static constexpr const char* summary =
        "`least_squares`, and the rank as a floating-point number.";
    static constexpr OperandSpec operands[]{input("a", "mn"), input("b", "mc"), output("x", "nc"),
                                            output("rank", "", Entries::real)};

    template <class A, class B, class X, class Rank>
    SPRAT_INLINE static auto compute(const Given& given, const A& a, const B& b, X& x, Rank& rank) {
        return math::least_squares_of_part(a, given.extent.rows, given.extent.cols, b,
                                           given.setting, x, rank[0]);
    }
};

struct LeastSquares : Defined<families::Svd::fit, Cutoff> {
    static constexpr const char* name = "least_squares";
    static constexpr const char* summary = "X = A⁺B.";
    static constexpr OperandSpec operands[]{input("a", "mn"), input("b", "mc"), output("x", "nc")};
    using Superset = LeastSquaresWithRank;

    template <class A, class B, class X>
    SPRAT_INLINE static auto compute(const Given& given, const A& a, const B& b, X& x) {
        Vector<math::RealOf<typename A::Element>, 1> rank;
        return Superset::compute(given, a, b, x, rank);
    }
};

}  // namespace detail::catalogue

namespace ops {
template <class Element, int Rows, int Cols = Rows, int BCols = 1>
using LeastSquares = detail::Builtin<detail::catalogue::LeastSquares, Element, Cols, Rows, BCols>;
template <class Element, int Rows, int Cols = Rows, int BCols = 1>
using LeastSquaresWithRank =
    detail::Builtin<detail::catalogue::LeastSquaresWithRank, Element, Cols, Rows, BCols>;
}  // namespace ops

namespace batch {
template <class Where, class A, class B, class X>
auto least_squares(Where where, View<A> a, View<B> b, View<X> x, Span<Status> status,
                   Cutoff cutoff = {}) {
    return batch::apply(where,
                        ops::LeastSquares<typename A::Element, A::rows, A::cols, B::cols>(cutoff),
                        a, b, x, status);
}
template <class Where, class A, class B, class X, class Rank>
auto least_squares_with_rank(Where where, View<A> a, View<B> b, View<X> x, View<Rank> rank,
                             Span<Status> status, Cutoff cutoff = {}) {
    return batch::apply(
        where, ops::LeastSquaresWithRank<typename A::Element, A::rows, A::cols, B::cols>(cutoff), a,
        b, x, rank, status);
}
}  // namespace batch

}  // namespace sprat
