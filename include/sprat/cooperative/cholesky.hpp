// A = UᴴU, four rows at a time, with the scaling and the verdict of `math::Cholesky`.
#pragma once

#include <sprat/cooperative/product.hpp>
#include <sprat/math/cholesky.hpp>

namespace sprat::cooperative {

/// Works in place, and takes the reals 0 and 1.
template <class T, class Team>
class Cholesky {
public:
    using Real = RealOf<T>;

    SPRAT_INLINE Cholesky(const Workspace<T, Team>& work, Tile<T, Team> matrix, int size)
        : team_(work.team),
          u_(matrix),
          scales_(work.reals(0)),
          inverse_diagonal_(work.reals(1)),
          size_(size) {}

    /// Returns whether the matrix is positive definite.
    SPRAT_TEAM_STEP bool factor(Tile<T, Team> scratch) const {
        const int end = padded(size_);
        team_.for_each(end, [*this](int i) {
            scales_.set(i, normalizer(sqrt(abs(real_part(u_[i][i])))));
            inverse_diagonal_.set(i, 0);
        });
        team_.for_lanes(0, end, [*this, end](const auto& at) {
            const auto own = at.load(scales_);
            change_rows(at, u_, 0, end,
                        [&](int row, auto entry) { return entry * at.spread(scales_[row]) * own; });
        });
        if (!eliminate() || !is_clear_of_rounding(scratch)) return false;
        team_.for_lanes(0, end, [*this, end](const auto& at) {
            const auto own = at.load(scales_);
            change_rows(at, u_, 0, end,
                        [&](int, auto entry) { return entry * inverse_power_of_two(own); });
            at.store(inverse_diagonal_, at.load(inverse_diagonal_) * own);
        });
        return true;
    }

    /// X ← U⁻ᴴX.
    SPRAT_INLINE void whiten(Tile<T, Team> x, int cols) const {
        divide<Triangle::lower, As::adjoint>(x, cols);
    }

    /// X ← A⁻¹X.
    SPRAT_INLINE void solve(Tile<T, Team> x, int cols) const {
        whiten(x, cols);
        divide<Triangle::upper, As::is>(x, cols);
    }

private:
    template <Triangle Side, As Form>
    SPRAT_TEAM_STEP void divide(Tile<T, Team> x, int cols) const {
        team_.for_many_lanes(0, cols, [*this, x](const auto& at) {
            substitute<Side, Form>(at, u_, size_, x, [&](int row, auto entry) {
                return entry * at.spread(inverse_diagonal_[row]);
            });
        });
    }

    SPRAT_INLINE bool eliminate() const {
        const auto u = u_;
        const int end = padded(size_);
        SPRAT_ROLLED
        for (int first = 0; first < end; first += 4) {
            team_.for_many_lanes(first, end, [=](const auto& at) {
                auto rows = load_rows(at, u, first);
                accumulate<As::adjoint>(
                    at, u, first, 0, first, [&](int k) { return -at.load(u[k]); }, rows);
                store_rows(at, u, first, rows);
            });
            SPRAT_UNROLL_INNER
            for (int j = 0; j < 4; ++j) {
                const int k = first + j;
                if (k >= size_) break;
                const Quad<T> leading = u[k].quad(first);
                if (!(real_part(leading[j]) > 0)) return false;
                const Real root = sqrt(real_part(leading[j]));
                const Real inverse = reciprocal(root);
                team_.for_lanes(0, end, [&](const auto& at) {
                    auto rows = load_rows(at, u, first);
                    const auto own =
                        select(at.is_before(k + 1), unit_entry<T>(at, k) * at.spread(root),
                               rows[j] * at.spread(inverse));
                    at.store(u[k], own);
                    SPRAT_UNROLL_INNER
                    for (int i = j + 1; i < 4; ++i) {
                        const auto factor = at.spread(conjugate(leading[i] * inverse));
                        at.store(u[first + i], multiply_add(factor, -own, rows[i]));
                    }
                });
                team_.once([&] { inverse_diagonal_.set(k, inverse); });
            }
        }
        return true;
    }

    SPRAT_INLINE bool is_clear_of_rounding(Tile<T, Team> x) const {
        const int end = padded(size_);
        team_.for_lanes(0, size_, [=](const auto& at) {
            for_rows(0, end, [&](int row) { at.store(x[row], unit_entry<T>(at, row)); });
        });
        whiten(x, size_);
        return team_.sum(0, size_, [=](const auto& at) {
            return squared_column_norm(at, x, end);
        }) < math::max_inverse_trace<T>;
    }

    Team team_;
    Tile<T, Team> u_;
    Line<Real, Team> scales_;
    Line<Real, Team> inverse_diagonal_;
    int size_;
};

}  // namespace sprat::cooperative
