#pragma once

#include "support/job.hpp"

namespace sprat::support {

enum class Layout {
    dense,
    shifted,  ///< Aligned only to a scalar.
    column_major,
    member,  ///< Of a struct with an odd number of other scalars.
    padded,  ///< The corner of a larger matrix.
    planar,
    reversed,
    packed_lower,
    packed_upper,
    one_for_all,  ///< The last input.
    gathered,     ///< Every input, backwards, with some indices of −1 and some out of range.
    in_place,
};

inline constexpr std::array all_layouts{
    Layout::dense,        Layout::shifted,     Layout::column_major, Layout::member,
    Layout::padded,       Layout::planar,      Layout::reversed,     Layout::packed_lower,
    Layout::packed_upper, Layout::one_for_all, Layout::gathered,     Layout::in_place};

/// A job's operands in one layout, among guard bytes.
struct Arena {
    Layout layout;
    std::vector<std::byte> bytes;
    std::vector<ArrayView> views;
    Span<Status> status;

    Arena(const Job& job, Layout kind);
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;

    /// Gives a job the inputs as this layout presents them.
    void load_inputs(const Job& job) const;
    void store_results(const Job& job);
};

/// Makes `after` what a run with `Layout::gathered` must give for the items without a good index.
void leave_out_unmatched(const Job& before, Job& after);

}  // namespace sprat::support
