// The quick way to an inverse or a solution: Gauss-Jordan elimination with no scaling.
//
// With pivots chosen along the rows it is backward stable unless the factors grow, which is
// checked. Whatever it rejects goes to `Lu`. Each step moves all rows up by one and puts the
// pivot's row last, so that one loop body serves every step.
#pragma once

#include <sprat/cooperative/held.hpp>
#include <sprat/math/log_determinant.hpp>

namespace sprat::cooperative {

/// Takes tiles 0 and 1, vector 0 and both indices.
template <class T, class Team>
class GaussJordan {
public:
    using Real = RealOf<T>;
    /// In shared memory, the blocks of `Lu` are quicker.
    static constexpr bool is_quicker = Held<T, Team>::is_in_registers || Team::threads == 1;

    SPRAT_INLINE GaussJordan(const Workspace<T, Team>& work, int size)
        : work_(work), size_(size), m_(work.template tile<0>()) {}

    /// Returns whether A is clearly regular and the steps were stable.
    SPRAT_INLINE bool eliminate(const Stored<Real>& a) {
        const Team& team = work_.team;
        const auto steps = columns();
        const int size = size_;
        load(a);
        squared_norm_ = team.sum(0, size, [&](const auto& at) { return squared_length(at); });
        std::uint64_t used = 0;
        m_.with_height(size, [&](int height) {
            SPRAT_ROLLED
            for (int k = 0; k < size; ++k) {
                const int pivot = team.argmax(0, size, [&](const auto& at) {
                    return select(at.is_among(used), at.spread(Real(0)),
                                  rough_magnitude(m_.get(at, 0)));
                });
                used |= std::uint64_t{1} << pivot;
                team.put(pivots()[k], pivot);
                m_.copy_column(team, pivot, height, steps[k]);
                // A CPU need not wait for the copy.
                const T inverse = team.reciprocal(
                    Team::threads == 1 ? work_.template tile<0>()[0][pivot] : steps[k].in_quad(0));
                // The pivot's column is left as it is, which is the inverse's column times −pivot.
                team.for_own_lanes(0, size, [&](const auto& at) {
                    const auto own = m_.get(at, 0) * at.spread(inverse);
                    shift(at, height, steps[k], select(at.is(pivot), at.spread(T(0)), own),
                          select(at.is(pivot), at.spread(T(-1)), own));
                });
            }
        });
        constexpr Real safe = Limits<T>::square_safe;
        if (used != ~std::uint64_t{0} >> (64 - size) ||
            !(squared_norm_ < safe && squared_norm_ > 1 / safe))
            return false;
        team.for_each(size, [&](int k) {
            step_of()[pivots()[k]] = k;
            scales().set(pivots()[k], -team.reciprocal(steps[k][0]));
        });
        return is_accepted();
    }

    SPRAT_INLINE void store_inverse(const Stored<Real>& target) {
        const Team& team = work_.team;
        const auto x = columns();
        const int size = size_;
        if constexpr (Held<T, Team>::is_in_registers) {
            team.for_lanes(0, size, [&](const auto& at) {
                write_column(x, step_of()[at.index], at, at.load(scales()));
            });
            team.store(x, target, {step_of()});
        } else {
            team.for_lanes(0, size, [&](const auto& at) {
                m_.for_all_rows(size,
                                [&](int k) { m_.set(at, k, m_.get(at, k) * at.load(scales())); });
            });
            team.permute(work_.template tile<0>(), size, pivots(), x);
            team.store(x, target, {});
        }
    }

    /// Returns false, with nothing written, if the solution is near either end of the range.
    SPRAT_INLINE bool solve(const Stored<Real>& b, const Stored<Real>& target) {
        const Team& team = work_.team;
        const auto steps = columns();
        const auto x = work_.template tile<0>();
        load(b);
        team.for_own_lanes(0, b.cols(), [&](const auto& at) {
            m_.with_height(size_, [&](int height) {
                SPRAT_ROLLED
                for (int k = 0; k < size_; ++k) {
                    const auto own = m_.get(at, 0) * at.spread(-scales()[pivots()[k]]);
                    shift(at, height, steps[k], own, own);
                }
            });
        });
        const Real reach = squared_norm_ * team.sum(0, b.cols(), [&](const auto& at) {
            return squared_length(at);
        });
        if (!(reach > Limits<T>::tiny && reach < Limits<T>::huge)) return false;
        if constexpr (Held<T, Team>::is_in_registers) {
            team.for_lanes(0, b.cols(),
                           [&](const auto& at) { write_column(x, at.index, at, Real(1)); });
        }
        team.store(x, target, {step_of()});
        return true;
    }

