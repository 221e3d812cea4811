// A = QTQᴴ for Hermitian A, where T is real and tridiagonal, by Householder's reflections (Golub
// and Van Loan, "Matrix Computations", 2013, section 8.3).
#pragma once

#include <sprat/detail/teams/householder.hpp>
#include <sprat/detail/teams/sturm.hpp>

namespace sprat::detail::teams {

/// Coupling i joins the rows i and i + 1.
template <class Real, class Team>
struct Tridiagonal {
    Line<Real, Team> diagonal;
    Line<Real, Team> couplings;
    int size;
};

template <class T, class Team>
struct ReductionLines {
    LineMemory<T, Team> v, w, product, next_column, columns[2];
};

/// Replaces A in `kept` by Q's reflectors, one in each row.
///
/// Each step updates the matrix for the last reflector and multiplies it by the next column x in
/// the same pass. The next reflector v is a combination of x and a unit vector, so Av follows.
template <class T, class Team>
SPRAT_TEAM_STEP void tridiagonalise(const Team& team, ReductionLines<T, Team>& lines,
                                    Tile<T, Team> kept, Tridiagonal<RealOf<T>, Team> t,
                                    Line<T, Team> taus) {
    using Real = RealOf<T>;
    const auto v = lines.v();
    const auto w = lines.w();
    const auto product = lines.product();
    const auto next_column = lines.next_column();
    const auto column = [&](int k) { return lines.columns[k & 1](); };
    const int size = t.size;
    OwnColumns<T, Team> m(kept);
    m.read(team, size, size);
    team.put(t.diagonal.data[0], real_part(kept[0][0]));
    team.put(t.couplings.data[size - 1], Real(0));
    team.for_own_lanes(0, m.extent(size), [&](const auto& at) {
        const auto zero = at.spread(T(0));
        at.overwrite(v, zero);
        at.overwrite(w, zero);
        at.overwrite(column(0),
                     select(at.is(0) || !at.is_before(size), zero, conjugate(m.get(at, 0))));
    });
    SPRAT_ROLLED
    for (int first = 1; first < size; ++first) {
        const auto x = column(first - 1);
        team.sync();
        team.for_own_lanes(first, size, [&](const auto& at) {
            const auto own_v = -conjugate(at.load(v));
            const auto own_w = -conjugate(at.load(w));
            Sums<decltype(at.spread(T()))> sums;
            change_column(at, m, first, size, [&](int row, auto entry) {
                entry = multiply_add(at.spread(v.in_quad(row)), own_w,
                                     multiply_add(at.spread(w.in_quad(row)), own_v, entry));
                sums.add(row, at.spread(conjugate(x.in_quad(row))), entry);
                return entry;
            });
            at.overwrite(product, conjugate(sums.total()));
            at.overwrite(next_column, conjugate(m.find(at, first)));
        });
        const auto [squared_length, curvature] =
            team.sum_own_pairs(first, size, [&](const auto& at) {
                return Complex(squared_magnitude(at.load(x)),
                               math::real_product(at.load(x), at.load(product)));
            });
        const T lead = x[first];
        const T lead_product = product[first];
        const Real corner = real_part(next_column[first]);
        // A ← A − vwᴴ − wvᴴ, where w = τAv − |τ|²(vᴴAv)v/2.
        const Reflector<T> h(team, lead, squared_length);
        const T of_product = h.tau * h.scale;
        const Real of_v =
            squared_magnitude(of_product) * Real(-0.5) *
            multiply_add(h.beta, multiply_add(h.beta, corner, -2 * real_part(lead_product)),
                         curvature);
        const T lead_w = multiply_add(of_product, lead_product - T(h.beta * corner), T(of_v));
        team.for_own_lanes(0, m.extent(size), [&, beta = h.beta](const auto& at) {
            const auto zero = at.spread(T(0));
            const auto is_done = at.is_before(first + 1) || !at.is_before(size);
            const auto next = at.load(next_column);
            const auto own_v =
                select(is_done, unit_entry<T>(at, first), at.load(x) * at.spread(h.scale));
            const auto own_w = multiply_add(at.spread(of_product),
                                            multiply_add(at.spread(-beta), next, at.load(product)),
                                            own_v * at.spread(of_v));
            at.overwrite(v, own_v);
            at.overwrite(kept[first - 1], own_v);
            at.overwrite(w, select(is_done, zero, own_w));
            at.overwrite(column(first),
                         select(is_done, zero,
                                multiply_add(at.spread(-conjugate(lead_w)), own_v, next - own_w)));
        });
        team.put(t.diagonal.data[first], multiply_add(Real(-2), real_part(lead_w), corner));
        team.put(t.couplings.data[first - 1], h.beta);
        team.put(taus, first - 1, h.tau);
    }
    team.sync();
}

}  // namespace sprat::detail::teams
