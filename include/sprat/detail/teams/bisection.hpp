// T = VΛVᵀ the quick way, one pair in each lane: bisection for the value, and a twisted
// factorisation for the vector (Parlett and Dhillon, "Fernando's solution to Wilkinson's problem",
// 1997). It needs values that stand apart, and checks its work.
#pragma once

#include <sprat/detail/teams/tridiagonal.hpp>

namespace sprat::detail::teams {

/// For a matrix whose largest entry is near `tridiagonal_scale`.
template <class T, class Team>
class Bisection {
public:
    using Real = RealOf<T>;

    struct Lines {
        RealMemory<T, Team> values, squared_couplings, residuals, squared_lengths;
        LineMemory<T, Team> columns[2];
    };

    SPRAT_INLINE Bisection(Lines& lines, Tridiagonal<Real, Team> t) : lines_(lines), t_(t) {}

    /// Returns whether each value is far nearer to a true one than to its neighbours.
    SPRAT_INLINE bool find_pairs(OwnColumns<T, Team>& vectors) {
        const int size = t_.size;
        const Real bound = prepare();
        vectors.read(team_, 0, 0);
        team_.for_many_lanes(0, size, [&](const auto& at) {
            const auto less_x = [&](int row, auto x) {
                return at.spread(t_.diagonal.in_quad(row)) - x;
            };
            twist(at,
                  bisect(at, at.template position<Real>(), Real(0), bound, padded(size), less_x,
                         squared_couplings()),
                  vectors);
        });
        const Real unit = bound * Limits<T>::epsilon;
        const auto squared_residual = [&](const auto& at) {
            return squared_magnitude(at.load(residuals()));
        };
        const auto is_apart = [&](const auto& at) {
            const auto doubt =
                at.load(residuals()) + at.load(residuals().from(1)) + at.spread(2 * unit);
            return at.load(values().from(1)) - at.load(values()) > doubt + doubt;
        };
        residual_ = sqrt(team_.sum(0, size, squared_residual) + unit * unit * Real(size) / 2);
        return residual_ < unit * Real(size) &&
               team_.bits(0, size - 1, [&](const auto& at) { return !is_apart(at); }) == 0;
    }

    /// By Gram and Schmidt, which leaves the residuals as small as they were. Returns false if a
    /// vector lost much of its length. `ends` is scratch.
    SPRAT_INLINE bool orthogonalise(OwnColumns<T, Team>& vectors, int* ends) const {
        const int size = t_.size;
        const auto squares = squared_lengths();
        const auto least = residuals();
        team_.for_lanes(0, size, [&](const auto& at) {
            at.overwrite(least, at.load(squares) * at.spread(Real(0.75)));
        });
        // The overlaps between vectors whose values are further apart have a norm under 3nε.
        const Real window =
            residual_ * team_.reciprocal(Real(1.5) * Real(size) * Limits<T>::epsilon);
        int reached = 0;
        team_.for_each(size, [&](int k) {
            if (reached <= k) reached = k + 1;
            while (reached < size && values()[reached] - values()[k] <= window) ++reached;
            ends[k] = reached;
        });
        int turn = 0;
        SPRAT_ROLLED
        for (int k = 0; k + 1 < size; ++k) {
            const int end = ends[k];
            if (end == k + 1) continue;
            const auto column = lines_.columns[turn ^= 1]();
            vectors.copy_column(team_, k, vectors.extent(size), column);
            if constexpr (Team::threads == 1)
                team_.for_lanes(0, size, [&](const auto& at) {
                    at.overwrite(column, without_tiny_parts(at.load(column)));
                });
            const Real inverse = team_.reciprocal(squares[k]);
            team_.for_own_lanes(k + 1, end, [&](const auto& at) {
                subtract_share(at, column, vectors, 0, size, [&](auto overlap) {
                    const auto share = without_tiny_parts(overlap * at.spread(inverse));
                    at.store(squares, at.load(squares) - math::real_product(share, overlap));
                    return share;
                });
            });
        }
        return team_.bits(0, size, [&](const auto& at) {
            return !(at.load(squares) > at.load(least));
        }) == 0;
    }

    /// In ascending order.
    SPRAT_INLINE Line<Real, Team> values() const { return lines_.values(); }

private:
    SPRAT_INLINE Line<Real, Team> squared_couplings() const { return lines_.squared_couplings(); }
    SPRAT_INLINE Line<Real, Team> residuals() const { return lines_.residuals(); }
    SPRAT_INLINE Line<Real, Team> squared_lengths() const { return lines_.squared_lengths(); }

