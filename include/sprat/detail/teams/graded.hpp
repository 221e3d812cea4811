// A = VΛVᴴ for a covariance in mixed units, whose small values Householder's reflections would lose
// in the rounding of the large ones. Rotating the rows of its Cholesky factor until they are
// orthogonal keeps them (Veselić and Hari, "A note on a one-sided Jacobi algorithm", 1989).
#pragma once

#include <sprat/detail/teams/cholesky.hpp>
#include <sprat/detail/teams/sweeps.hpp>
#include <sprat/math/one_sided_jacobi.hpp>

namespace sprat::detail::teams {

template <class T, class Team>
union GradedLines {
    /// Minus the diagonal, and scratch for sorting.
    RealMemory<T, Team> keys[2];
    CholeskyLines<T, Team> factoring;
};

/// Whether no entry of the diagonal is negative, and the positive ones differ enough to suggest
/// mixed units.
template <class T, class Team>
SPRAT_TEAM_STEP bool is_graded(const Team& team, GradedLines<T, Team>& lines,
                               const Stored<RealOf<T>>& a) {
    using Real = RealOf<T>;
    const auto keys = lines.keys[0]();
    team.for_each(a.rows(), [&](int i) { keys.set(i, -real_part(a.template get<T>(i, i))); });
    const auto any_between = [&](Real low, Real high) {
        return team.bits(0, a.rows(), [=](const auto& at) {
            return -at.load(keys) > at.spread(low) && -at.load(keys) < at.spread(high);
        }) != 0;
    };
    const Real largest = team.max(0, a.rows(), [=](const auto& at) { return abs(at.load(keys)); });
    return any_between(0, largest / Real(math::min_graded_span)) &&
           !any_between(-Limits<T>::infinity, 0);
}

/// Whether a square matrix is Hermitian, up to rounding in its own units.
template <class T, class Team>
SPRAT_TEAM_STEP bool is_nearly_hermitian(const Team& team, const Stored<RealOf<T>>& a) {
    bool differs = false;
    team.for_each(a.rows(), [&](int row) {
        const auto entry = [&](int i, int j) { return a.template get<T>(i, j); };
        for (int col = 0; col <= row && !differs; ++col) {
            differs = !math::are_mirrored(entry(row, col), entry(col, row),
                                          real_part(entry(row, row)), real_part(entry(col, col)));
        }
    });
    return !team.any_member(differs);
}

/// Rotates the rows p and q until they are orthogonal, and returns whether it had to.
/// `squares` has the squared length of each row.
template <class T, class Team>
SPRAT_INLINE bool orthogonalise(const typename Team::Member& member, Tile<T, Team> u, int size,
                                int p, int q, Line<RealOf<T>, Team> squares) {
    using Real = RealOf<T>;
    const auto sum = [&](auto term) {
        return member.sum(0, size,
                          [=](const auto& at) { return term(at.load(u[p]), at.load(u[q])); });
    };
    T coupling(sum([](auto x, auto y) { return math::real_product(x, y); }));
    if constexpr (is_complex<T>)
        coupling.imag = sum([](auto x, auto y) { return (x * conjugate(y)).imag; });
    const Real first = squares[p];
    const Real second = squares[q];
    if (!(rough_magnitude(coupling) > 4 * Limits<T>::epsilon * sqrt(first) * sqrt(second)))
        return false;
    const Real scale = normalizer(max(first, second)) * (Limits<T>::square_safe / 4);
    const math::Rotation<T> rotation(first * scale, coupling * scale, second * scale);
    member.for_lanes(0, size, [=](const auto& at) {
        const auto x = at.load(u[p]);
        const auto y = at.load(u[q]);
        at.store(u[p], multiply_add(at.spread(-rotation.sine), y, at.spread(rotation.cosine) * x));
        at.store(u[q], multiply_add(at.spread(conjugate(rotation.sine)), x,
                                    at.spread(rotation.cosine) * y));
    });
    squares.set(p, sum([](auto x, auto) { return squared_magnitude(x); }));
    squares.set(q, sum([](auto, auto y) { return squared_magnitude(y); }));
    return true;
}

/// Takes every pair of rows, in rounds in which no row has two partners. Returns whether any
/// turned.
template <class T, class Team>
SPRAT_INLINE bool sweep_pairs(const Team& team, Tile<T, Team> u, int size,
                              Line<RealOf<T>, Team> squares) {
    // One row stands still, and the others circle. If the size is odd, that one does not exist.
    const int circle = (size - 1) | 1;
    bool has_turned = false;
    SPRAT_ROLLED
    for (int round = 0; round < circle; ++round) {
        team.for_each((circle + 1) / 2, [&](int i) {
            const int p = round + i - (round + i < circle ? 0 : circle);
            const int q = i == 0 ? circle : round - i + (round < i ? circle : 0);
            if (q < size) has_turned |= orthogonalise<T, Team>({}, u, size, p, q, squares);
        });
    }
    return team.any_member(has_turned);
}

/// Entry (i, j) of the tile becomes entry (order[i], order[j]) of a Hermitian matrix.
template <class T, class Team>
SPRAT_TEAM_STEP void load_in_order(const Team& team, const Stored<RealOf<T>>& a, const int* order,
                                   Tile<T, Team> m) {
    const int size = a.rows();
    team.for_each(size, [&](int col) {
        for (int row = 0; row < size; ++row) {
            const int i = order[row];
            const int j = order[col];
            const T entry = i < j ? conjugate(a.template get<T>(j, i)) : a.template get<T>(i, j);
            m[row].set(col, i == j ? T(real_part(entry)) : entry);
        }
    });
    pad_to_quads(team, m, size, size);
}

/// Entry j moves to place order[j].
template <class T, class Team>
SPRAT_INLINE void scatter(Line<T, Team> line, const int* order, int size) {
    std::uint64_t moved = 0;
    for (int start = 0; start < size; ++start) {
        T carried = line[start];
        for (int j = order[start]; (moved >> j & 1) == 0; j = order[j]) {
            moved |= std::uint64_t{1} << j;
            const T next = line[j];
            line.set(j, carried);
            carried = next;
        }
    }
}

/// Follows `is_graded`. Leaves Vᴴ in `u` and returns true, unless A is not semidefinite, or not
/// regular if that is needed, or its pivots are so even that reflections, which are several times
/// quicker, will do.
template <class T, class Team>
SPRAT_TEAM_STEP bool decompose_graded(const Team& team, GradedLines<T, Team>& lines,
                                      Spectrum<T, Team>& spectrum, Tile<T, Team> u,
                                      const Stored<RealOf<T>>& a, bool needs_regular) {
    using Real = RealOf<T>;
    // It gives a variable without variance a row of its own to rotate, and is then taken away.
    constexpr Real shift = Limits<T>::tiny * 0x1p26;
    const int size = a.rows();
    const auto values = spectrum.values();
    const int* const order = spectrum.order;
    // With the largest variance first, the rows are nearly orthogonal from the start.
    sort(team, lines.keys[0](), size, size, lines.keys[1](), spectrum.place_of, spectrum.order);
    Scales<Real> scales{};
    const auto fill = [&] {
        load_in_order(team, a, order, u);
        scales = rescale(team, u, size, size, Limits<T>::square_safe);
        if (!needs_regular) team.for_each(size, [=](int i) { u[i].set(i, u[i][i] + T(shift)); });
    };
    if (needs_regular) {
        fill();
        if (!Cholesky<T, Team, Demand::regular>(lines.factoring, u, size).factor().is_definite)
            return false;
    } else {
        const Real max_lift = math::SemidefiniteLimits<T>::invisible_lift(size);
        if (factor_semidefinite(lines.factoring, u, size, max_lift, fill) > max_lift) return false;
    }
    bool has_small_pivot = false;
    team.for_each(size, [&](int row) {
        has_small_pivot |=
            squared_magnitude(u[row][row]) * math::max_even_span < squared_magnitude(u[0][0]);
    });
    if (!team.any_member(has_small_pivot)) return false;
    team.for_each(size, [=](int row) {
        Real square = 0;
        for (int col = row; col < size; ++col)
            square = add_real_product(u[row][col], u[row][col], square);
        values.set(row, square);
        scatter(u[row], order, size);
    });
    SPRAT_ROLLED
    for (int sweep = 1; sweep_pairs(team, u, size, values); ++sweep) {
        if (sweep == math::max_jacobi_sweeps) return false;
    }
    sort(team, values, size, padded(size), lines.keys[0](), spectrum.place_of, spectrum.order);
    finish_vectors(team, u, size, size, [](int, T sign) { return sign; });
    return team.max(0, padded(size), [=](const auto& at) {
        const auto is_own = at.is_before(size) && at.load(values) > at.spread(2 * shift);
        at.store(values, select(is_own, at.load(values), at.spread(Real(0))) *
                             at.spread(1 / scales.second) * at.spread(1 / scales.first));
        return at.load(values);
    }) < Limits<T>::infinity;
}

}  // namespace sprat::detail::teams
