// What every executor does with an item that is left out or fails.
#pragma once

#include <cstddef>
#include <sprat/signature.hpp>

namespace sprat::detail {

/// An item's status once an operand lacks its `index`. A bad index outranks a skip.
SPRAT_INLINE Status left_out(Status so_far, std::ptrdiff_t index) {
    return index == -1 && so_far != Status::bad_index ? Status::skipped : Status::bad_index;
}

/// The status of an item whose columns have these two: the lower failure code.
SPRAT_INLINE Status combined(Status a, Status b) {
    return a == Status::ok || (b != Status::ok && b < a) ? b : a;
}

/// An item that is not `ok` gets NaN in these operands. Its state stays as it was, and it adds
/// nothing to a sum.
SPRAT_INLINE constexpr bool is_blanked(Role role) { return role == Role::output; }

/// What `ItemCounts::failed` counts.
SPRAT_INLINE bool is_failure(Status status) {
    return status != Status::ok && status != Status::skipped;
}

}  // namespace sprat::detail
