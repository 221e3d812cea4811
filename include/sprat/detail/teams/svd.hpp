// A = UΣVᴴ, by reduction to a real bidiagonal matrix and implicit QR sweeps (Golub and Reinsch,
// "Singular value decomposition and least squares solutions", 1970).
#pragma once

#include <sprat/detail/teams/graded.hpp>
#include <sprat/detail/teams/householder.hpp>
#include <sprat/detail/teams/sturm.hpp>
#include <sprat/detail/teams/sweeps.hpp>
#include <sprat/math/one_sided_jacobi.hpp>

namespace sprat::detail::teams {

using math::Vectors;

/// A wide matrix is decomposed as its adjoint.
template <class T, class Team>
class Svd {
public:
    using Real = RealOf<T>;

    struct Reflections {
        LineMemory<T, Team> v, w, taus[2];
    };
    struct Rotations {
        RealMemory<T, Team> cosines, sines;
    };
    struct Ordering {
        RealMemory<T, Team> signs, keys, sorting;
        LineMemory<T, Team> phases;
    };
    struct Lines {
        Spectrum<T, Team> spectrum;
        RealMemory<T, Team> couplings;
        union {
            GradedLines<T, Team> graded;
            Reflections reflections;
            /// Twice as many reals as the team is wide.
            LineMemory<Complex<Real>, Team> squares;
            /// Of the shorter factor, and of the longer.
            Rotations rotations[2];
            Ordering ordering;
        };
    };

    /// `shorter` is needed only for vectors.
    SPRAT_INLINE Svd(Lines& lines, Tile<T, Team> longer, Tile<T, Team> shorter, int rows, int cols)
        : lines_(lines),
          longer_(longer),
          shorter_(shorter),
          is_wide_(rows < cols),
          length_(is_wide_ ? cols : rows),
          rank_(is_wide_ ? rows : cols) {}

    SPRAT_INLINE Status decompose(const Stored<Real>& a, Vectors wanted) {
        if (length_ == rank_ && is_graded(team_, lines_.graded, a) &&
            decompose_covariance(a, wanted))
            return Status::ok;
        return decompose_by_reflections(a, wanted);
    }

    SPRAT_INLINE int rank() const { return rank_; }
    /// Of A times `scale()`, so they cannot overflow. In no order, and zero in the padding.
    SPRAT_INLINE Line<Real, Team> values() const { return lines_.spectrum.values(); }
    SPRAT_INLINE Real scale() const { return scale_; }
    /// The value at each place in descending order.
    SPRAT_INLINE RowMap order() const { return {lines_.spectrum.order}; }
    /// Uᴴ and Vᴴ, with a row for each value.
    SPRAT_INLINE Tile<T, Team> uh() const { return factor(!is_wide_); }
    SPRAT_INLINE Tile<T, Team> vh() const { return factor(is_wide_); }
    /// det UVᵀ, for a real square matrix.
    SPRAT_INLINE Real orientation() const { return orientation_; }

private:
    /// Keeps a bulge of ε³ clear of underflow when it is squared.
    static constexpr Real sweep_scale = 0x1p34;

    SPRAT_INLINE Tile<T, Team> factor(bool is_longer) const {
        return is_longer ? longer_ : shorter_;
    }
    SPRAT_INLINE Line<Real, Team> couplings() const { return lines_.couplings(); }

    /// A covariance has U = V, and its eigenvalues for Σ. Returns false if A is none.
    SPRAT_INLINE bool decompose_covariance(const Stored<Real>& a, Vectors wanted) {
        if (!is_nearly_hermitian<T>(team_, a) ||
            !decompose_graded(team_, lines_.graded, lines_.spectrum, longer_, a, false))
            return false;
        scale_ = orientation_ = 1;
        team_.for_each(rank_, [&](int k) {
            lines_.spectrum.order[rank_ - 1 - lines_.spectrum.place_of[k]] = k;
        });
        if (wanted == Vectors::none) return true;
        team_.for_lanes(0, padded(rank_), [&](const auto& at) {
            for_rows(0, padded(rank_),
                     [&](int row) { at.overwrite(vh()[row], at.load(uh()[row])); });
        });
        return true;
    }

