// ADΠ = LU, where D scales the columns and Π exchanges them, so that the search for a pivot runs
// along the lanes. U has a unit diagonal and no larger entry. This is the transpose of partial
// pivoting, in blocks of four (Golub and Van Loan, "Matrix Computations", 2013, section 3.4).
#pragma once

#include <sprat/detail/teams/inverse_bound.hpp>
#include <sprat/detail/teams/pivots.hpp>
#include <sprat/math/lu.hpp>

namespace sprat::detail::teams {

template <class T, class Team>
class Lu {
public:
    using Real = RealOf<T>;

    struct Lines {
        Indices<Team> pivots;
        union {
            Indices<Team> row_places;
            Indices<Team> step_of;
        };
        LineMemory<T, Team> inverse_pivots;
        RealMemory<T, Team> column_scales, row_weights;
        union {
            RealMemory<T, Team> units[2];
            InverseBoundLines<T, Team> bound;
            /// For the steps that need one line for a moment.
            RealMemory<T, Team> spare;
        };
    };

    SPRAT_INLINE Lu(Lines& lines, Tile<T, Team> columns, Tile<T, Team> factors, int size)
        : lines_(lines), columns_(columns), factors_(factors), size_(size) {}

    /// Only a pivot of zero makes it `singular`.
    SPRAT_INLINE Status factor(const Stored<Real>& a) {
        SPRAT_ROLLED
        for (int attempt = 0;; ++attempt) {
            load(team_, a, columns(), row_places_);
            const Real squared_norm = scale_columns();
            if (!(squared_norm < Limits<T>::infinity)) return Status::non_finite;
            const bool has_pivots = eliminate();
            const bool has_grown = !(weigh_rows() <= squared_norm * Real(size_ * size_));
            if (has_pivots && !has_grown) return Status::ok;
            if (!has_grown || attempt == max_attempts)
                return has_pivots ? Status::not_converged : Status::singular;
            // Partial pivoting can double a row at every step, until rounding leaves nothing of it.
            // Such a row must go first instead.
            sort(team_, row_weights(), size_, size_, lines_.spare(), lines_.row_places,
                 lines_.pivots);
            row_places_ = {lines_.row_places};
        }
    }

    /// Whether rounding can account for the determinant. If it `wants_inverse`, leaves (LU)⁻¹ in
    /// `columns()`.
    SPRAT_INLINE Status check_regular(bool wants_inverse) const {
        if (!wants_inverse && is_clear(squared_condition_bound())) return Status::ok;
        set_identity(team_, columns(), size_, row_places_);
        solve(size_);
        return is_clear(squared_condition()) || is_regular() ? Status::ok : Status::singular;
    }

    /// After `factor`: the right sides, and then the solution.
    SPRAT_INLINE Tile<T, Team> columns() const { return columns_; }
    /// Where each row of a right side belongs.
    SPRAT_INLINE RowMap row_places() const { return row_places_; }

    SPRAT_TEAM_STEP void solve(int cols) const {
        const auto f = factors_;
        const auto x = columns();
        const auto inverses = inverse_pivots();
        team_.for_many_lanes(0, cols, [=, size = size_](const auto& at) {
            substitute<Direction::forward, As::is>(at, f, size, x, [&](int row, auto entry) {
                return entry * at.spread(inverses[row]);
            });
            substitute<Direction::backward, As::is>(at, f, size, x,
                                                    [](int, auto entry) { return entry; });
        });
    }

    /// Stores DΠ times the solution. `scale(at, entry, factor)` applies D.
    template <class Scale>
    SPRAT_TEAM_STEP Status store_solution(const Stored<Real>& target, Scale scale) const {
        const auto x = columns();
        const auto factors = lines_.spare();
        const auto scales = column_scales();
        const int* const pivots = lines_.pivots;
        int* const step_of = lines_.step_of;
        team_.for_each(padded(size_), [=, size = size_](int k) {
            factors.set(k, k < size ? scales[pivots[k]] : 0);
            if (k < size) step_of[pivots[k]] = k;
        });
        const Real largest = team_.max(0, target.cols(), [=, size = size_](const auto& at) {
            Largest<decltype(at.spread(Real()))> result;
            change_rows(at, x, 0, padded(size), [&](int row, auto entry) {
                entry = scale(at, entry, at.spread(factors[row]));
                result.include(entry);
                return entry;
            });
            return result.value();
        });
        if (!(largest < Limits<T>::infinity)) return Status::overflow;
        team_.store(x, target, {step_of});
        return Status::ok;
    }

    // The determinant is the parity times each pivot over two to its scaling.
    SPRAT_INLINE Real parity() const {
        return parity_of<Real>({lines_.pivots}, size_) * parity_of<Real>(row_places_, size_);
    }
    SPRAT_INLINE T pivot(int k) const { return factors_[k][k]; }
    SPRAT_INLINE Real scaling(int k) const { return math::binary_exponent(column_scales()[k]); }

private:
    static constexpr int max_attempts = 8;

