// T = VΛVᵀ the careful way, by sweeps T − σ = QR, T ← RQ + σ (Wilkinson, "Global convergence of
// tridiagonal QR algorithm with origin shifts", 1968).
#pragma once

#include <sprat/detail/teams/sweeps.hpp>
#include <sprat/detail/teams/tridiagonal.hpp>

namespace sprat::detail::teams {

/// The serial part of a sweep. The entry that rotation k meets on the diagonal is
/// minors[k]/√squares[k]; kept apart, both follow from recurrences with no root or division.
template <class Real, class Team>
SPRAT_INLINE void find_pivots(Line<Real, Team> d, Line<Real, Team> e, Run run, Real shift,
                              Line<Real, Team> minors, Line<Real, Team> squares) {
    int first = run.first & ~3;
    Quad<Real> diagonal = d.quad(first);
    Quad<Real> coupling = e.quad(first);
    // Rows before the run become those of an identity, which leave the recurrences at one.
    SPRAT_UNROLL_INNER
    for (int i = 0; i < 4; ++i) {
        diagonal[i] = first + i < run.first ? 1 : diagonal[i] - shift;
        coupling[i] = first + i < run.first ? 0 : coupling[i] * coupling[i];
    }
    Real minor = 1;
    Real carried = 0;
    Real square = 1;
    SPRAT_ROLLED
    for (; first <= run.last; first += 4) {
        const Quad<Real> next_diagonal = d.quad(first + 4);
        const Quad<Real> next_coupling = e.quad(first + 4);
        SPRAT_UNROLL_INNER
        for (int i = 0; i < 4; ++i) {
            const Real previous = minor;
            minor = multiply_add(previous, diagonal[i], -carried);
            carried = coupling[i] * previous;
            minors.set_in_quad(first + i, minor);
            squares.set_in_quad(first + i, square);
            square = multiply_add(coupling[i], square, minor * minor);
            diagonal[i] = next_diagonal[i] - shift;
            coupling[i] = next_coupling[i] * next_coupling[i];
        }
        const Real factor = math::inverse_root_power_of_two(square);
        minor *= factor;
        carried *= factor;
        square *= factor * factor;
    }
}

template <class T, class Team>
struct SweepLines {
    RealMemory<T, Team> pivots, lengths, cosines, sines, old_diagonal;
};

/// Leaves the values on the diagonal, and rotates the rows of `vectors` if `wants_vectors`. Returns
/// whether it converged.
template <class T, class Team>
SPRAT_TEAM_STEP bool diagonalise(const Team& team, SweepLines<T, Team>& lines,
                                 Tile<T, Team> vectors, Tridiagonal<RealOf<T>, Team> t,
                                 RealOf<T> negligible, bool wants_vectors) {
    using Real = RealOf<T>;
    using Rows = OwnColumns<T, Team>;
    const auto d = t.diagonal;
    const auto e = t.couplings;
    const auto pivots = lines.pivots();
    const auto lengths = lines.lengths();
    const auto cosines = lines.cosines();
    const auto sines = lines.sines();
    const auto old_d = lines.old_diagonal();
    Rows m(vectors);
    m.read(team, t.size, t.size);
    std::uint64_t coupled = team.bits(
        0, t.size, [=](const auto& at) { return abs(at.load(e)) > at.spread(negligible); });
    SPRAT_ROLLED
    for (int sweep = 0; coupled != 0; ++sweep) {
        if (sweep == max_sweeps_per_row * t.size) return false;
        const Run run(coupled);
        const Real shift = wilkinson_shift(team, d[run.last - 1], e[run.last - 1], d[run.last]);
        team.once([=] { find_pivots(d, e, run, shift, pivots, lengths); });
        team.for_own_lanes(run.begin<Rows>(), run.end<Rows>(), [=](const auto& at) {
            const auto one = at.spread(Real(1));
            const auto turns = !at.is_before(run.first) && at.is_before(run.last);
            const auto pivot = at.load(pivots) * inverse_sqrt(select(turns || at.is(run.last),
                                                                     at.load(lengths), one));
            const auto coupling = at.load(e);
            const auto square = select(turns, multiply_add(pivot, pivot, coupling * coupling), one);
            const auto inverse_length = inverse_sqrt(square);
            at.overwrite(cosines, select(turns, pivot * inverse_length, one));
            at.overwrite(sines, select(turns, coupling * inverse_length, at.spread(Real(0))));
            at.overwrite(pivots, pivot);
            at.overwrite(lengths, select(turns, square * inverse_length, pivot));
            at.overwrite(old_d, at.load(d));
        });
        coupled = run.others(coupled) | team.bits(run.first, run.last + 1, [=](const auto& at) {
            const auto before =
                select(at.is(run.first), at.spread(Real(1)), at.load(cosines.from(-1)));
            const auto rest =
                multiply_add(-at.load(cosines), at.load(pivots.from(1)), at.load(old_d.from(1)));
            const auto is_last = at.is(run.last);
            at.store(
                d, multiply_add(before, at.load(pivots), select(is_last, at.spread(shift), rest)));
            const auto coupling =
                select(is_last, at.spread(Real(0)), at.load(sines) * at.load(lengths.from(1)));
            at.store(e, coupling);
            return abs(coupling) > at.spread(negligible);
        });
        if (!wants_vectors) continue;
        team.for_own_lanes(
            0, t.size, [&](const auto& at) { m.rotate(at, run.first, run.last, cosines, sines); });
    }
    m.write(team, t.size);
    return true;
}

}  // namespace sprat::detail::teams
