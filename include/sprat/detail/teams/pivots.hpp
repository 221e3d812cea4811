// The search for a pivot, along a row.
#pragma once

#include <sprat/detail/teams/tile.hpp>

namespace sprat::detail::teams {

/// The largest entry of a row outside the `used` columns. If those are all zero, it may be any.
template <class Team, class Row>
SPRAT_INLINE int find_pivot(const Team& team, int size, std::uint64_t used, Row row) {
    return team.argmax(0, size, [&](const auto& at) {
        const auto magnitude = rough_magnitude(row(at));
        return select(at.is_among(used), decltype(magnitude)(0), magnitude);
    });
}

/// What `find_pivot` will give for row 1, once this pivot of row 0 has cleared it. It needs no
/// division, so a CPU finds it while it takes that step.
template <class T, class Team>
SPRAT_INLINE int find_next_pivot(const Team& team, int size, std::uint64_t used, Tile<T, Team> m,
                                 int pivot) {
    const T upper = m[0][pivot];
    const T lower = m[1][pivot];
    return find_pivot(team, size, used, [=](const auto& at) {
        return multiply_add(at.load(m[1]), at.spread(upper), -(at.load(m[0]) * at.spread(lower)));
    });
}

}  // namespace sprat::detail::teams
