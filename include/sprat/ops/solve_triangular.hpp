#pragma once

#include <sprat/detail/families/triangular.hpp>

namespace sprat {

template <>
struct detail::SettingRules<Triangle> : SettingRules<NoSetting> {
    template <bool Triangle::* Flag>
    static void set(void* triangle, double value) {
        static_cast<Triangle*>(triangle)->*Flag = value != 0;
    }
    static constexpr std::array options{
        Option{"upper", true, "T is the upper triangle of A, not the lower.",
               set<&Triangle::is_upper>},
        Option{"adjoint", true, "Solve with the adjoint of T.", set<&Triangle::is_adjoint>}};
};

namespace detail::catalogue {

struct SolveTriangular : Defined<families::Triangular::solution, Triangle> {
    static constexpr const char* name = "solve_triangular";
    static constexpr const char* summary = "X = T⁻¹B, where T is one triangle of A.";
    static constexpr OperandSpec operands[]{input("a", "nn", regular), input("b", "nc"),
                                            output("x", "nc")};

    template <class A, class B>
    SPRAT_INLINE static auto compute(const Given& given, const A& a, const B& b, B& x) {
        return math::solve_into(a, b, given.setting, x).status();
    }
};

}  // namespace detail::catalogue

namespace ops {
template <class Element, int N, int Cols = N>
using SolveTriangular = detail::Builtin<detail::catalogue::SolveTriangular, Element, N, N, Cols>;
}  // namespace ops

namespace batch {
template <class Where, class A, class B, class X>
auto solve_triangular(Where where, View<A> a, View<B> b, View<X> x, Span<Status> status,
                      Triangle triangle = {}) {
    return batch::apply(where,
                        ops::SolveTriangular<typename A::Element, A::rows, B::cols>(triangle), a, b,
                        x, status);
}
}  // namespace batch

}  // namespace sprat
