// The elimination and the least squares solution of `math/revealed_rank.hpp`, for a team.
#pragma once

#include <sprat/detail/teams/own_columns.hpp>
#include <sprat/math/revealed_rank.hpp>

namespace sprat::detail::teams {

template <class T, class Team>
class RevealedRank {
public:
    using Real = RealOf<T>;

    struct Lines {
        Indices<Team> row_origins, col_origins;
        LineMemory<T, Team> column, pivots, shares;
        RealMemory<T, Team> sizes, y, ay;
    };
    struct Tiles {
        /// L below the diagonal and U above it, around what is left to eliminate.
        Tile<T, Team> factors;
        /// L⁻¹ and U⁻¹, in the same places.
        Tile<T, Team> inverses;
        /// The largest that each entry has been, which stands in for |A|; later D⁻¹L⁺B.
        Tile<T, Team> peaks;
        Tile<T, Team> right_sides;
    };

    SPRAT_INLINE RevealedRank(Lines& lines, Tiles tiles, int rows, int cols)
        : lines_(lines), tiles_(tiles), rows_(rows), cols_(cols) {}

    /// Returns whether A is finite.
    SPRAT_INLINE bool factor(const Stored<Real>& a) {
        load(team_, a, tiles_.factors);
        scales_ = rescale(team_, tiles_.factors, rows_, cols_, Rule::scale);
        if (!scales_.is_finite) return false;
        team_.for_lanes(0, cols_, [&](const auto& at) {
            for_rows(0, padded(rows_), [&](int row) {
                at.overwrite(tiles_.inverses[row], at.spread(T(0)));
                at.overwrite(peaks(row), rough_magnitude(at.load(tiles_.factors[row])));
            });
        });
        team_.for_each(rows_ > cols_ ? rows_ : cols_,
                       [&](int i) { lines_.row_origins[i] = lines_.col_origins[i] = i; });
        SPRAT_ROLLED
        for (rank_ = 0; rank_ < rows_ && rank_ < cols_ && find_pivot(rank_); ++rank_)
            eliminate(rank_);
        invert_order(lines_.row_origins, rows_);
        invert_order(lines_.col_origins, cols_);
        return true;
    }

    SPRAT_INLINE int rank() const { return rank_; }
    /// The solution is for A times this.
    SPRAT_INLINE Real scale() const { return scales_.first; }
    /// After `factor`: where B belongs, and where each of its rows does.
    SPRAT_INLINE Tile<T, Team> right_sides() const { return tiles_.right_sides; }
    SPRAT_INLINE RowMap row_places() const { return {lines_.row_origins}; }
    /// After `solve`: X, and where each of its rows is.
    SPRAT_INLINE Tile<T, Team> solution() const { return tiles_.inverses; }
    SPRAT_INLINE RowMap solution_places() const { return {lines_.col_origins}; }

    SPRAT_INLINE void solve(int b_cols) const {
        part_factors();
        SPRAT_ROLLED
        for (int k = 0; k < rank_; ++k) divide_by_lower(k, b_cols);
        take_adjoint(team_, tiles_.factors, cols_);
        SPRAT_ROLLED
        for (int k = 0; k < rank_; ++k) orthogonalise_upper(k, b_cols);
        pad(team_, solution(), 0, 0, padded(cols_), padded(b_cols));
        SPRAT_ROLLED
        for (int k = rank_ - 1; k >= 0; --k) {
            const Real weight = take_column(tiles_.factors, cols_, k);
            subtract_column(solution(), cols_, 0, b_cols, [&](const auto& at, auto overlap) {
                return (overlap - at.load(coefficients()[k])) * at.spread(weight);
            });
        }
    }

private:
    using Rule = math::RankLimits<T>;

    SPRAT_INLINE Line<Real, Team> peaks(int row) const { return tiles_.peaks[row].part(0); }
    SPRAT_INLINE Tile<T, Team> coefficients() const { return tiles_.peaks; }

    /// Brings to (k, k) the largest entry left that is not rounding error. Returns false if there
    /// is none.
    SPRAT_TEAM_STEP bool find_pivot(int k) const {
        SPRAT_ROLLED
        for (bool is_noise = true; is_noise;) {
            move_largest_to(k);
            const Real size = rough_magnitude(tiles_.factors[k][k]);
            if (!(size > 0)) return false;
            const auto reach = reach_in_column(k);
            is_noise = size <= reach[k] * Rule::least_pivot;
            const Real share = is_noise ? Rule::least_pivot : Rule::least_entry;
            team_.for_each(rows_, [&](int row) {
                if (row >= k && rough_magnitude(tiles_.factors[row][k]) <= reach[row] * share)
                    tiles_.factors[row].set(k, T(0));
            });
        }
        drop_noise_in_row(k);
        return true;
    }

