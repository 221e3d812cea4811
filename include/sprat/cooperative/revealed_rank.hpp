// The elimination and the least squares solution of `math/revealed_rank.hpp`, for a team.
#pragma once

#include <sprat/cooperative/held.hpp>
#include <sprat/math/revealed_rank.hpp>

namespace sprat::cooperative {

/// Takes four tiles, the vectors up to 2, both indices and the reals 0, 1 and 3.
template <class T, class Team>
class RevealedRank {
public:
    using Real = RealOf<T>;

    SPRAT_INLINE RevealedRank(const Workspace<T, Team>& work, int rows, int cols)
        : work_(work), rows_(rows), cols_(cols) {}

    /// Returns whether A is finite.
    SPRAT_INLINE bool factor(const Stored<Real>& a) {
        const Team& team = work_.team;
        load(team, a, factors());
        scales_ = rescale(team, factors(), rows_, cols_, Rule::scale);
        if (!scales_.is_finite) return false;
        team.for_lanes(0, cols_, [&](const auto& at) {
            for_rows(0, padded(rows_), [&](int row) {
                at.overwrite(inverses()[row], at.spread(T(0)));
                at.overwrite(peaks(row), rough_magnitude(at.load(factors()[row])));
            });
        });
        team.for_each(rows_ > cols_ ? rows_ : cols_,
                      [&](int i) { row_origins()[i] = col_origins()[i] = i; });
        SPRAT_ROLLED
        for (rank_ = 0; rank_ < rows_ && rank_ < cols_ && find_pivot(rank_); ++rank_)
            eliminate(rank_);
        invert_order(row_origins(), rows_);
        invert_order(col_origins(), cols_);
        return true;
    }

    SPRAT_INLINE int rank() const { return rank_; }
    /// The solution is for A times this.
    SPRAT_INLINE Real scale() const { return scales_.first; }
    /// After `factor`: where B belongs, and where each of its rows does.
    SPRAT_INLINE Tile<T, Team> right_sides() const { return work_.template tile<3>(); }
    SPRAT_INLINE RowMap row_places() const { return {row_origins()}; }
    /// After `solve`, likewise.
    SPRAT_INLINE Tile<T, Team> solution() const { return inverses(); }
    SPRAT_INLINE RowMap solution_places() const { return {col_origins()}; }

    SPRAT_INLINE void solve(int b_cols) const {
        part_factors();
        SPRAT_ROLLED
        for (int k = 0; k < rank_; ++k) divide_by_lower(k, b_cols);
        take_adjoint(work_.team, factors(), cols_);
        SPRAT_ROLLED
        for (int k = 0; k < rank_; ++k) orthogonalise_upper(k, b_cols);
        pad(work_.team, solution(), 0, 0, padded(cols_), padded(b_cols));
        SPRAT_ROLLED
        for (int k = rank_ - 1; k >= 0; --k) {
            const Real weight = take_column(factors(), cols_, k);
            subtract_column(solution(), cols_, 0, b_cols, [&](const auto& at, auto overlap) {
                return (overlap - at.load(coefficients()[k])) * at.spread(weight);
            });
        }
    }

private:
    using Rule = math::RankLimits<T>;

    /// L below the diagonal and U above it, around what is left to eliminate.
    SPRAT_INLINE Tile<T, Team> factors() const { return work_.template tile<0>(); }
    /// Likewise L⁻¹ and U⁻¹.
    SPRAT_INLINE Tile<T, Team> inverses() const { return work_.template tile<1>(); }
    /// The largest that each entry has been, which stands in for |A|.
    SPRAT_INLINE Line<Real, Team> peaks(int row) const {
        return work_.template tile<2>()[row].part(0);
    }
    /// D⁻¹L⁺B, once the peaks are done with.
    SPRAT_INLINE Tile<T, Team> coefficients() const { return work_.template tile<2>(); }
    SPRAT_INLINE Line<T, Team> column() const { return work_.vector(0); }
    SPRAT_INLINE Line<T, Team> pivots() const { return work_.vector(1); }
    SPRAT_INLINE Line<T, Team> shares() const { return work_.vector(2); }
    SPRAT_INLINE int* row_origins() const { return work_.indices(0); }
    SPRAT_INLINE int* col_origins() const { return work_.indices(1); }

