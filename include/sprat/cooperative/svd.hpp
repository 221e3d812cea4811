// A = UΣVᴴ, by reduction to a real bidiagonal matrix and Golub and Kahan's sweeps.
#pragma once

#include <sprat/cooperative/graded.hpp>
#include <sprat/cooperative/householder.hpp>
#include <sprat/cooperative/sturm.hpp>
#include <sprat/cooperative/sweeps.hpp>
#include <sprat/math/one_sided_jacobi.hpp>

namespace sprat::cooperative {

using math::Vectors;

/// Takes tile 0, tile 1 for vectors, the vectors, the indices and the reals up to 5. A wide matrix
/// is decomposed as its adjoint.
template <class T, class Team>
class Svd {
public:
    using Real = RealOf<T>;

    SPRAT_INLINE Svd(const Workspace<T, Team>& work, int rows, int cols)
        : work_(work),
          is_wide_(rows < cols),
          length_(is_wide_ ? cols : rows),
          rank_(is_wide_ ? rows : cols) {}

    SPRAT_INLINE Status decompose(const Stored<Real>& a, Vectors wanted) {
        if (length_ == rank_ && is_graded(work_, a) && decompose_covariance(a, wanted))
            return Status::ok;
        return decompose_by_reflections(a, wanted);
    }

    SPRAT_INLINE int rank() const { return rank_; }
    /// Of A times `scale()`, so they cannot overflow. In no order, and zero in the padding.
    SPRAT_INLINE Line<Real, Team> values() const { return work_.reals(0); }
    SPRAT_INLINE Real scale() const { return scale_; }
    /// The value at each place in descending order.
    SPRAT_INLINE RowMap order() const { return {work_.indices(1)}; }
    /// Uᴴ and Vᴴ, with a row for each value.
    SPRAT_INLINE Tile<T, Team> uh() const { return factor(!is_wide_); }
    SPRAT_INLINE Tile<T, Team> vh() const { return factor(is_wide_); }
    /// det UVᵀ, for a real square matrix.
    SPRAT_INLINE Real orientation() const { return orientation_; }

private:
    /// Keeps a bulge of ε³ clear of underflow when it is squared.
    static constexpr Real sweep_scale = 0x1p34;
    /// A CPU rotates the vectors while it waits for the next root.
    static constexpr bool rotates_at_once = Team::threads == 1;

    SPRAT_INLINE Tile<T, Team> factor(bool is_longer) const {
        return is_longer ? work_.template tile<0>() : work_.template tile<1>();
    }
    SPRAT_INLINE Line<Real, Team> couplings() const { return work_.reals(1); }

    /// A covariance has U = V, and its eigenvalues for Σ. Returns false if A is none.
    SPRAT_INLINE bool decompose_covariance(const Stored<Real>& a, Vectors wanted) {
        const Team& team = work_.team;
        if (!is_nearly_hermitian<T>(team, a) || !decompose_graded<Demand::semidefinite>(work_, a))
            return false;
        scale_ = orientation_ = 1;
        team.for_each(rank_, [&](int k) { work_.indices(1)[rank_ - 1 - work_.indices(0)[k]] = k; });
        if (wanted == Vectors::none) return true;
        team.for_lanes(0, padded(rank_), [&](const auto& at) {
            for_rows(0, padded(rank_),
                     [&](int row) { at.overwrite(vh()[row], at.load(uh()[row])); });
        });
        return true;
    }

    SPRAT_INLINE Status decompose_by_reflections(const Stored<Real>& a, Vectors wanted) {
        const Team& team = work_.team;
        const auto longer = work_.template tile<0>();
        team.load(a.adjoint(is_wide_), longer, {});
        if (rank_ < padded(length_))
            pad(team, longer, length_, rank_, padded(length_), padded(length_));
        const Scales<Real> scales = rescale(team, longer, length_, rank_, sweep_scale);
        if (!scales.is_finite) return Status::non_finite;
        scale_ = scales.first;
        orientation_ = reduce(wanted != Vectors::none);
        const int long_vectors = wanted == Vectors::full ? length_ : rank_;
        if (wanted != Vectors::none) multiply_both_sides(long_vectors);
        const auto d = values();
        const auto e = couplings();
        const Real largest = team.max(
            0, rank_, [=](const auto& at) { return max(abs(at.load(d)), abs(at.load(e))); });
        if (!(wanted == Vectors::none && bisect_singular_values(work_, d, e, rank_, largest)) &&
            !iterate(wanted != Vectors::none, largest * Limits<T>::epsilon))
            return Status::not_converged;

        const auto signs = work_.reals(1);
        const auto keys = work_.reals(2);
        const std::uint64_t negative =
            team.bits(0, padded(rank_), [=, rank = rank_](const auto& at) {
                const auto value = select(at.is_before(rank), at.load(d), at.spread(Real(0)));
                const auto sign = copy_sign(at.spread(Real(1)), value);
                at.store(signs, sign);
                at.store(keys, -abs(value));
                at.store(d, abs(value) * at.spread(1 / scales.second));
                return sign < at.spread(Real(0));
            });
        if (has_odd_parity(negative)) orientation_ = -orientation_;
        sort(team, keys, rank_, length_, work_.reals(3), work_.indices(0), work_.indices(1));
        if (wanted == Vectors::none) return Status::ok;

        const auto phases = work_.vector(0);
        finish_vectors(team, vh(), is_wide_ ? long_vectors : rank_, is_wide_ ? length_ : rank_,
                       [=](int row, T sign) {
                           phases.set(row, sign);
                           return sign;
                       });
        finish_vectors(
            team, uh(), is_wide_ ? rank_ : long_vectors, is_wide_ ? rank_ : length_,
            [=, rank = rank_](int row, T) { return row < rank ? phases[row] * signs[row] : T(1); });
        return Status::ok;
    }

