// Passes over the entries of a tile.
#pragma once

#include <sprat/detail/teams/scratch.hpp>

namespace sprat::detail::teams {

/// Calls `visit(row)` from `begin` to `end`, multiples of four.
template <class Visit>
SPRAT_INLINE void for_rows(int begin, int end, Visit visit) {
    SPRAT_ROLLED
    for (int first = begin; first < end; first += 4) {
        SPRAT_UNROLL_INNER
        for (int i = 0; i < 4; ++i) visit(first + i);
    }
}

/// Replaces a lane's entries by `change(row, entry)`. The loads of four rows overlap.
template <class At, class T, class Team, class Change>
SPRAT_INLINE void change_rows(const At& at, Tile<T, Team> m, int begin, int end, Change change) {
    SPRAT_ROLLED
    for (int first = begin; first < end; first += 4) {
        decltype(at.spread(T())) changed[4];
        SPRAT_UNROLL_INNER
        for (int i = 0; i < 4; ++i) changed[i] = change(first + i, at.load(m[first + i]));
        SPRAT_UNROLL_INNER
        for (int i = 0; i < 4; ++i) at.store(m[first + i], changed[i]);
    }
}

/// Calls `visit(row, first column)` for each quad, shared among all members.
template <class Team, class Visit>
SPRAT_INLINE void for_quads(const Team& team, int rows, int cols, Visit visit) {
    constexpr int across = Team::threads == 1 ? 1 : Team::width / 4;
    team.for_each(rows * across, [&](unsigned index) {
        SPRAT_ROLLED
        for (int first = static_cast<int>(index % across) * 4; first < cols; first += 4 * across) {
            visit(static_cast<int>(index / across), first);
            if (across > 1) break;
        }
    });
}

/// Entry `at` of row `row` of the identity.
template <class T, class At>
SPRAT_INLINE auto unit_entry(const At& at, int row) {
    return select(at.is(row), at.spread(T(1)), at.spread(T(0)));
}

/// With its rows in these places, and padded.
template <class T, class Team>
SPRAT_TEAM_STEP void set_identity(const Team& team, Tile<T, Team> m, int size, RowMap places) {
    team.for_lanes(0, padded(size), [=](const auto& at) {
        for_rows(0, padded(size), [&](int row) {
            at.store(m[row < size ? places[row] : row], unit_entry<T>(at, row < size ? row : -1));
        });
    });
}

/// Zeros what a rows×cols matrix leaves of the first all_rows×all_cols entries.
template <class T, class Team>
SPRAT_TEAM_STEP void pad(const Team& team, Tile<T, Team> m, int rows, int cols, int all_rows,
                         int all_cols) {
    team.for_lanes(0, all_cols, [=](const auto& at) {
        SPRAT_UNROLL_BY_FOUR
        for (int row = cols < all_cols ? 0 : rows; row < all_rows; ++row)
            at.clear_from(row < rows ? cols : 0, m[row]);
    });
}

template <class T, class Team>
SPRAT_INLINE void pad_to_quads(const Team& team, Tile<T, Team> m, int rows, int cols) {
    if ((rows | cols) % 4 != 0) pad(team, m, rows, cols, padded(rows), padded(cols));
}

template <class T, class Team>
SPRAT_INLINE void load(const Team& team, const Stored<RealOf<T>>& source, Tile<T, Team> m,
                       RowMap places = {}) {
    team.load(source, m, places);
    pad_to_quads(team, m, source.rows(), source.cols());
}

template <class T, class Team>
SPRAT_INLINE void load_vector(const Team& team, const Stored<RealOf<T>>& source, Line<T, Team> v) {
    team.for_each(padded(source.rows()), [&](int i) {
        v.set(i, i < source.rows() ? source.template get<T>(i, 0) : T(0));
    });
}

/// With `KeepsLower`, makes a square matrix Hermitian from its lower triangle. Otherwise takes its
/// adjoint. `result` may be `m`.
template <bool KeepsLower, class T, class Team>
SPRAT_TEAM_STEP void reflect(const Team& team, Tile<T, Team> m, int size, Tile<T, Team> result) {
    using Block = Matrix<T, 4>;
    const auto read = [=](int row, int col) {
        Block block;
        SPRAT_UNROLL_INNER
        for (int i = 0; i < 16; ++i) block[i] = m[row + i / 4].quad(col)[i % 4];
        return block;
    };
    const auto write = [=](int row, int col, const Block& block) {
        SPRAT_UNROLL_INNER
        for (int i = 0; i < 4; ++i)
            result[row + i].set_quad(col, {block(i, 0), block(i, 1), block(i, 2), block(i, 3)});
    };
    // Each block is paired with those up to half the matrix further on, cyclically.
    const int blocks = padded(size) / 4;
    const float per_block = Team::reciprocal(static_cast<float>(blocks));  // Quicker than `/`.
    team.for_each(blocks * (blocks + 1) / 2, [=](int pair) {
        const int distance = static_cast<int>((static_cast<float>(pair) + 0.5F) * per_block);
        const int first = pair - distance * blocks;
        const int second = first + distance - (first + distance < blocks ? 0 : blocks);
        const int row = 4 * (first > second ? first : second);
        const int col = 4 * (first + second) - row;
        const Block lower = read(row, col);
        if constexpr (!KeepsLower) write(row, col, adjoint(read(col, row)));
        if (KeepsLower && row == col) return write(row, row, from_lower(lower));
        write(col, row, adjoint(lower));
    });
}

template <class T, class Team>
SPRAT_INLINE void mirror_lower(const Team& team, Tile<T, Team> m, int size) {
    reflect<true>(team, m, size, m);
}

template <class T, class Team>
SPRAT_INLINE void take_adjoint(const Team& team, Tile<T, Team> m, int size,
                               Tile<T, Team> result = {}) {
    reflect<false>(team, m, size, result.data != nullptr ? result : m);
}

template <class T, class Team>
SPRAT_INLINE void load_hermitian(const Team& team, const Stored<RealOf<T>>& source,
                                 Tile<T, Team> m) {
    load(team, source.lower(), m);
    mirror_lower(team, m, source.rows());
}

/// The largest `rough_magnitude` of some entries, or infinity if one of them is not finite.
template <class Real>
class Largest {
public:
    template <class T>
    SPRAT_INLINE void include(T entry) {
        largest_ = max(largest_, rough_magnitude(entry));
        zero_ = add_real_product(entry, math::literal<T>(0), zero_);
    }
    SPRAT_INLINE Real value() const {
        return select(zero_ == Real(0), largest_, Real(Limits<Real>::infinity));
    }

private:
    Real largest_{0};
    Real zero_{0};
};

template <class At, class T, class Team>
SPRAT_INLINE auto largest_in_column(const At& at, Tile<T, Team> m, int rows) {
    Largest<decltype(at.spread(RealOf<T>()))> largest;
    for_rows(0, padded(rows), [&](int row) { largest.include(at.load(m[row])); });
    return largest.value();
}

template <class T, class Team>
SPRAT_TEAM_STEP RealOf<T> largest_entry(const Team& team, Tile<T, Team> m, int rows, int cols) {
    return team.max(0, cols, [=](const auto& at) { return largest_in_column(at, m, rows); });
}

template <class T, class Team>
SPRAT_TEAM_STEP bool is_finite(const Team& team, Tile<T, Team> m, int rows, int cols) {
    if constexpr (Team::threads > Team::width) {
        RealOf<T> zero = 0;
        for_quads(team, rows, cols, [&](int row, int first) {
            zero += math::sum_in_chains<true>(m[row].quad(first));
        });
        return !team.any_member(zero != 0);
    } else {
        return team.bits(0, cols, [=](const auto& at) {
            auto zero = at.spread(RealOf<T>(0));
            for_rows(0, padded(rows), [&](int row) {
                zero = add_real_product(at.load(m[row]), at.spread(T(0)), zero);
            });
            return !(zero == at.spread(RealOf<T>(0)));
        }) == 0;
    }
}

template <class Real, class Team>
SPRAT_INLINE bool is_finite(const Team& team, Line<Real, Team> v, int size) {
    return team.bits(0, size, [=](const auto& at) {
        return !(abs(at.load(v)) < at.spread(Limits<Real>::infinity));
    }) == 0;
}

template <class At, class T, class Team>
SPRAT_INLINE auto squared_column_norm(const At& at, Tile<T, Team> m, int rows) {
    auto sum = at.spread(RealOf<T>(0));
    for_rows(0, padded(rows),
             [&](int row) { sum = add_real_product(at.load(m[row]), at.load(m[row]), sum); });
    return sum;
}

/// Ends a routine with one result.
template <class T, class Team>
SPRAT_INLINE Status conclude(const Team& team, Tile<T, Team> m, const Stored<RealOf<T>>& target,
                             RowMap places = {}) {
    if (!is_finite(team, m, target.rows(), target.cols())) return Status::overflow;
    team.store(m, target, places);
    return Status::ok;
}

/// `status`, unless B is not finite, which is the first thing to report. Leaves B in `m`.
template <class T, class Team>
SPRAT_INLINE Status with_input(const Team& team, Status status, const Stored<RealOf<T>>& b,
                               Tile<T, Team> m) {
    load(team, b, m);
    return is_finite(team, m, b.rows(), b.cols()) ? status : Status::non_finite;
}

template <class Real, class Team>
SPRAT_TEAM_STEP void blank(const Team& team, const Stored<Real>& output) {
    const Real nan = Limits<Real>::nan;
    team.for_each(output.rows() * output.cols(), [&](int i) {
        const int row = i / output.cols();
        if (output.is_complex) return output.set(row, i % output.cols(), Complex<Real>(nan, nan));
        output.set(row, i % output.cols(), nan);
    });
}

/// Two powers of two that bring a matrix's largest entry near `target`. The first alone brings it
/// as near to one as a single factor can.
template <class Real>
struct Scales {
    Real first;
    Real second;
    bool is_finite;
};

template <class T, class Team>
SPRAT_TEAM_STEP Scales<RealOf<T>> rescale(const Team& team, Tile<T, Team> m, int rows, int cols,
                                          RealOf<T> target) {
    const auto largest = largest_entry(team, m, rows, cols);
    const auto first = normalizer(largest);
    const auto second = largest > 0 ? normalizer(largest * first) * target : 1;
    team.for_lanes(0, cols, [=](const auto& at) {
        change_rows(at, m, 0, padded(rows),
                    [&](int, auto entry) { return entry * at.spread(first) * at.spread(second); });
    });
    return {first, second, largest < Limits<T>::infinity};
}

/// Brings the largest entry of each column near one, and writes the factors that undo that. Returns
/// whether the matrix is finite.
template <class T, class Team>
SPRAT_TEAM_STEP bool normalize_columns(const Team& team, Tile<T, Team> m, int rows, int cols,
                                       Line<RealOf<T>, Team> undo) {
    return team.max(0, padded(cols), [=](const auto& at) {
        const auto largest = largest_in_column(at, m, rows);
        const auto factor = normalizer(largest);
        change_rows(at, m, 0, padded(rows), [&](int, auto entry) { return entry * factor; });
        at.store(undo, inverse_power_of_two(factor));
        return largest;
    }) < Limits<T>::infinity;
}

/// x·a·b for two powers of two, leaving the range only if the result does.
template <class T, class Real>
SPRAT_INLINE T times_both(T x, Real a, Real b) {
    const auto cancel = min(a, b) < Real(1) && max(a, b) > Real(1);
    return x * select(cancel, a * b, a) * select(cancel, Real(1), b);
}

/// The place of each of the first `count` keys in ascending order, and the key at each place. Past
/// `count`, up to `all`, both are the identity. `scratch` is overwritten.
template <class Real, class Team>
SPRAT_TEAM_STEP void sort(const Team& team, Line<Real, Team> keys, int count, int all,
                          Line<Real, Team> scratch, int* place_of, int* order) {
    team.for_lanes(0, count, [=](const auto& at) {
        const auto own = at.load(keys);
        auto place = at.spread(Real(0));
        for (int i = 0; i < count; ++i) {
            const auto other = at.spread(keys[i]);
            const auto precedes = other < own || (other == own && !at.is_before(i + 1));
            place = place + select(precedes, at.spread(Real(1)), at.spread(Real(0)));
        }
        at.store(scratch, place);
    });
    team.for_each(all, [=](int i) {
        place_of[i] = i < count ? static_cast<int>(scratch[i]) : i;
        order[place_of[i]] = i;
    });
}

}  // namespace sprat::detail::teams