    /// Brings to (k, k) the largest entry left that is not rounding error. Returns false if there
    /// is none.
    SPRAT_TEAM_STEP bool find_pivot(int k) const {
        SPRAT_ROLLED
        for (bool is_noise = true; is_noise;) {
            move_largest_to(k);
            const Real size = rough_magnitude(factors()[k][k]);
            if (!(size > 0)) return false;
            const auto reach = reach_in_column(k);
            is_noise = size <= reach[k] * Rule::least_pivot;
            const Real share = is_noise ? Rule::least_pivot : Rule::least_entry;
            work_.team.for_each(rows_, [&](int row) {
                if (row >= k && rough_magnitude(factors()[row][k]) <= reach[row] * share)
                    factors()[row].set(k, T(0));
            });
        }
        drop_noise_in_row(k);
        return true;
    }

    SPRAT_INLINE void move_largest_to(int k) const {
        const Team& team = work_.team;
        const auto sizes = work_.reals(0);
        team.sync();
        const int col = team.argmax(k, cols_, [&](const auto& at) {
            auto largest = at.spread(Real(0));
            for (int row = k; row < rows_; ++row)
                largest = max(largest, rough_magnitude(at.load(factors()[row])));
            return largest;
        });
        team.for_each(rows_, [&](int row) {
            const auto exchange = [&](auto line) {
                const auto old = line[k];
                line.set(k, line[col]);
                line.set(col, old);
            };
            exchange(factors()[row]);
            exchange(inverses()[row]);
            exchange(peaks(row));
            sizes.set(row, rough_magnitude(factors()[row][k]));
        });
        const int row = team.argmax(k, rows_, [&](const auto& at) { return at.load(sizes); });
        team.for_lanes(0, cols_, [&](const auto& at) {
            const auto exchange = [&](auto first, auto second) {
                const auto old = at.load(first);
                at.overwrite(first, at.load(second));
                at.overwrite(second, old);
            };
            exchange(factors()[k], factors()[row]);
            exchange(inverses()[k], inverses()[row]);
            exchange(peaks(k), peaks(row));
        });
        team.once([&] {
            const auto exchange = [&](int* origins, int other) {
                const int old = origins[k];
                origins[k] = origins[other];
                origins[other] = old;
            };
            exchange(row_origins(), row);
            exchange(col_origins(), col);
        });
    }

    /// |x|ᵀ|A||y| for the entries of column k, from the diagonal on.
    SPRAT_INLINE Line<Real, Team> reach_in_column(int k) const {
        const Team& team = work_.team;
        const typename Team::Member member{};
        const auto reach = work_.reals(0);
        const auto y = work_.reals(1);
        const auto ay = work_.reals(3);
        team.for_each(k + 1,
                      [&](int i) { y.set(i, i < k ? rough_magnitude(inverses()[i][k]) : 1); });
        team.for_each(rows_, [&](int row) {
            ay.set(row, member.sum(0, k + 1, [&](const auto& at) {
                return at.load(peaks(row)) * at.load(y);
            }));
        });
        team.for_each(rows_ - k, [&](int i) {
            reach.set(k + i, ay[k + i] + member.sum(0, k, [&](const auto& at) {
                return rough_magnitude(at.load(inverses()[k + i])) * at.load(ay);
            }));
        });
        return reach;
    }

    SPRAT_INLINE void drop_noise_in_row(int k) const {
        const auto xa = work_.reals(1);
        work_.team.for_many_lanes(0, cols_, [&](const auto& at) {
            auto sum = at.load(peaks(k));
            for (int i = 0; i < k; ++i)
                sum = multiply_add(at.spread(rough_magnitude(inverses()[k][i])), at.load(peaks(i)),
                                   sum);
            at.overwrite(xa, sum);
        });
        work_.team.for_many_lanes(k + 1, cols_, [&](const auto& at) {
            auto reach = at.load(xa);
            for (int i = 0; i < k; ++i)
                reach =
                    multiply_add(at.spread(xa[i]), rough_magnitude(at.load(inverses()[i])), reach);
            const auto entry = at.load(factors()[k]);
            at.store(factors()[k],
                     select(rough_magnitude(entry) <= reach * at.spread(Rule::least_entry),
                            at.spread(T(0)), entry));
        });
    }

    SPRAT_TEAM_STEP void eliminate(int k) const {
        const Team& team = work_.team;
        const auto m = factors();
        const auto w = inverses();
        const auto c = column();
        const T inverse = math::reciprocal_of_any(m[k][k]);
        team.put(pivots(), k, m[k][k]);
        team.for_each(rows_, [&](int row) {
            c.set(row, row > k ? m[row][k] : w[row][k]);
            if (row <= k) return;
            m[row].set(k, c[row] * inverse);
            w[row].set(k, -m[row][k]);
        });
        team.for_many_lanes(k + 1, cols_, [&](const auto& at) {
            const auto u = at.load(m[k]) * at.spread(inverse);
            at.store(m[k], u);
            at.store(w[k], -u);
            for (int row = 0; row < k; ++row)
                at.store(w[row], multiply_add(at.spread(c[row]), -u, at.load(w[row])));
            for (int row = k + 1; row < rows_; ++row) {
                const auto entry = multiply_add(at.spread(c[row]), -u, at.load(m[row]));
                at.store(m[row], entry);
                at.store(peaks(row), max(at.load(peaks(row)), rough_magnitude(entry)));
            }
        });
        team.for_many_lanes(0, k, [&](const auto& at) {
            const auto x = at.load(w[k]) * at.spread(inverse);
            for (int row = k + 1; row < rows_; ++row)
                at.store(w[row], multiply_add(at.spread(c[row]), -x, at.load(w[row])));
        });
    }

