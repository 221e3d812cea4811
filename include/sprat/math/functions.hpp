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
SPRAT_LANE_FUNCTION(min, (T a, T b), (a, b))
SPRAT_LANE_FUNCTION(max, (T a, T b), (a, b))
SPRAT_LANE_FUNCTION(select, (const math::MaskOf<T>& condition, T a, T b), (condition, a, b))

}  // namespace sprat

#undef SPRAT_LANE_FUNCTION