    /// Rounds away what is far below ε. Its products would be subnormal, which is slow on a CPU.
    template <class Value>
    SPRAT_INLINE static Value without_tiny_parts(Value x) {
        const auto offset = math::literal<Value>(0x1p-6);
        return Team::threads == 1 ? x + offset - offset : x;
    }

    /// Pads the matrix with values above all of its own. Returns a bound on those.
    SPRAT_INLINE Real prepare() const {
        team_.for_lanes(0, OwnColumns<T, Team>::extent(t_.size), [&](const auto& at) {
            const auto is_own = at.is_before(t_.size);
            const auto coupling = select(is_own, at.load(t_.couplings), at.spread(Real(0)));
            at.overwrite(t_.diagonal, select(is_own, at.load(t_.diagonal),
                                             at.spread(Real(8 * tridiagonal_scale))));
            at.overwrite(t_.couplings, coupling);
            at.overwrite(squared_couplings(), coupling * coupling);
        });
        return team_.max(0, t_.size, [&](const auto& at) {
            return abs(at.load(t_.diagonal)) + abs(at.load(t_.couplings)) +
                   select(at.is(0), at.spread(Real(0)), abs(at.load(t_.couplings.from(-1))));
        });
    }

    /// Eliminates in T − x from both ends, up to the row where that leaves the least.
    template <class At, class Value>
    SPRAT_INLINE void twist(const At& at, Value x, OwnColumns<T, Team>& m) const {
        using Entry = decltype(at.spread(T()));
        constexpr Real least_pivot = tridiagonal_scale * Limits<T>::epsilon * Limits<T>::epsilon;
        const Value zero(0);
        const auto coupling = [&](int row) { return at.spread(t_.couplings.in_quad(row)); };
        const auto square = [&](int row) { return at.spread(squared_couplings().in_quad(row)); };
        const auto pivot = [&](int row, Value taken) {
            const Value left = at.spread(t_.diagonal.in_quad(row)) - x - taken;
            return copy_sign(max(abs(left), Value(least_pivot)), left);
        };
        const auto stored = [&](int row) { return real_part(m.get(at, row)); };

        Value taken = zero;
        m.template for_rows<Order::down>(t_.size, [&](int row) {
            m.set(at, row, Entry(pivot(row, taken)));
            taken = square(row) * Team::reciprocal(stored(row));
        });
        Value inverse = zero;
        Value remainder(Limits<T>::infinity);
        Value meeting = zero;
        m.template for_rows<Order::up>(t_.size, [&](int row) {
            taken = square(row) * inverse;
            const auto is_less = abs(stored(row) - taken) < abs(remainder);
            remainder = select(is_less, stored(row) - taken, remainder);
            meeting = select(is_less, Value(Real(row)), meeting);
            inverse = Team::reciprocal(pivot(row, taken));
        });
        // The vector is one at the meeting row. Its entries above come on the way up.
        Value entry = inverse = zero;
        m.template for_rows<Order::up>(t_.size, [&](int row) {
            const auto is_below = Value(Real(row)) > meeting;
            inverse =
                Team::reciprocal(select(is_below, pivot(row, square(row) * inverse), stored(row)));
            entry = select(Value(Real(row)) == meeting, Value(1), -coupling(row) * entry * inverse);
            m.set(at, row, Entry(select(is_below, inverse, entry)));
        });
        Value squared_length = taken = zero;
        m.template for_rows<Order::down>(t_.size, [&](int row) {
            entry = select(Value(Real(row)) > meeting, stored(row) * taken, stored(row));
            taken = -coupling(row) * entry;
            entry = without_tiny_parts(entry);
            squared_length = multiply_add(entry, entry, squared_length);
            m.set(at, row, Entry(entry));
        });
        at.overwrite(values(), multiply_add(remainder, Team::reciprocal(squared_length), x));
        at.overwrite(residuals(), abs(remainder) * inverse_sqrt(squared_length));
        at.overwrite(squared_lengths(), squared_length);
    }

    Team team_{};
    Lines& lines_;
    Tridiagonal<Real, Team> t_;
    /// The residual of all pairs together, with an allowance for rounding.
    Real residual_ = 0;
};

}  // namespace sprat::detail::teams