    SPRAT_TEAM_STEP void invert_order(int* order, int size) const {
        const auto places = work_.reals(0);
        work_.team.for_each(size, [=](int i) { places.set(order[i], static_cast<Real>(i)); });
        work_.team.for_each(size, [=](int i) { order[i] = static_cast<int>(places[i]); });
    }

    /// L takes the place of the inverses, and U stays where it is.
    SPRAT_TEAM_STEP void part_factors() const {
        work_.team.for_lanes(0, padded(cols_), [&](const auto& at) {
            for_rows(0, padded(rows_), [&](int row) {
                const auto entry = at.load(factors()[row]);
                const auto unit = unit_entry<T>(at, row);
                at.store(inverses()[row], select(at.is_before(row), entry, unit));
                at.store(factors()[row], select(at.is_before(row + 1), unit, entry));
            });
        });
    }

    /// Copies it to `column()`. Returns one over its squared length.
    SPRAT_TEAM_STEP Real take_column(Tile<T, Team> m, int rows, int k) const {
        const auto c = column();
        work_.team.for_each(padded(rows), [=](int row) { c.set(row, m[row][k]); });
        return 1 / work_.team.sum(0, rows,
                                  [=](const auto& at) { return squared_magnitude(at.load(c)); });
    }

    /// Subtracts `share(at, overlap)` times `column()` from a range of columns.
    template <class Share>
    SPRAT_INLINE void subtract_column(Tile<T, Team> tile, int rows, int begin, int end,
                                      Share share) const {
        InTile<T, Team> m(tile);
        work_.team.for_many_lanes(begin, end, [&](const auto& at) {
            subtract_share(at, column(), m, 0, rows,
                           [&](auto overlap) { return share(at, overlap); });
        });
    }

    /// Takes column k of L out of the later ones and out of B, and changes row k of U so that LDU
    /// stays as it was.
    SPRAT_TEAM_STEP void divide_by_lower(int k, int b_cols) const {
        const Real weight = take_column(inverses(), rows_, k);
        const T inverse = math::reciprocal_of_any(pivots()[k]);
        subtract_column(inverses(), rows_, k + 1, rank_, [&](const auto& at, auto overlap) {
            const auto share = overlap * at.spread(weight);
            at.store(shares(), share * (at.load(pivots()) * at.spread(inverse)));
            return share;
        });
        subtract_column(right_sides(), rows_, 0, b_cols, [&](const auto& at, auto overlap) {
            const auto share = overlap * at.spread(weight);
            at.store(coefficients()[k], share * at.spread(scales_.second) * at.spread(inverse));
            return share;
        });
        work_.team.for_many_lanes(k + 1, cols_, [&](const auto& at) {
            auto sum = at.load(factors()[k]);
            for (int later = k + 1; later < rank_; ++later)
                sum = multiply_add(at.spread(shares()[later]), at.load(factors()[later]), sum);
            at.store(factors()[k], sum);
        });
    }

    /// Takes column k of Uᴴ out of the later ones, and changes the coefficients to match.
    SPRAT_TEAM_STEP void orthogonalise_upper(int k, int b_cols) const {
        const Real weight = take_column(factors(), cols_, k);
        subtract_column(factors(), cols_, k + 1, rank_, [&](const auto& at, auto overlap) {
            const auto share = overlap * at.spread(weight);
            at.store(shares(), -conjugate(share));
            return share;
        });
        const auto y = coefficients();
        work_.team.for_many_lanes(0, b_cols, [&](const auto& at) {
            const auto own = at.load(y[k]);
            for (int later = k + 1; later < rank_; ++later)
                at.overwrite(y[later],
                             multiply_add(at.spread(shares()[later]), own, at.load(y[later])));
        });
    }

    const Workspace<T, Team>& work_;
    int rows_;
    int cols_;
    int rank_ = 0;
    Scales<Real> scales_{};
};

}  // namespace sprat::cooperative