    SPRAT_INLINE Line<T, Team> inverse_pivots() const { return lines_.inverse_pivots(); }
    SPRAT_INLINE Line<Real, Team> column_scales() const { return lines_.column_scales(); }
    /// For each row of A, minus the squared norm of its row of L.
    SPRAT_INLINE Line<Real, Team> row_weights() const { return lines_.row_weights(); }

    /// As `math::equilibrate` scales rows. Returns the squared norm of the result.
    SPRAT_TEAM_STEP Real scale_columns() const {
        const auto m = columns();
        const auto scales = column_scales();
        const auto units = lines_.units[0]();
        const auto row_units = lines_.units[1]();
        const int size = size_;
        const int end = padded(size);
        team_.for_each(end, [=, places = row_places_](int i) {
            const int row = i < size ? places[i] : i;
            const Real unit = sqrt(rough_magnitude(m[row][i]));
            units.set(i, unit);
            row_units.set(row, unit);
        });
        const Real largest_unit =
            team_.max(0, size, [=](const auto& at) { return at.load(units); });
        const bool is_like_covariance = team_.bits(0, size, [=](const auto& at) {
            const auto unit = at.load(units) * at.spread(Real(2));
            auto largest = at.spread(Real(0));
            auto excess = largest;
            for_rows(0, end, [&](int row) {
                const auto entry = rough_magnitude(at.load(m[row]));
                largest = max(largest, entry);
                excess = max(excess, multiply_add(-unit, at.spread(row_units[row]), entry));
            });
            at.store(scales, largest);
            return excess > at.spread(Real(0));
        }) == 0;
        return team_.sum(0, size, [=](const auto& at) {
            const auto scale = normalizer(
                is_like_covariance ? at.load(units) * at.spread(largest_unit) : at.load(scales));
            at.store(scales, scale);
            auto sum = at.spread(Real(0));
            change_rows(at, m, 0, end, [&](int, auto entry) {
                entry = entry * scale;
                sum = add_real_product(entry, entry, sum);
                return entry;
            });
            return sum;
        });
    }

    /// Four rows at a time. Columns stay where they are, and the rows end as `bound_inverses` takes
    /// them. Returns false if a pivot was zero.
    SPRAT_TEAM_STEP bool eliminate() const {
        const auto m = columns();
        const auto f = factors_;
        const int end = padded(size_);
        std::uint64_t used = 0;
        bool has_pivots = true;
        SPRAT_ROLLED
        for (int first = 0; first < end; first += 4) {
            // Padding takes its pivots from a column of zeros.
            Quad<int> pivots{size_, size_, size_, size_};
            Quad<T> inverses = zeros<T, 4, 1>();
            Matrix<T, 4> lower = zeros<T, 4>();
            SPRAT_UNROLL_INNER
            for (int j = 0; j < 4; ++j) {
                if (first + j >= size_) break;
                team_.sync();
                int pivot = find_pivot(team_, size_, used,
                                       [=](const auto& at) { return at.load(m[first + j]); });
                const bool is_zero = (used >> pivot & 1) != 0 ||
                                     !(rough_magnitude(m[first + j][pivot]) >= Limits<T>::tiny);
                if (__builtin_expect(is_zero, 0)) {
                    has_pivots = false;
                    for (pivot = 0; (used >> pivot & 1) != 0;) ++pivot;
                }
                pivots[j] = pivot;
                used |= std::uint64_t{1} << pivot;
                SPRAT_UNROLL_INNER
                for (int i = j; i < 4; ++i) lower(i, j) = m[first + i][pivot];
                inverses[j] = is_zero ? T(0) : math::reciprocal_of_any(lower(j, j));
                team_.for_lanes(0, end, [&](const auto& at) {
                    auto rows = load_rows(at, m, first);
                    rows[j] =
                        select(at.is(pivot), at.spread(T(0)), rows[j] * at.spread(inverses[j]));
                    at.overwrite(m[first + j], rows[j]);
                    SPRAT_UNROLL_INNER
                    for (int i = j + 1; i < 4; ++i)
                        at.overwrite(m[first + i],
                                     multiply_add(at.spread(lower(i, j)), -rows[j], rows[i]));
                });
            }
            gather_columns(first, pivots);
            team_.once([&] {
                inverse_pivots().set_quad(first, inverses);
                SPRAT_UNROLL_INNER
                for (int i = 0; i < 16; ++i) {
                    if (i % 4 <= i / 4) f[first + i / 4].set(first + i % 4, lower[i]);
                    if (i < 4) lines_.pivots[first + i] = pivots[i];
                }
            });
            team_.for_many_lanes(0, end, [=](const auto& at) {
                const auto upper = -load_rows(at, m, first);
                SPRAT_ROLLED
                for (int row = first + 4; row < end; row += 4) {
                    auto rows = load_rows(at, m, row);
                    const Matrix<T, 4> block = block_at<As::is>(f, row, first);
                    SPRAT_UNROLL_INNER
                    for (int i = 0; i < 16; ++i)
                        rows[i / 4] = multiply_add(at.spread(block[i]), upper[i % 4], rows[i / 4]);
                    store_rows(at, m, row, rows);
                }
            });
        }
        return has_pivots;
    }

