#pragma once

#include <sprat/math/verdict.hpp>

namespace sprat {

/// X = AB, with a status: `non_finite` or `overflow`. `a * b` is the same without one.
template <class T, int Rows, int Inner, int OtherInner, int Cols>
SPRAT_INLINE Solution<T, Rows, Cols> multiply(const Matrix<T, Rows, Inner>& a,
                                              const Matrix<T, OtherInner, Cols>& b) {
    return math::conclude(math::check_inputs(a, b), a * b);
}

}  // namespace sprat
