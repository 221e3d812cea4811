// A team's working memory for one item.
//
// Each step declares the lines that it needs as a struct, `Lines`, and its caller makes that a
// member of its own. Steps that take turns share a union. The compiler thus computes the size, and
// no two steps can take the same memory unawares. Tiles depend on the matrices' size, so a family
// takes them from a supply at run time and hands them to its steps.
#pragma once

#include <sprat/detail/teams/tile.hpp>

namespace sprat::detail::teams {

/// The memory of a `Line`. Loops over quads may run up to four entries past its end.
template <class T, class Team>
struct LineMemory {
    alignas(Team::alignment) RealOf<T> data[Line<T, Team>::scalars + 4];

    SPRAT_INLINE Line<T, Team> operator()() { return {data}; }
};

template <class T, class Team>
using RealMemory = LineMemory<RealOf<T>, Team>;

/// An index for each row or column.
template <class Team>
using Indices = int[Team::width];

/// Eigenvalues or singular values, in no order, and where each belongs once they are sorted.
template <class T, class Team>
struct Spectrum {
    Indices<Team> place_of;
    /// The value at each place.
    Indices<Team> order;
    RealMemory<T, Team> values;
};

/// Stands in for a `TileSupply`, to count what a routine takes.
template <class T, class Team>
struct TileCounter {
    int taken = 0;
    /// Up to the last one that is used.
    int needed = 0;

    SPRAT_INLINE constexpr Tile<T, Team> take(bool is_used = true) {
        ++taken;
        if (is_used) needed = taken;
        return {};
    }
};

/// Hands out tiles in order: `near_count` from `near`, and the rest from `far`. The compiler is
/// told that at least `Sure` are near, so on the GPU it knows those to be in shared memory.
template <class T, class Team, int Sure>
struct TileSupply {
    RealOf<T>* near;
    RealOf<T>* far;
    int near_count;
    int scalars_each;
    int taken = 0;

    /// A tile that is not used has no memory behind it.
    SPRAT_INLINE Tile<T, Team> take(bool /*is_used*/ = true) {
        const int index = taken++;
        if (index < Sure || index < near_count) return {near + index * scalars_each};
        return {far + (index - near_count) * scalars_each};
    }
};

}  // namespace sprat::detail::teams
