// How the entries of a batch lie in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <sprat/math/platform.hpp>

namespace sprat {

/// Distances in entries: entry (r, c) of item i is at i·item + r·row + c·col.
struct Strides {
    std::ptrdiff_t item;
    std::ptrdiff_t row;
    std::ptrdiff_t col;

    /// Row-major items, one after another.
    static constexpr Strides dense(int rows, int cols) {
        return {std::ptrdiff_t{rows} * cols, cols, 1};
    }
    static constexpr Strides column_major(int rows, int cols) {
        return {std::ptrdiff_t{rows} * cols, 1, rows};
    }
    /// One array for each entry, `pitch` entries apart, in row-major order.
    static constexpr Strides planar(std::ptrdiff_t pitch, int cols) {
        return {1, pitch * cols, pitch};
    }
};

/// A Hermitian matrix may store one triangle, row by row.
enum class Packing : std::uint8_t {
    none,
    lower,  ///< xx, yx, yy, zx, zy, zz.
    upper,  ///< xx, xy, xz, yy, yz, zz.
};

namespace detail {

/// Where an item keeps its entries, in units of real scalars.
struct EntryLayout {
    std::ptrdiff_t row_step;
    std::ptrdiff_t col_step;
    std::int16_t rows;
    std::int16_t cols;
    Packing packing;

    /// Whether (row, col) is stored only as the conjugate of (col, row).
    SPRAT_INLINE bool is_mirrored(int row, int col) const {
        return packing == Packing::lower ? row < col : packing == Packing::upper && row > col;
    }

    SPRAT_INLINE std::ptrdiff_t offset(int row, int col) const {
        if (packing == Packing::none) return row * row_step + col * col_step;
        const int low = row < col ? row : col;
        const int high = row + col - low;
        return col_step * (packing == Packing::lower ? high * (high + 1) / 2 + low
                                                     : low * (2 * rows - low - 1) / 2 + high);
    }
};

}  // namespace detail
}  // namespace sprat