    SPRAT_INLINE Status decompose_by_reflections(const Stored<Real>& a, Vectors wanted) {
        const auto longer = longer_;
        team_.load(a.adjoint(is_wide_), longer, {});
        if (rank_ < padded(length_))
            pad(team_, longer, length_, rank_, padded(length_), padded(length_));
        const Scales<Real> scales = rescale(team_, longer, length_, rank_, sweep_scale);
        if (!scales.is_finite) return Status::non_finite;
        scale_ = scales.first;
        orientation_ = reduce(wanted != Vectors::none);
        const int long_vectors = wanted == Vectors::full ? length_ : rank_;
        if (wanted != Vectors::none) multiply_both_sides(long_vectors);
        const auto d = values();
        const auto e = couplings();
        const Real largest = team_.max(
            0, rank_, [=](const auto& at) { return max(abs(at.load(d)), abs(at.load(e))); });
        if (!(wanted == Vectors::none &&
              bisect_singular_values(team_, lines_.squares().part(0), d, e, rank_, largest)) &&
            !iterate(wanted != Vectors::none, largest * Limits<T>::epsilon))
            return Status::not_converged;

        const auto signs = lines_.ordering.signs();
        const auto keys = lines_.ordering.keys();
        const std::uint64_t negative =
            team_.bits(0, padded(rank_), [=, rank = rank_](const auto& at) {
                const auto value = select(at.is_before(rank), at.load(d), at.spread(Real(0)));
                const auto sign = copy_sign(at.spread(Real(1)), value);
                at.store(signs, sign);
                at.store(keys, -abs(value));
                at.store(d, abs(value) * at.spread(1 / scales.second));
                return sign < at.spread(Real(0));
            });
        if (has_odd_parity(negative)) orientation_ = -orientation_;
        sort(team_, keys, rank_, length_, lines_.ordering.sorting(), lines_.spectrum.place_of,
             lines_.spectrum.order);
        if (wanted == Vectors::none) return Status::ok;

        const auto phases = lines_.ordering.phases();
        finish_vectors(team_, vh(), is_wide_ ? long_vectors : rank_, is_wide_ ? length_ : rank_,
                       [=](int row, T sign) {
                           phases.set(row, sign);
                           return sign;
                       });
        finish_vectors(
            team_, uh(), is_wide_ ? rank_ : long_vectors, is_wide_ ? rank_ : length_,
            [=, rank = rank_](int row, T) { return row < rank ? phases[row] * signs[row] : T(1); });
        return Status::ok;
    }

    /// Leaves the left reflectors in the columns of the longer tile, and the right ones in the rows
    /// of the shorter. Returns the determinant of them all, if they are real.
    SPRAT_TEAM_STEP Real reduce(bool wants_vectors) const {
        const auto tile = factor(true);
        const auto kept = factor(false);
        const InTile<T, Team> m(tile);
        const auto v = lines_.reflections.v();
        const auto w = lines_.reflections.w();
        const int rows = length_;
        const int cols = rank_;
        Real determinant = 1;
        SPRAT_ROLLED
        for (int k = 0; k < cols; ++k) {
            team_.for_each(rows, [=](int row) { w.set(row, tile[row][k]); });
            const Reflector<T> left = make_reflector(
                team_, [=](const auto& at) { return at.load(w); }, k, rows, padded(rows), w,
                [=](const auto& at, auto entry) { at.overwrite(v, entry); });
            if (real_part(left.tau) != 0) determinant = -determinant;
            team_.put(values().data[k], left.beta);
            team_.put(lines_.reflections.taus[0](), k, left.tau);
            reflect_columns(team_, m, v, conjugate(left.tau), k, rows, k + 1, cols);
            team_.for_each(rows, [=](int row) { tile[row].set(k, conjugate(v[row])); });
            if (k + 1 == cols) break;

            const Reflector<T> right = make_reflector(
                team_, [=](const auto& at) { return conjugate(at.load(tile[k])); }, k + 1, cols,
                OwnColumns<T, Team>::extent(cols), w,
                [=](const auto& at, auto entry) {
                    at.overwrite(v, entry);
                    if (wants_vectors) at.overwrite(kept[k], entry);
                });
            if (real_part(right.tau) != 0) determinant = -determinant;
            team_.put(couplings().data[k], right.beta);
            team_.put(lines_.reflections.taus[1](), k, right.tau);
            team_.for_each(padded(rows), [=](int row) {
                w.set(row, row > k ? sum_of_products(tile[row], v, k + 1, cols) * right.tau : T(0));
            });
            team_.for_own_lanes(k + 1, cols, [&](const auto& at) {
                subtract_outer(at, m, k + 1, rows, w,
                               select(at.inside(), conjugate(at.load(v)), at.spread(T(0))));
            });
        }
        team_.put(couplings().data[cols - 1], Real(0));
        return determinant;
    }

    SPRAT_INLINE void multiply_both_sides(int long_vectors) const {
        take_adjoint(team_, factor(true), length_);
        if (padded(length_) < OwnColumns<T, Team>::extent(length_))
            pad(team_, factor(true), rank_, length_, rank_, Team::width);
        SPRAT_ROLLED
        for (int shift = 0; shift < 2; ++shift) {
            const bool is_left = shift == 0;
            multiply_reflectors(team_, factor(is_left), lines_.reflections.taus[shift](),
                                rank_ - shift, shift, is_left ? length_ : rank_,
                                is_left ? long_vectors : rank_, lines_.reflections.v());
        }
    }

