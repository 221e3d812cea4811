// Reflectors H = I − τvvᴴ, where v is zero before its `first` entry, which is one.
#pragma once

#include <sprat/cooperative/product.hpp>

namespace sprat::cooperative {

/// Hᴴx = β·e, for a real β.
template <class T>
struct Reflector {
    T tau;
    RealOf<T> beta;
};

/// Takes x to be the conjugate of `line` from `first` to `size`. Writes v to all of `v`, and keeps it
/// in the same part of `line`, with τ in place of its one.
template <class T, class Team>
SPRAT_INLINE Reflector<T> make_reflector(const Team& team, Line<T, Team> line, int first, int size,
                                         Line<T, Team> v) {
    using Real = RealOf<T>;
    const Real squared_length =
        team.sum(first, size, [=](const auto& at) { return squared_magnitude(at.load(line)); });
    const T alpha = conjugate(line[first]);
    Reflector<T> h{T(0), real_part(alpha)};
    T scale(0);
    if (squared_length > Limits<T>::tiny / Limits<T>::epsilon) {
        h.beta = -copy_sign(sqrt(squared_length), real_part(alpha));
        h.tau = (T(h.beta) - alpha) * reciprocal(h.beta);
        scale = reciprocal(alpha - T(h.beta));
    }
    team.for_lanes(0, padded(size), [=](const auto& at) {
        const auto old = at.load(line);
        const auto tail = conjugate(old) * at.spread(scale);
        at.store(v, select(at.is_before(first + 1), unit_entry<T>(at, first), tail));
        at.store(line, select(at.is_before(first), old, select(at.is(first), at.spread(h.tau), tail)));
    });
    return h;
}

/// Subtracts `column`·`own` from a lane's rows.
template <class At, class T, class Team, class Value>
SPRAT_INLINE void subtract_outer(const At& at, Tile<T, Team> m, int begin, int end,
                                 Line<T, Team> column, Value own) {
    change_rows(at, m, begin & ~3, end, [&](int row, Value entry) {
        return multiply_add(at.spread(column.quad(row & ~3)[row & 3]), -own, entry);
    });
}

/// M ← (I − τvvᴴ)M, in the columns from `first_col` to `cols`.
template <class T, class Team>
SPRAT_INLINE void reflect_columns(const Team& team, Tile<T, Team> m, Line<T, Team> v, T tau,
                                  int first, int rows, int first_col, int cols) {
    team.for_many_lanes(first_col, cols, [=](const auto& at) {
        subtract_outer(at, m, first, rows, v, combine_rows(at, v, m, first, rows) * at.spread(tau));
    });
}

/// The first `wanted` rows of (H₀H₁…)ᴴ, of order `size`. Reflector k is kept in row k of `kept`, and
/// starts at entry k + `shift`. `result` may be `kept`.
template <class T, class Team>
SPRAT_TEAM_STEP void multiply_reflectors(const Team& team, Tile<T, Team> kept, int count, int shift,
                                         int size, int wanted, Line<T, Team> v,
                                         Tile<T, Team> result) {
    const int end = padded(size);
    // Rows that share a quad with a reflector's first are multiplied by zero, so must be finite.
    if (result.data != kept.data) pad(team, result, 0, 0, end, end);
    SPRAT_ROLLED
    for (int first = size - 1; first >= 0; --first) {
        const int k = first - shift;
        const bool has_reflector = k >= 0 && k < count;
        const T tau = has_reflector ? kept[k][first] : T(0);
        team.for_lanes(0, end, [=](const auto& at) {
            const auto unit = unit_entry<T>(at, first);
            if (has_reflector) at.store(v, select(at.is_before(first + 1), unit, at.load(kept[k])));
            at.store(result[first], select(at.is_before(wanted), unit, at.spread(T(0))));
        });
        if (has_reflector) reflect_columns(team, result, v, tau, first, size, first, wanted);
    }
    take_adjoint(team, result, size);
}

}  // namespace sprat::cooperative
