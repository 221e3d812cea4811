#pragma once

#include <sprat/detail/families/svd.hpp>

namespace sprat {
namespace detail::catalogue {

struct SvdFull : Defined<families::Svd::full> {
    static constexpr const char* name = "svd_full";
    static constexpr const char* summary = "`svd` with square factors.";
    static constexpr OperandSpec operands[]{input("a", "mn"), output("u", "mm"),
                                            output("values", "k", Entries::real),
                                            output("vh", "nn")};

    template <class A, class U, class Values, class Vh>
    SPRAT_INLINE static auto compute(const Given& given, const A& a, U& u, Values& values, Vh& vh) {
        constexpr bool is_full = U::cols == A::rows && Vh::rows == A::cols;
        const auto parts = math::padded_svd(a, given.extent.rows, given.extent.cols,
                                            is_full ? math::Vectors::full : math::Vectors::thin);
        parts.crop(u, values, vh);
        return parts.verdict.status();
    }
};

struct Svd : SvdFull {
    static constexpr const char* name = "svd";
    static constexpr const char* summary = "A = UΣVᴴ, with thin factors and the values descending.";
    static constexpr OperandSpec operands[]{input("a", "mn"), output("u", "mk"),
                                            output("values", "k", Entries::real),
                                            output("vh", "kn")};
    static constexpr Family routine = Family::thin;
    using Superset = SvdFull;
};

struct Svdvals : Defined<families::Svd::values> {
    static constexpr const char* name = "svdvals";
    static constexpr const char* summary = "The values of `svd` alone.";
    static constexpr OperandSpec operands[]{input("a", "mn"), output("values", "k", Entries::real)};
    using Superset = SvdFull;
    static constexpr int places[]{0, 2};

    template <class A, class Values>
    SPRAT_INLINE static auto compute(const Given& given, const A& a, Values& values) {
        const auto parts =
            math::padded_svd(a, given.extent.rows, given.extent.cols, math::Vectors::none);
        values = resized<Values::rows, 1>(parts.values);
        return parts.verdict.status();
    }
};

}  // namespace detail::catalogue

namespace ops {
template <class Element, int Rows, int Cols = Rows>
using Svd = detail::Builtin<detail::catalogue::Svd, Element, Cols, Rows>;
template <class Element, int Rows, int Cols = Rows>
using SvdFull = detail::Builtin<detail::catalogue::SvdFull, Element, Cols, Rows>;
template <class Element, int Rows, int Cols = Rows>
using Svdvals = detail::Builtin<detail::catalogue::Svdvals, Element, Cols, Rows>;
}  // namespace ops

namespace batch {
template <class Where, class A, class U, class Values, class Vh>
auto svd(Where where, View<A> a, View<U> u, View<Values> values, View<Vh> vh, Span<Status> status) {
    return batch::apply(where, ops::Svd<typename A::Element, A::rows, A::cols>{}, a, u, values, vh,
                        status);
}
template <class Where, class A, class U, class Values, class Vh>
auto svd_full(Where where, View<A> a, View<U> u, View<Values> values, View<Vh> vh,
              Span<Status> status) {
    return batch::apply(where, ops::SvdFull<typename A::Element, A::rows, A::cols>{}, a, u, values,
                        vh, status);
}
template <class Where, class A, class Values>
auto svdvals(Where where, View<A> a, View<Values> values, Span<Status> status) {
    return batch::apply(where, ops::Svdvals<typename A::Element, A::rows, A::cols>{}, a, values,
                        status);
}
}  // namespace batch

}  // namespace sprat