    /// Leaves the left reflectors in the columns of tile 0 and the right ones in the rows of tile
    /// 1, with their τ in vectors 2 and 3. Returns the determinant of them all, if they are real.
    SPRAT_TEAM_STEP Real reduce(bool wants_vectors) const {
        const Team& team = work_.team;
        const auto tile = factor(true);
        const auto kept = factor(false);
        const InTile<T, Team> m(tile);
        const auto v = work_.vector(0);
        const auto w = work_.vector(1);
        const int rows = length_;
        const int cols = rank_;
        Real determinant = 1;
        SPRAT_ROLLED
        for (int k = 0; k < cols; ++k) {
            team.for_each(rows, [=](int row) { w.set(row, tile[row][k]); });
            const Reflector<T> left = make_reflector(
                team, [=](const auto& at) { return at.load(w); }, k, rows, padded(rows), w,
                [=](const auto& at, auto entry) { at.overwrite(v, entry); });
            if (real_part(left.tau) != 0) determinant = -determinant;
            team.put(values().data[k], left.beta);
            team.put(work_.vector(2), k, left.tau);
            reflect_columns(team, m, v, conjugate(left.tau), k, rows, k + 1, cols);
            team.for_each(rows, [=](int row) { tile[row].set(k, conjugate(v[row])); });
            if (k + 1 == cols) break;

            const Reflector<T> right = make_reflector(
                team, [=](const auto& at) { return conjugate(at.load(tile[k])); }, k + 1, cols,
                Held<T, Team>::extent(cols), w,
                [=](const auto& at, auto entry) {
                    at.overwrite(v, entry);
                    if (wants_vectors) at.overwrite(kept[k], entry);
                });
            if (real_part(right.tau) != 0) determinant = -determinant;
            team.put(couplings().data[k], right.beta);
            team.put(work_.vector(3), k, right.tau);
            team.for_each(padded(rows), [=](int row) {
                w.set(row, row > k ? sum_of_products(tile[row], v, k + 1, cols) * right.tau : T(0));
            });
            team.for_own_lanes(k + 1, cols, [&](const auto& at) {
                subtract_outer(at, m, k + 1, rows, w,
                               select(at.inside(), conjugate(at.load(v)), at.spread(T(0))));
            });
        }
        team.put(couplings().data[cols - 1], Real(0));
        return determinant;
    }

    SPRAT_INLINE void multiply_both_sides(int long_vectors) const {
        const Team& team = work_.team;
        take_adjoint(team, factor(true), length_);
        if (padded(length_) < Held<T, Team>::extent(length_))
            pad(team, factor(true), rank_, length_, rank_, Team::width);
        SPRAT_ROLLED
        for (int shift = 0; shift < 2; ++shift) {
            const bool is_left = shift == 0;
            multiply_reflectors(team, factor(is_left), work_.vector(2 + shift), rank_ - shift,
                                shift, is_left ? length_ : rank_, is_left ? long_vectors : rank_,
                                work_.vector(0));
        }
    }

