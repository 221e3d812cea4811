#pragma once

namespace sprat {

/// The verdict on one item. The outputs of an item that is not `ok` are NaN.
enum class Status : unsigned char {
    ok = 0,
    non_finite = 1,  ///< An input holds NaN or infinity.
    singular = 2,
    not_positive_definite = 3,
    not_converged = 4,
    overflow = 5,  ///< The result cannot be represented.
    skipped = 6,
    bad_index = 7,
};

inline constexpr int status_count = 8;

}  // namespace sprat
