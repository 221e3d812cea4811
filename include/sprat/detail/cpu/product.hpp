// X = AB for one item, in the user's memory. A product has too little arithmetic to pay for moving
// its operands into tiles.
#pragma once

#include <sprat/detail/cpu/registers.hpp>
#include <sprat/detail/teams/elementwise.hpp>

namespace sprat::detail::cpu::SPRAT_INSTRUCTION_SET {

template <class T>
class Product {
    using Scalar = math::RealOf<T>;
    using Real = Register<Scalar>;
    using Stored = teams::Stored<Scalar>;
    static constexpr int parts = math::is_complex<T> ? 2 : 1;
    static constexpr int width = register_width<Scalar>;
    /// Registers along a row, as far as the sums of four rows leave any free.
    static constexpr int max_depth = (SPRAT_REGISTER_BYTES == 64 ? 4 : 2) / parts;

public:
    static constexpr bool needs_result_tile = true;

    /// Returns whether X is finite. If not, `tile_a` and `tile_b` have A and B.
    template <class Team, class Tile>
    SPRAT_HOST_INLINE static bool run(const Team& team, const Stored& a, const Stored& b,
                                      const Stored& x, Tile tile_a, Tile tile_b, Tile tile_x) {
        if (multiply(a, b, x, tile_a.data, tile_b.data, tile_x.data)) return true;
        teams::load(team, a, tile_a);
        teams::load(team, b, tile_b);
        return false;
    }

private:
    /// Unless X is finite, A and B stay as they were. Each `room` has space for a matrix.
    SPRAT_HOST_INLINE static bool multiply(Stored a, Stored b, Stored x, Scalar* room_a,
                                           Scalar* room_b, Scalar* room_x) {
        if (is_packed(a)) a = copied(a, dense_like(a, room_a));
        // Xᵀ = BᵀAᵀ has the same bits.
        if (!has_whole_rows(x) && x.entries.row_step == parts && !is_packed(b) && !is_packed(x)) {
            const Stored left = transposed(b);
            b = transposed(a);
            a = left;
            x = transposed(x);
        }
        if (!has_whole_rows(b)) b = copied(b, dense_like(b, room_b));
        const bool is_direct = has_whole_rows(x) && x.data != a.data && x.data != b.data;
        const Stored result = is_direct ? x : dense_like(x, room_x);
        Real zero{};
        for (int first = 0; first < x.entries.cols * parts; first += max_depth * width)
            zero += columns_from(first, a, b, result);
        if (register_bits<Scalar>(zero != 0) != 0) return false;
        if (!is_direct) copied(result, x);
        return true;
    }

    static bool is_packed(const Stored& m) { return m.entries.packing != Packing::none; }
    static bool has_whole_rows(const Stored& m) {
        return !is_packed(m) && (m.entries.col_step == parts || m.entries.cols == 1);
    }

    static Stored transposed(Stored m) {
        const EntryLayout old = m.entries;
        m.entries = {old.col_step, old.row_step, old.cols, old.rows, old.packing};
        return m;
    }

    static Stored dense_like(const Stored& m, Scalar* room) {
        return {room,
                {m.entries.cols * parts, parts, m.entries.rows, m.entries.cols, Packing::none},
                m.is_complex};
    }

    __attribute__((noinline)) static Stored copied(Stored from, Stored to) {
        for (int row = 0; row < from.entries.rows; ++row) {
            for (int col = 0; col < from.entries.cols; ++col)
                to.set(row, col, from.template get<T>(row, col));
        }
        return to;
    }

    struct OtherPart {
        static constexpr int source(int lane) { return lane ^ 1; }
    };

    /// Up to `Depth` registers of each row, from scalar `first` on. Returns zero times them all.
    template <int Depth = max_depth>
    SPRAT_HOST_INLINE static Real columns_from(int first, const Stored& a, const Stored& b,
                                               const Stored& x) {
        const int in_last = x.entries.cols * parts - first - (Depth - 1) * width;
        if constexpr (Depth > 1) {
            if (in_last <= 0) return columns_from<Depth - 1>(first, a, b, x);
        }
        const int rows = x.entries.rows;
        Real zero{};
        int top = 0;
        for (; top + 2 < rows; top += 4) zero += block<4, Depth>(top, first, in_last, a, b, x);
        return top < rows ? zero + block<2, Depth>(top, first, in_last, a, b, x) : zero;
    }

    template <int Height, int Depth>
    SPRAT_HOST_INLINE static Real block(int top, int first, int in_last, const Stored& a,
                                        const Stored& b, const Stored& x) {
        // Past the last row, that one is computed again.
        const auto row = [&](int i) {
            return i + 1 < Height || top + i < x.entries.rows ? top + i : top + i - 1;
        };
        Real sums[Height][Depth][parts]{};
        const Scalar* b_row = b.data + first;
        const Scalar* a_column = a.data;
        for (int k = 0; k < a.entries.cols; ++k) {
            SPRAT_UNROLL_INNER
            for (int r = 0; r < Depth; ++r) {
                const Real factor =
                    register_load_first(b_row + r * width, r + 1 < Depth ? width : in_last);
                SPRAT_UNROLL_INNER
                for (int n = 0; n < Height * parts; ++n) {
                    const Scalar entry = a_column[row(n / parts) * a.entries.row_step + n % parts];
                    Real& sum = sums[n / parts][r][n % parts];
                    sum = register_multiply_add<Scalar>(entry - Real{}, factor, sum);
                }
            }
            b_row += b.entries.row_step;
            a_column += a.entries.col_step;
        }
        Real zero{};
        SPRAT_UNROLL_INNER
        for (int n = 0; n < Height * Depth; ++n) {
            const int r = n % Depth;
            const Real entries = joined(sums[n / Depth][r]);
            zero += entries * 0;
            register_store_first(x.data + row(n / Depth) * x.entries.row_step + first + r * width,
                                 entries, r + 1 < Depth ? width : in_last);
        }
        return zero;
    }

    /// From the products with the real and with the imaginary parts of A.
    SPRAT_HOST_INLINE static Real joined(const Real (&sums)[parts]) {
        if constexpr (parts == 1) {
            return sums[0];
        } else {
            const Real other = shuffle<Scalar, OtherPart>(sums[1], sums[1]);
            return sums[0] + ((register_lanes<Scalar>() & 1) == 0 ? -other : other);
        }
    }
};

}  // namespace sprat::detail::cpu::SPRAT_INSTRUCTION_SET
