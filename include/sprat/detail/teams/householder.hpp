// Reflectors H = I − τvvᴴ, where v is zero before its `first` entry, which is one
// (Householder, "Unitary triangularization of a nonsymmetric matrix", 1958).
#pragma once

#include <sprat/detail/teams/own_columns.hpp>

namespace sprat::detail::teams {

/// Hᴴx = β·e, for a real β. After its first entry, v is x times `scale`.
template <class T>
struct Reflector {
    T tau{0};
    RealOf<T> beta;
    T scale{0};

    template <class Team>
    SPRAT_INLINE Reflector(const Team& team, T first, RealOf<T> squared_length)
        : beta(real_part(first)) {
        if (!(squared_length > Limits<T>::tiny / Limits<T>::epsilon)) return;
        beta = -copy_sign(sqrt(squared_length), real_part(first));
        tau = (T(beta) - first) * team.reciprocal(beta);
        scale = team.reciprocal(first - T(beta));
    }
};

/// `source(at)` gives x, of which the entries from `first` to `size` count. `take(at, entry)` gets
/// v, up to `extent`. All of x is left in `scratch`.
template <class T, class Team, class Source, class Take>
SPRAT_INLINE Reflector<T> make_reflector(const Team& team, Source source, int first, int size,
                                         int extent, Line<T, Team> scratch, Take take) {
    using Real = RealOf<T>;
    const Real squared_length = team.sum(0, size, [&](const auto& at) {
        const auto entry = source(at);
        at.overwrite(scratch, entry);
        return select(at.is_before(first), at.spread(Real(0)), squared_magnitude(entry));
    });
    const Reflector<T> h(team, scratch[first], squared_length);
    team.for_own_lanes(0, extent, [&](const auto& at) {
        take(at, select(at.is_before(first + 1) || !at.is_before(size), unit_entry<T>(at, first),
                        at.load(scratch) * at.spread(h.scale)));
    });
    team.sync();
    return h;
}

/// Subtracts `column`·`own` from a lane's rows.
template <class At, class Rows, class T, class Team, class Value>
SPRAT_INLINE void subtract_outer(const At& at, Rows& m, int begin, int end, Line<T, Team> column,
                                 Value own) {
    change_column(at, m, begin, end, [&](int row, Value entry) {
        return multiply_add(at.spread(column.in_quad(row)), -own, entry);
    });
}

/// A lane's column of M ← (I − τvvᴴ)M.
template <class At, class T, class Team, class Rows>
SPRAT_INLINE void reflect_lane(const At& at, Rows& m, Line<T, Team> v, T tau, int first, int rows) {
    subtract_share(at, v, m, first, rows, [&](auto overlap) { return overlap * at.spread(tau); });
}

/// The same for the columns from `first_col` to `cols`.
template <class T, class Team, class Rows>
SPRAT_INLINE void reflect_columns(const Team& team, Rows& m, Line<T, Team> v, T tau, int first,
                                  int rows, int first_col, int cols) {
    team.for_own_lanes(first_col, cols,
                       [&](const auto& at) { reflect_lane(at, m, v, tau, first, rows); });
}

/// Replaces `count` reflectors, one in each row, by the first `wanted` rows of (H₀H₁…)ᴴ, of order
/// `size`. Reflector k starts at entry k + `shift`.
template <class T, class Team>
SPRAT_TEAM_STEP void multiply_reflectors(const Team& team, Tile<T, Team> tile, Line<T, Team> taus,
                                         int count, int shift, int size, int wanted,
                                         [[maybe_unused]] Line<T, Team> scratch) {
    OwnColumns<T, Team> m(tile);
    const auto unit = [=](const auto& at, int row) {
        return unit_entry<T>(at, row < wanted ? row : -1);
    };
    if constexpr (m.is_in_registers) {
        team.for_lanes(0, Team::width, [&](const auto& at) {
            m.for_all_rows(Team::width, [&](int row) { m.set(at, row, unit(at, row)); });
        });
        SPRAT_ROLLED
        for (int k = count - 1; k >= 0; --k)
            reflect_columns(team, m, tile[k], taus[k], k + shift, size, k + shift, wanted);
        m.write(team, size);
    } else {
        // A row of the product starts where a reflector has been used up.
        SPRAT_ROLLED
        for (int first = padded(size) - 1; first >= 0; --first) {
            const int k = first - shift;
            const bool has_reflector = k >= 0 && k < count;
            team.for_lanes(0, padded(size), [&](const auto& at) {
                if (has_reflector) at.overwrite(scratch, at.load(tile[k]));
                at.overwrite(tile[first], unit(at, first));
            });
            if (has_reflector)
                reflect_columns(team, m, scratch, taus[k], first, size, first, wanted);
        }
    }
    take_adjoint(team, tile, size);
}

}  // namespace sprat::detail::teams
