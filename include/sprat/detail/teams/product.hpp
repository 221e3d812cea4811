// Products and triangular solves. Each lane computes its own column of the result, four rows at a
// time, from coefficients that all lanes share.
#pragma once

#include <sprat/detail/teams/elementwise.hpp>

namespace sprat::detail::teams {

/// How a tile of coefficients is read.
enum class As { is, adjoint };

/// The 4×4 block at (row, col) of C or of Cᴴ.
template <As Reading, class T, class Team>
SPRAT_INLINE Matrix<T, 4> block_at(Tile<T, Team> c, int row, int col) {
    Matrix<T, 4> block;
    SPRAT_UNROLL_INNER
    for (int i = 0; i < 16; ++i) {
        block[i] = Reading == As::is ? c[row + i / 4].quad(col)[i % 4]
                                     : conjugate(c[col + i % 4].quad(row)[i / 4]);
    }
    return block;
}

/// sums[i] += Σ C(row + i, k)·x(k), for k from `begin` to `end`.
template <As Reading, class At, class T, class Team, class Source, class Value>
SPRAT_INLINE void accumulate(const At& at, Tile<T, Team> c, int row, int begin, int end, Source x,
                             Quad<Value>& sums) {
    SPRAT_ROLLED
    for (int k = begin; k < end; k += 4) {
        const Matrix<T, 4> block = block_at<Reading>(c, row, k);
        SPRAT_UNROLL_INNER
        for (int j = 0; j < 4; ++j) {
            const Value factor = x(k + j);
            SPRAT_UNROLL_INNER
            for (int i = 0; i < 4; ++i)
                sums[i] = multiply_add(at.spread(block(i, j)), factor, sums[i]);
        }
    }
}

template <class At, class T, class Team>
SPRAT_INLINE auto load_rows(const At& at, Tile<T, Team> m, int first) {
    return Quad<decltype(at.spread(T()))>{at.load(m[first]), at.load(m[first + 1]),
                                          at.load(m[first + 2]), at.load(m[first + 3])};
}

/// As `overwrite` does.
template <class At, class T, class Team, class Value>
SPRAT_INLINE void store_rows(const At& at, Tile<T, Team> m, int first, const Quad<Value>& rows) {
    SPRAT_UNROLL_INNER
    for (int i = 0; i < 4; ++i) at.overwrite(m[first + i], rows[i]);
}

struct ProductSize {
    int rows;
    int inner;
    int cols;
};

template <class T>
struct FromZero {
    template <class At>
    SPRAT_INLINE auto operator()(const At& at, int /*row*/) const {
        return at.spread(T(0));
    }
};

/// The product of C and the matrix that `x(at, row)` gives, added to `start(at, row)` and handed to
/// `take(at, row, entry)`.
template <As Reading, class T, class Team, class Source, class Take, class Start = FromZero<T>>
SPRAT_TEAM_STEP void multiply_with(const Team& team, ProductSize size, Tile<T, Team> c, Source x,
                                   Take take, Start start = {}) {
    if constexpr (Team::threads >= 32) {
        Team::template Product<T>::template run<Reading>(team, size, c, x, take, start);
    } else {
        team.for_many_lanes(0, padded(size.cols), [=](const auto& at) {
            SPRAT_ROLLED
            for (int row = 0; row < size.rows; row += 4) {
                Quad<decltype(at.spread(T()))> sums{start(at, row), start(at, row + 1),
                                                    start(at, row + 2), start(at, row + 3)};
                accumulate<Reading>(
                    at, c, row, 0, size.inner, [&](int k) { return x(at, k); }, sums);
                SPRAT_UNROLL_INNER
                for (int i = 0; i < 4; ++i) take(at, row + i, sums[i]);
            }
        });
    }
}

/// Y = CX, or Y += CX. If the team `multiplies_in_place` and they are real, Y may be C or X.
template <As Reading, bool Adds = false, class T, class Team>
SPRAT_INLINE void multiply(const Team& team, ProductSize size, Tile<T, Team> c, Tile<T, Team> x,
                           Tile<T, Team> y) {
    multiply_with<Reading>(
        team, size, c, [=](const auto& at, int k) { return at.load(x[k]); },
        [=](const auto& at, int row, auto entry) { at.store(y[row], entry); },
        [=](const auto& at, int row) { return Adds ? at.load(y[row]) : at.spread(T(0)); });
}

/// Y = Cᴴ·diag(weights)·X. The weights are zero in the padding.
template <class T, class Team, class Weight>
SPRAT_INLINE void multiply_weighted(const Team& team, ProductSize size, Tile<T, Team> c,
                                    Line<Weight, Team> weights, Tile<T, Team> x, Tile<T, Team> y) {
    multiply_with<As::adjoint>(
        team, size, c, [=](const auto& at, int k) { return at.load(x[k]) * at.spread(weights[k]); },
        [=](const auto& at, int row, auto entry) { at.store(y[row], entry); });
}

template <class Real, class Value>
SPRAT_INLINE void rotate_pair(Real cosine, Real sine, Value& upper, Value& lower) {
    const Value old = upper;
    upper = multiply_add(cosine, old, sine * lower);
    lower = multiply_add(-sine, old, cosine * lower);
}

/// Σ aᵢbᵢ, over the quads that hold the entries from `begin` to `end`.
template <class T, class Team>
SPRAT_INLINE T sum_of_products(Line<T, Team> a, Line<T, Team> b, int begin, int end) {
    Quad<T> sums{T(0), T(0), T(0), T(0)};
    SPRAT_ROLLED
    for (int first = begin & ~3; first < end; first += 4) {
        SPRAT_UNROLL_INNER
        for (int i = 0; i < 4; ++i)
            sums[i] = multiply_add(a.quad(first)[i], b.quad(first)[i], sums[i]);
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

enum class Direction { forward, backward };

/// Replaces a lane's column of X by F⁻¹X, where F is one triangle of C or of Cᴴ.
/// `divide(row, entry)` divides by its diagonal.
template <Direction Side, As Reading, class At, class T, class Team, class Divide>
SPRAT_INLINE void substitute(const At& at, Tile<T, Team> c, int size, Tile<T, Team> x,
                             Divide divide) {
    constexpr bool is_forward = Side == Direction::forward;
    const int end = padded(size);
    SPRAT_ROLLED
    for (int done = 0; done < end; done += 4) {
        const int row = is_forward ? done : end - 4 - done;
        auto rows = load_rows(at, x, row);
        accumulate<Reading>(
            at, c, row, is_forward ? 0 : row + 4, is_forward ? row : end,
            [&](int k) { return -at.load(x[k]); }, rows);
        const Matrix<T, 4> block = block_at<Reading>(c, row, row);
        SPRAT_UNROLL_INNER
        for (int step = 0; step < 4; ++step) {
            const int j = is_forward ? step : 3 - step;
            rows[j] = divide(row + j, rows[j]);
            SPRAT_UNROLL_INNER
            for (int i = 0; i < 4; ++i) {
                if (is_forward ? i > j : i < j)
                    rows[i] = multiply_add(at.spread(block(i, j)), -rows[j], rows[i]);
            }
        }
        store_rows(at, x, row, rows);
    }
}

}  // namespace sprat::detail::teams
