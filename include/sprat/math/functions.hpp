// Functions of one number, under one name for float, double and lanes.
#pragma once

#include <sprat/math/complex.hpp>

#define SPRAT_LANE_FUNCTION(name, parameters, arguments)                                     \
    template <class T, class = typename math::IfReal<math::LaneTraits<T>::is_complex>::Type> \
    SPRAT_INLINE T name parameters {                                                         \
        using math::name;                                                                    \
        return name arguments;                                                               \
    }

namespace sprat {
namespace math {

template <bool IsComplex>
struct IfReal {};
template <>
struct IfReal<false> {
    using Type = void;
};

}  // namespace math

SPRAT_LANE_FUNCTION(abs, (T x), (x))
SPRAT_LANE_FUNCTION(sqrt, (T x), (x))
SPRAT_LANE_FUNCTION(exp, (T x), (x))
SPRAT_LANE_FUNCTION(log, (T x), (x))
SPRAT_LANE_FUNCTION(sin, (T x), (x))
SPRAT_LANE_FUNCTION(cos, (T x), (x))
SPRAT_LANE_FUNCTION(select, (const math::MaskOf<T>& condition, T a, T b), (condition, a, b))

// If either argument is NaN so is the result, so that bad input cannot pass as the other one.

template <class T, class = typename math::IfReal<math::LaneTraits<T>::is_complex>::Type>
SPRAT_INLINE T min(T a, T b) {
    using math::select;
    return select(a < b || a != a, a, b);  // NOLINT(misc-redundant-expression)
}

template <class T, class = typename math::IfReal<math::LaneTraits<T>::is_complex>::Type>
SPRAT_INLINE T max(T a, T b) {
    using math::select;
    return select(a > b || a != a, a, b);  // NOLINT(misc-redundant-expression)
}

}  // namespace sprat

#undef SPRAT_LANE_FUNCTION