    SPRAT_TEAM_STEP bool iterate(bool wants_vectors, Real negligible) const {
        using Rows = Held<T, Team, 2>;
        const Team& team = work_.team;
        const auto d = values();
        const auto e = couplings();
        Rows longer(factor(true));
        Rows shorter(factor(false));
        longer.read(team, padded(rank_), length_);
        shorter.read(team, wants_vectors ? rank_ : 0, rank_);
        const auto is_coupled = [=](const auto& at) {
            return abs(at.load(e)) > at.spread(negligible);
        };
        std::uint64_t coupled = team.bits(0, rank_, is_coupled);
        SPRAT_ROLLED
        for (int sweep = 0; coupled != 0; ++sweep) {
            if (sweep == max_sweeps_per_row * rank_) return false;
            const Run run(coupled);
            team.for_lanes(run.begin<Rows>(), run.end<Rows>(), [&](const auto& at) {
                // A zero on the diagonal would stop the bulge, so it grows by a rounding error.
                const auto entry = at.load(d);
                const auto least = select(at.is_before(run.first) || !at.is_before(run.last + 1),
                                          at.spread(Real(0)), at.spread(negligible / 4));
                at.store(d, copy_sign(max(abs(entry), least), entry));
                SPRAT_UNROLL_INNER
                for (int i = 2; i < 6 && Rows::is_in_registers; ++i)
                    at.store(work_.reals(i), at.spread(Real(i % 2 == 0 ? 1 : 0)));
            });
            team.once([&] { chase_bulge(run, wants_vectors); });
            coupled = run.others(coupled) | team.bits(run.first, run.last, is_coupled);
            if (!wants_vectors || rotates_at_once) continue;
            team.for_own_lanes(0, rank_, [&](const auto& at) {
                shorter.rotate(at, run.first, run.last, work_.reals(2), work_.reals(3));
            });
            team.for_own_lanes(0, length_, [&](const auto& at) {
                longer.rotate(at, run.first, run.last, work_.reals(4), work_.reals(5));
            });
        }
        if (wants_vectors) {
            longer.write(team, rank_);
            shorter.write(team, rank_);
        }
        return true;
    }

    /// The rotation that takes (x, y) to (length, 0). Every entry of the run is clear of zero, so x
    /// and y are never both too small to square.
    struct Turn {
        Real cosine;
        Real sine;
        Real length;

        SPRAT_INLINE Turn(Real x, Real y) {
            const Real square = multiply_add(x, x, y * y);
            const Real inverse = Team::inverse_root(square);
            cosine = x * inverse;
            sine = y * inverse;
            length = square * inverse;
        }
    };

    SPRAT_INLINE void pass_on(Turn turn, int k, bool is_longer) const {
        if constexpr (rotates_at_once) {
            const auto m = factor(is_longer);
            work_.team.for_lanes(0, is_longer ? length_ : rank_, [=](const auto& at) {
                auto upper = at.load(m[k]);
                auto lower = at.load(m[k + 1]);
                rotate_pair(at.spread(turn.cosine), at.spread(turn.sine), upper, lower);
                at.overwrite(m[k], upper);
                at.overwrite(m[k + 1], lower);
            });
        } else {
            work_.reals(is_longer ? 4 : 2).set(k, turn.cosine);
            work_.reals(is_longer ? 5 : 3).set(k, turn.sine);
        }
    }

    SPRAT_INLINE void chase_bulge(Run run, bool wants_vectors) const {
        const auto d = values();
        const auto e = couplings();
        // The shift is an eigenvalue of the end of BᵀB. Its fourth powers need smaller units.
        const auto product = [](Real a, Real b) { return a * b * Real(0x1p-40); };
        const int last = run.last;
        const Real above = last - 1 > run.first ? e[last - 2] : 0;
        const Real shift =
            wilkinson_shift(work_.team, product(d[last - 1], d[last - 1]) + product(above, above),
                            product(d[last - 1], e[last - 1]),
                            product(d[last], d[last]) + product(e[last - 1], e[last - 1]));
        Real diagonal = d[run.first];
        Real coupling = e[run.first];
        Real head = product(diagonal, diagonal) - shift;
        Real bulge = product(diagonal, coupling);
        SPRAT_ROLLED
        for (int k = run.first; k < last; ++k) {
            Real next = d[k + 1];
            const Real next_coupling = e[k + 1];
            const Turn right(head, bulge);
            if (k > run.first) e.set(k - 1, right.length);
            rotate_pair(right.cosine, right.sine, diagonal, coupling);
            bulge = right.sine * next;
            next *= right.cosine;

            const Turn left(diagonal, bulge);
            d.set(k, left.length);
            rotate_pair(left.cosine, left.sine, coupling, next);
            head = coupling;
            diagonal = next;
            bulge = left.sine * next_coupling;
            coupling = left.cosine * next_coupling;

            if (!wants_vectors) continue;
            pass_on(right, k, false);
            pass_on(left, k, true);
        }
        e.set(last - 1, head);
        d.set(last, diagonal);
    }

    const Workspace<T, Team>& work_;
    bool is_wide_;
    int length_;
    int rank_;
    Real scale_ = 1;
    Real orientation_ = 1;
};

}  // namespace sprat::cooperative
