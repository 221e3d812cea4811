#pragma once

#include <sprat/detail/families/lu.hpp>

namespace sprat {
namespace detail::catalogue {

struct LogDeterminant : Defined<families::Lu::determinant> {
    static constexpr const char* name = "log_determinant";
    static constexpr const char* summary = "det A = sign·exp(log_abs).";
    static constexpr OperandSpec operands[]{input("a", "nn", regular), output("sign", ""),
                                            output("log_abs", "", Entries::real)};
    template <class Element, int N>
    static constexpr bool has_attempt = math::has_quick_lu<N>;

    template <class A, class T, class Log>
    SPRAT_INLINE static auto attempt(const Given& /*unused*/, const A& a, Vector<T, 1>& sign,
                                     Log& log_abs) {
        sprat::LogDeterminant<T> result;
        const auto accepted = math::log_determinant_quickly(a, result);
        sign[0] = result.sign;
        log_abs[0] = result.log_abs;
        return accepted;
    }
    template <class A, class Sign, class Log>
    SPRAT_INLINE static auto compute(const Given& /*unused*/, const A& a, Sign& sign,
                                     Log& log_abs) {
        const auto result = math::log_determinant_carefully(a);
        sign[0] = result.sign;
        log_abs[0] = result.log_abs;
        return result.status;
    }
};

}  // namespace detail::catalogue

namespace ops {
template <class Element, int N>
using LogDeterminant = detail::Builtin<detail::catalogue::LogDeterminant, Element, N>;
}  // namespace ops

namespace batch {
template <class Where, class A, class Sign, class LogAbs>
auto log_determinant(Where where, View<A> a, View<Sign> sign, View<LogAbs> log_abs,
                     Span<Status> status) {
    return batch::apply(where, ops::LogDeterminant<typename A::Element, A::rows>{}, a, sign,
                        log_abs, status);
}
}  // namespace batch

}  // namespace sprat