    /// Four columns of the factors. L comes from the operations that these columns then undergo.
    SPRAT_INLINE void gather_columns(int first, const Quad<int>& pivots) const {
        const auto m = columns();
        const auto f = factors_;
        Matrix<T, 4> upper;
        SPRAT_UNROLL_INNER
        for (int i = 0; i < 16; ++i)
            upper[i] = i / 4 < i % 4 ? m[first + i / 4][pivots[i % 4]] : T(0);
        team_.for_each(padded(size_), [&](int row) {
            Quad<T> entries;
            SPRAT_UNROLL_INNER
            for (int j = 0; j < 4; ++j) entries[j] = m[row][pivots[j]];
            if (row >= first + 4) {
                SPRAT_UNROLL_INNER
                for (int i = 0; i < 16; ++i) {
                    if (i / 4 < i % 4)
                        entries[i % 4] = multiply_add(entries[i / 4], -upper[i], entries[i % 4]);
                }
            }
            f[row].set_quad(first, entries);
        });
    }

    /// Returns the squared norm of L.
    SPRAT_TEAM_STEP Real weigh_rows() const {
        const auto f = factors_;
        const auto weights = row_weights();
        team_.for_each(size_, [=, places = row_places_](int i) {
            const int row = places[i];
            Quad<Real> sums = zeros<Real, 4, 1>();
            const auto add = [&](int first, int count) {
                SPRAT_UNROLL_INNER
                for (int j = 0; j < 4; ++j) {
                    const T entry = select(j < count, f[row].quad(first)[j], T(0));
                    sums[j] = add_real_product(entry, entry, sums[j]);
                }
            };
            SPRAT_ROLLED
            for (int first = 0; first + 4 <= row; first += 4) add(first, 4);
            add(row & ~3, row % 4 + 1);
            weights.set(i, -((sums[0] + sums[1]) + (sums[2] + sums[3])));
        });
        return -team_.sum(0, size_, [=](const auto& at) { return at.load(weights); });
    }

    /// Rounding changes row i by about ε‖Lᵢ‖, and column i of the inverse magnifies that.
    SPRAT_TEAM_STEP Real squared_condition() const {
        const auto x = columns();
        const auto weights = row_weights();
        return team_.sum(0, size_, [=, size = size_](const auto& at) {
            return squared_column_norm(at, x, size) *
                   max(-at.load(weights), at.spread(Limits<T>::tiny));
        });
    }

    /// An upper bound on `squared_condition`, which needs no inverse.
    SPRAT_INLINE Real squared_condition_bound() const {
        const auto weights = lines_.bound.weights();
        const int* const pivots = lines_.pivots;
        team_.for_each(size_, [&](int i) {
            const int row = row_places_[i];
            weights.set(pivots[row], max(-row_weights()[i], Limits<T>::tiny) *
                                         squared_magnitude(inverse_pivots()[row]));
        });
        return bound_inverses(team_, lines_.bound, columns(), pivots, size_);
    }

    SPRAT_INLINE bool is_clear(Real squared_condition) const {
        constexpr Real limit = math::max_clear_condition<T>;
        return squared_condition * Real(size_) < limit * limit;
    }

    /// The test of `math::is_regular`, which no scaling misleads.
    SPRAT_TEAM_STEP bool is_regular() const {
        const auto f = factors_;
        const auto x = columns();
        const auto sums = lines_.spare();
        team_.for_each(size_, [=, size = size_, places = row_places_](int i) {
            const int row = places[i];
            Real sum = 0;
            SPRAT_ROLLED
            for (int k = 0; k <= row; ++k) {
                Real reach = rough_magnitude(x[k][i]);
                for (int j = k + 1; j < size; ++j)
                    reach = multiply_add(rough_magnitude(f[k][j]), rough_magnitude(x[j][i]), reach);
                sum = multiply_add(rough_magnitude(f[row][k]), reach, sum);
            }
            sums.set(i, sum);
        });
        return team_.sum(0, size_, [=](const auto& at) { return at.load(sums); }) <
               math::max_determinant_sensitivity<T>;
    }

    Team team_{};
    Lines& lines_;
    Tile<T, Team> columns_;
    Tile<T, Team> factors_;
    int size_;
    RowMap row_places_;
};

}  // namespace sprat::detail::teams