    SPRAT_TEAM_STEP bool iterate(bool wants_vectors, Real negligible) const {
        using Rows = OwnColumns<T, Team, 2>;
        const auto d = values();
        const auto e = couplings();
        Rows longer(factor(true));
        Rows shorter(factor(false));
        longer.read(team_, padded(rank_), length_);
        shorter.read(team_, wants_vectors ? rank_ : 0, rank_);
        const auto is_coupled = [=](const auto& at) {
            return abs(at.load(e)) > at.spread(negligible);
        };
        std::uint64_t coupled = team_.bits(0, rank_, is_coupled);
        SPRAT_ROLLED
        for (int sweep = 0; coupled != 0; ++sweep) {
            if (sweep == max_sweeps_per_row * rank_) return false;
            const Run run(coupled);
            team_.for_lanes(run.first, run.last + 1, [&](const auto& at) {
                // A zero on the diagonal would stop the bulge, so it grows by a rounding error.
                const auto entry = at.load(d);
                at.store(d, copy_sign(max(abs(entry), at.spread(negligible / 4)), entry));
            });
            if constexpr (Team::threads == 1) {
                sweep_on_cpu(run, wants_vectors);
            } else {
                sweep_on_gpu(run, wants_vectors, shorter, longer);
            }
            coupled = run.others(coupled) | team_.bits(run.first, run.last, is_coupled);
        }
        if (wants_vectors) {
            longer.write(team_, rank_);
            shorter.write(team_, rank_);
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

    /// A CPU rotates the vectors while it waits for the next root.
    SPRAT_INLINE void sweep_on_cpu(Run run, bool wants_vectors) const {
        chase_bulge(run, wants_vectors, [&](Turn turn, int k, bool is_longer) {
            const auto m = factor(is_longer);
            team_.for_lanes(0, is_longer ? length_ : rank_, [=](const auto& at) {
                auto upper = at.load(m[k]);
                auto lower = at.load(m[k + 1]);
                rotate_pair(at.spread(turn.cosine), at.spread(turn.sine), upper, lower);
                at.overwrite(m[k], upper);
                at.overwrite(m[k + 1], lower);
            });
        });
    }

    /// One GPU thread finds all the rotations, and then every thread applies them to its columns.
    template <class Rows>
    SPRAT_INLINE void sweep_on_gpu(Run run, bool wants_vectors, Rows& shorter, Rows& longer) const {
        Rotations* const turns = lines_.rotations;
        if constexpr (Rows::is_in_registers) {
            team_.for_own_lanes(0, Team::width, [&](const auto& at) {
                SPRAT_UNROLL_INNER
                for (int side = 0; side < 2; ++side) {
                    at.store(turns[side].cosines(), Real(1));
                    at.store(turns[side].sines(), Real(0));
                }
            });
        }
        team_.once([&] {
            chase_bulge(run, wants_vectors, [&](Turn turn, int k, bool is_longer) {
                turns[is_longer].cosines().set(k, turn.cosine);
                turns[is_longer].sines().set(k, turn.sine);
            });
        });
        if (!wants_vectors) return;
        team_.for_own_lanes(0, rank_, [&](const auto& at) {
            shorter.rotate(at, run.first, run.last, turns[0].cosines(), turns[0].sines());
        });
        team_.for_own_lanes(0, length_, [&](const auto& at) {
            longer.rotate(at, run.first, run.last, turns[1].cosines(), turns[1].sines());
        });
    }

    /// Calls `pass_on(turn, k, is_longer)` for each rotation of the rows k and k + 1 of a factor.
    template <class PassOn>
    SPRAT_INLINE void chase_bulge(Run run, bool wants_vectors, PassOn pass_on) const {
        const auto d = values();
        const auto e = couplings();
        // The shift is an eigenvalue of the end of BᵀB. Its fourth powers need smaller units.
        const auto product = [](Real a, Real b) { return a * b * Real(0x1p-40); };
        const int last = run.last;
        const Real above = last - 1 > run.first ? e[last - 2] : 0;
        const Real shift =
            wilkinson_shift(team_, product(d[last - 1], d[last - 1]) + product(above, above),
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

    Team team_{};
    Lines& lines_;
    Tile<T, Team> longer_;
    Tile<T, Team> shorter_;
    bool is_wide_;
    int length_;
    int rank_;
    Real scale_ = 1;
    Real orientation_ = 1;
};

}  // namespace sprat::detail::teams