    SPRAT_INLINE void move_largest_to(int k) const {
        const auto sizes = lines_.sizes();
        team_.sync();
        const int col = team_.argmax(k, cols_, [&](const auto& at) {
            auto largest = at.spread(Real(0));
            for (int row = k; row < rows_; ++row)
                largest = max(largest, rough_magnitude(at.load(tiles_.factors[row])));
            return largest;
        });
        team_.for_each(rows_, [&](int row) {
            const auto exchange = [&](auto line) {
                const auto old = line[k];
                line.set(k, line[col]);
                line.set(col, old);
            };
            exchange(tiles_.factors[row]);
            exchange(tiles_.inverses[row]);
            exchange(peaks(row));
            sizes.set(row, rough_magnitude(tiles_.factors[row][k]));
        });
        const int row = team_.argmax(k, rows_, [&](const auto& at) { return at.load(sizes); });
        team_.for_lanes(0, cols_, [&](const auto& at) {
            const auto exchange = [&](auto first, auto second) {
                const auto old = at.load(first);
                at.overwrite(first, at.load(second));
                at.overwrite(second, old);
            };
            exchange(tiles_.factors[k], tiles_.factors[row]);
            exchange(tiles_.inverses[k], tiles_.inverses[row]);
            exchange(peaks(k), peaks(row));
        });
        team_.once([&] {
            const auto exchange = [&](int* origins, int other) {
                const int old = origins[k];
                origins[k] = origins[other];
                origins[other] = old;
            };
            exchange(lines_.row_origins, row);
            exchange(lines_.col_origins, col);
        });
    }

    /// |x|ᵀ|A||y| for the entries of column k, from the diagonal on.
    SPRAT_INLINE Line<Real, Team> reach_in_column(int k) const {
        const typename Team::Member member{};
        const auto reach = lines_.sizes();
        const auto y = lines_.y();
        const auto ay = lines_.ay();
        team_.for_each(
            k + 1, [&](int i) { y.set(i, i < k ? rough_magnitude(tiles_.inverses[i][k]) : 1); });
        team_.for_each(rows_, [&](int row) {
            ay.set(row, member.sum(0, k + 1, [&](const auto& at) {
                return at.load(peaks(row)) * at.load(y);
            }));
        });
        team_.for_each(rows_ - k, [&](int i) {
            reach.set(k + i, ay[k + i] + member.sum(0, k, [&](const auto& at) {
                return rough_magnitude(at.load(tiles_.inverses[k + i])) * at.load(ay);
            }));
        });
        return reach;
    }

    SPRAT_INLINE void drop_noise_in_row(int k) const {
        const auto xa = lines_.y();
        team_.for_many_lanes(0, cols_, [&](const auto& at) {
            auto sum = at.load(peaks(k));
            for (int i = 0; i < k; ++i)
                sum = multiply_add(at.spread(rough_magnitude(tiles_.inverses[k][i])),
                                   at.load(peaks(i)), sum);
            at.overwrite(xa, sum);
        });
        team_.for_many_lanes(k + 1, cols_, [&](const auto& at) {
            auto reach = at.load(xa);
            for (int i = 0; i < k; ++i)
                reach = multiply_add(at.spread(xa[i]), rough_magnitude(at.load(tiles_.inverses[i])),
                                     reach);
            const auto entry = at.load(tiles_.factors[k]);
            at.store(tiles_.factors[k],
                     select(rough_magnitude(entry) <= reach * at.spread(Rule::least_entry),
                            at.spread(T(0)), entry));
        });
    }

