// Values by bisection, one in each lane. The leading minors of a tridiagonal T − x change their
// sign once for each eigenvalue below x (Barth, Martin and Wilkinson, "Calculation of the
// eigenvalues of a symmetric tridiagonal matrix by the method of bisection", 1967).
#pragma once

#include <sprat/detail/teams/elementwise.hpp>

namespace sprat::detail::teams {

/// Entries from ε times this up to eight times this can be multiplied eight at a time.
inline constexpr int tridiagonal_scale = 1 << 10;

/// The eigenvalue at `place` in ascending order, which is within `radius` of `middle`. `rows` is a
/// multiple of four, and `less_x(row, x)` is on the diagonal of T − x.
template <class At, class Value, class Real, class Team, class Diagonal>
SPRAT_TEAM_STEP Value bisect(const At& at, Value place, Real middle, Real radius, int rows,
                             Diagonal less_x, Line<Real, Team> squared_couplings) {
    const Value one(1);
    const Value least_balance = place + place - Value(Real(rows - 1));
    Value x(middle);
    SPRAT_ROLLED
    for (int bit = 0; bit <= Limits<Real>::fraction_bits; ++bit) {
        Value minor = one;
        Value sign = one;
        Value carried(0);
        Value balance = least_balance;
        const auto take_quad = [&](int first) {
            SPRAT_UNROLL_INNER
            for (int i = 0; i < 4; ++i) {
                const Value previous = minor;
                minor = multiply_add(less_x((first & ~3) + i, x), previous, -carried);
                carried = at.spread(squared_couplings.quad(first)[i]) * previous;
                const Value own_sign = copy_sign(one, minor);
                balance = multiply_add(own_sign, sign, balance);
                sign = own_sign;
            }
        };
        SPRAT_ROLLED
        for (int first = 0; first + 4 < rows; first += 8) {
            take_quad(first);
            take_quad(first + 4);
            const Value factor = inverse_power_of_two(max(abs(minor), abs(carried)));
            minor = minor * factor;
            carried = carried * factor;
        }
        if (rows % 8 != 0) take_quad(rows - 4);
        radius /= 2;
        x = x + copy_sign(Value(radius), balance);
    }
    return x;
}

/// Replaces the diagonal of a bidiagonal matrix by its singular values. They are eigenvalues of the
/// matrix that has all its entries as couplings, and zero on the diagonal. Returns false, with
/// nothing changed, if an entry is so small that the minors might vanish. `squares` is scratch for
/// twice `size` entries.
template <class Real, class Team>
SPRAT_TEAM_STEP bool bisect_singular_values(const Team& team, Line<Real, Team> squares,
                                            Line<Real, Team> d, Line<Real, Team> e, int size,
                                            Real largest) {
    const auto has_small_entry = [=](const auto& at) {
        const auto least = at.spread(32 * Limits<Real>::epsilon * largest);
        return !(abs(at.load(d)) > least) || (!at.is(size - 1) && !(abs(at.load(e)) > least));
    };
    if (team.bits(0, size, has_small_entry) != 0) return false;
    const Real scale = normalizer(largest) * tridiagonal_scale;
    const int rows = padded(2 * size);
    team.for_each(rows, [=](int i) {
        squares.set(i, i < 2 * size ? squared_magnitude((i % 2 == 0 ? d : e)[i / 2] * scale) : 0);
    });
    team.for_many_lanes(0, size, [=](const auto& at) {
        const auto place = at.spread(Real(rows - 1)) - at.template position<Real>();
        const auto value = bisect(
            at, place, largest * scale, largest * scale, rows, [](int, auto x) { return -x; },
            squares);
        at.store(d, value * at.spread(1 / scale));
    });
    return true;
}

}  // namespace sprat::detail::teams
