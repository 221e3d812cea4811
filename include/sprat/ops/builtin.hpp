#pragma once

#include <sprat/math/eigh_map.hpp>
#include <sprat/math/pseudo_invert.hpp>
#include <sprat/signature.hpp>

namespace sprat::ops {

/// The parameters of every built-in operation. The library compiles a few sizes and pads the
/// others with zeros, so a kernel learns here how much of its first operand is real.
struct Parameters {
    int rows = 0;
    int cols = 0;
    /// Only least squares and pseudo-inverses read it.
    Cutoff cutoff{};
};

/// Those of `eigh_map`.
struct MapParameters {
    Parameters sizes;
    Map map{};
};

template <class Op, int Rows, int Cols = Rows>
struct Builtin : Parameters {
    /// Tells the operation itself from a user's that derives from it.
    using Original = Op;

    SPRAT_INLINE Builtin() : Parameters{Rows, Cols} {}
};

/// Stores a result and passes on its status.
template <class T, int Rows, int Cols>
SPRAT_INLINE math::StatusOf<T> store(const Solution<T, Rows, Cols>& result,
                                     Matrix<T, Rows, Cols>& x) {
    x = result.x;
    return result.status;
}

}  // namespace sprat::ops