    SPRAT_TEAM_STEP void eliminate(int k) const {
        const auto m = tiles_.factors;
        const auto w = tiles_.inverses;
        const auto c = lines_.column();
        const T inverse = math::reciprocal_of_any(m[k][k]);
        team_.put(lines_.pivots(), k, m[k][k]);
        team_.for_each(rows_, [&](int row) {
            c.set(row, row > k ? m[row][k] : w[row][k]);
            if (row <= k) return;
            m[row].set(k, c[row] * inverse);
            w[row].set(k, -m[row][k]);
        });
        team_.for_many_lanes(k + 1, cols_, [&](const auto& at) {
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
        team_.for_many_lanes(0, k, [&](const auto& at) {
            const auto x = at.load(w[k]) * at.spread(inverse);
            for (int row = k + 1; row < rows_; ++row)
                at.store(w[row], multiply_add(at.spread(c[row]), -x, at.load(w[row])));
        });
    }

    SPRAT_TEAM_STEP void invert_order(int* order, int size) const {
        const auto places = lines_.sizes();
        team_.for_each(size, [=](int i) { places.set(order[i], static_cast<Real>(i)); });
        team_.for_each(size, [=](int i) { order[i] = static_cast<int>(places[i]); });
    }

    /// L takes the place of the inverses, and U stays where it is.
    SPRAT_TEAM_STEP void part_factors() const {
        team_.for_lanes(0, padded(cols_), [&](const auto& at) {
            for_rows(0, padded(rows_), [&](int row) {
                const auto entry = at.load(tiles_.factors[row]);
                const auto unit = unit_entry<T>(at, row);
                at.store(tiles_.inverses[row], select(at.is_before(row), entry, unit));
                at.store(tiles_.factors[row], select(at.is_before(row + 1), unit, entry));
            });
        });
    }

    /// Copies column k to the line `column`. Returns one over its squared length.
    SPRAT_TEAM_STEP Real take_column(Tile<T, Team> m, int rows, int k) const {
        const auto c = lines_.column();
        team_.for_each(padded(rows), [=](int row) { c.set(row, m[row][k]); });
        return 1 /
               team_.sum(0, rows, [=](const auto& at) { return squared_magnitude(at.load(c)); });
    }

    /// Subtracts `share(at, overlap)` times that line from a range of columns.
    template <class Share>
    SPRAT_INLINE void subtract_column(Tile<T, Team> tile, int rows, int begin, int end,
                                      Share share) const {
        InTile<T, Team> m(tile);
        team_.for_many_lanes(begin, end, [&](const auto& at) {
            subtract_share(at, lines_.column(), m, 0, rows,
                           [&](auto overlap) { return share(at, overlap); });
        });
    }

    /// Takes column k of L out of the later ones and out of B, and changes row k of U so that LDU
    /// stays as it was.
    SPRAT_TEAM_STEP void divide_by_lower(int k, int b_cols) const {
        const Real weight = take_column(tiles_.inverses, rows_, k);
        const T inverse = math::reciprocal_of_any(lines_.pivots()[k]);
        subtract_column(tiles_.inverses, rows_, k + 1, rank_, [&](const auto& at, auto overlap) {
            const auto share = overlap * at.spread(weight);
            at.store(lines_.shares(), share * (at.load(lines_.pivots()) * at.spread(inverse)));
            return share;
        });
        subtract_column(right_sides(), rows_, 0, b_cols, [&](const auto& at, auto overlap) {
            const auto share = overlap * at.spread(weight);
            at.store(coefficients()[k], share * at.spread(scales_.second) * at.spread(inverse));
            return share;
        });
        team_.for_many_lanes(k + 1, cols_, [&](const auto& at) {
            auto sum = at.load(tiles_.factors[k]);
            for (int later = k + 1; later < rank_; ++later)
                sum = multiply_add(at.spread(lines_.shares()[later]),
                                   at.load(tiles_.factors[later]), sum);
            at.store(tiles_.factors[k], sum);
        });
    }

    /// Takes column k of Uᴴ out of the later ones, and changes the coefficients to match.
    SPRAT_TEAM_STEP void orthogonalise_upper(int k, int b_cols) const {
        const Real weight = take_column(tiles_.factors, cols_, k);
        subtract_column(tiles_.factors, cols_, k + 1, rank_, [&](const auto& at, auto overlap) {
            const auto share = overlap * at.spread(weight);
            at.store(lines_.shares(), -conjugate(share));
            return share;
        });
        const auto y = coefficients();
        team_.for_many_lanes(0, b_cols, [&](const auto& at) {
            const auto own = at.load(y[k]);
            for (int later = k + 1; later < rank_; ++later)
                at.overwrite(y[later], multiply_add(at.spread(lines_.shares()[later]), own,
                                                    at.load(y[later])));
        });
    }

    Team team_{};
    Lines& lines_;
    Tiles tiles_;
    int rows_;
    int cols_;
    int rank_ = 0;
    Scales<Real> scales_{};
};

}  // namespace sprat::detail::teams