    SPRAT_INLINE math::Determinant<T> determinant() const {
        math::Determinant<T> product(parity<Real>({pivots()}, size_));
        SPRAT_ROLLED
        for (int k = 0; k < size_; ++k) product.multiply(columns()[k][0], 0);
        return product;
    }

private:
    /// Row k is the pivot's column as step k found it.
    SPRAT_INLINE Tile<T, Team> columns() const { return work_.template tile<1>(); }
    SPRAT_INLINE Line<T, Team> scales() const { return work_.vector(0); }
    SPRAT_INLINE int* pivots() const { return work_.indices(0); }
    SPRAT_INLINE int* step_of() const { return work_.indices(1); }

    SPRAT_INLINE void load(const Stored<Real>& source) {
        work_.team.load(source, work_.template tile<0>(), {});
        m_.read(work_.team, size_, source.cols());
    }

    template <class At>
    SPRAT_INLINE auto squared_length(const At& at) const {
        auto sum = at.spread(Real(0));
        m_.for_all_rows(m_.height(size_), [&](int row) {
            sum = add_real_product(m_.get(at, row), m_.get(at, row), sum);
        });
        return sum;
    }

    template <class At, class Value>
    SPRAT_INLINE void shift(const At& at, int height, Line<T, Team> column, Value own, Value last) {
        m_.for_all_rows(height, [&](int row) {
            if (row == 0) return;
            m_.set(at, row - 1,
                   multiply_add(at.spread(column.in_quad(row)), -own, m_.get(at, row)));
        });
        m_.set(at, height - 1, last);
    }

    /// From registers, where the rows have ended up last, to a column of a tile.
    template <class At, class Scale>
    SPRAT_INLINE void write_column(Tile<T, Team> x, int col, const At& at, Scale scale) const {
        m_.with_height(size_, [&](int height) {
            const Tile<T, Team> shifted{x[size_ - height].from(col).data};
            m_.for_all_rows(height, [&](int row) {
                if (row >= height - size_) shifted[row].set(0, m_.get(at, row) * scale);
            });
        });
    }

    /// A step's column has L's entries first, and those of U⁻¹ last.
    SPRAT_INLINE bool is_accepted() const {
        constexpr Real singular_above = 0.01 / Limits<T>::epsilon;
        constexpr Real mixed_units_above = 1 << 26;
        constexpr Real limit =
            singular_above < mixed_units_above ? singular_above : mixed_units_above;
        const auto size = static_cast<Real>(size_);
        const Real lower_weight = Team::reciprocal(2 * size * squared_norm_);
        const Real upper_weight = Team::reciprocal(2 * size * size);
        const Real condition_weight = squared_norm_ * (1 / (limit * limit));
        return work_.team.sum(0, m_.height(size_), [&](const auto& at) {
            const auto zero = at.spread(Real(0));
            auto growth = zero;
            SPRAT_UNROLL_BY_FOUR
            for (int k = 0; k < size_; ++k) {
                growth = multiply_add(squared_magnitude(at.load(columns()[k])),
                                      select(at.is_before(size_ - k), at.spread(lower_weight),
                                             at.spread(upper_weight)),
                                      growth);
            }
            const auto inverse = squared_length(at) * squared_magnitude(at.load(scales()));
            return multiply_add(select(at.is_before(size_), inverse, zero),
                                at.spread(condition_weight), growth);
        }) < 1;
    }

    const Workspace<T, Team>& work_;
    int size_;
    Held<T, Team> m_;
    Real squared_norm_ = 0;
};

}  // namespace sprat::cooperative
