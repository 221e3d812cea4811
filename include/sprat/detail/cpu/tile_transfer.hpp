// Between a matrix in the user's memory and a team's tile. Neither is touched outside the matrix.
#pragma once

#include <sprat/detail/cpu/runs.hpp>
#include <sprat/detail/cpu/transpose.hpp>
#include <sprat/detail/teams/tile.hpp>

namespace sprat::detail::cpu::SPRAT_INSTRUCTION_SET {

template <bool IsLoad, class T, class Team>
class TileTransfer {
    using Scalar = math::RealOf<T>;
    using Real = Register<Scalar>;
    static constexpr int parts = math::is_complex<T> ? 2 : 1;
    static constexpr int width = register_width<Scalar>;
    static constexpr int run_length = Runs<Scalar>::length;

public:
    SPRAT_HOST_INLINE TileTransfer(const teams::Stored<Scalar>& stored, teams::Tile<T, Team> tile,
                                   teams::RowMap places)
        : stored_(stored),
          tile_(tile),
          places_(places),
          rows_(stored.rows()),
          cols_(stored.cols()),
          row_step_(stored.is_adjoint ? stored.entries.col_step : stored.entries.row_step),
          col_step_(stored.is_adjoint ? stored.entries.row_step : stored.entries.col_step),
          imaginary_sign_(stored.is_adjoint ? -1 : 1) {}

    SPRAT_HOST_INLINE void run() const {
        if (stored_.entries.packing != Packing::none) return move_packed();
        if (col_step_ == parts && cols_ > 1) return move_rows();
        if (row_step_ == parts && rows_ * parts >= run_length && cols_ > 2) return move_columns();
        for (int row = 0; row < rows_; ++row)
            move_entries(row, 0, cols_, stored_.data + row * row_step_, col_step_, imaginary_sign_);
    }

private:
    SPRAT_HOST_INLINE Scalar* line(int row, int part) const {
        return tile_[places_[row]].part(part).data;
    }

    SPRAT_HOST_INLINE static void move(Scalar& ours, Scalar& theirs, Scalar sign) {
        (IsLoad ? ours : theirs) = (IsLoad ? theirs : ours) * sign;
    }

    /// The columns [begin, end) of a row.
    SPRAT_HOST_INLINE void move_entries(int row, int begin, int end, Scalar* theirs,
                                        std::ptrdiff_t step, Scalar imaginary_sign) const {
        Scalar* const ours = line(row, 0);
        for (int col = begin; col < end; ++col, theirs += step) {
            move(ours[col], theirs[0], 1);
            if constexpr (parts == 2) move(ours[Team::width + col], theirs[1], imaginary_sign);
        }
    }

    /// A row of the stored triangle is both a row and a column of the tile.
    SPRAT_HOST_INLINE void move_packed() const {
        const EntryLayout& entries = stored_.entries;
        const bool is_lower = entries.packing == Packing::lower;
        for (int i = 0; i < rows_; ++i) {
            const int begin = is_lower ? 0 : i;
            const int end = is_lower ? i + 1 : cols_;
            Scalar* const first = stored_.data + entries.offset(i, begin);
            const auto move_as = [&](bool is_column) SPRAT_INLINE_LAMBDA {
                if (!is_column) return move_entries(i, begin, end, first, entries.col_step, 1);
                for (int j = begin; j < end; ++j)
                    move_entries(j, i, i + 1, first + (j - begin) * entries.col_step, 0, -1);
            };
            if (IsLoad) move_as(!stored_.is_adjoint);
            move_as(stored_.is_adjoint);
        }
    }

    SPRAT_HOST_INLINE void move_rows() const {
        for (int row = 0; row < rows_; ++row) {
            for (int col = 0; col < cols_; col += width) {
                Scalar* const theirs = stored_.data + row * row_step_ + col * parts;
                Scalar* const ours = line(row, 0) + col;
                const int count = cols_ - col;
                if constexpr (parts == 1 && IsLoad) {
                    merge(ours, register_load_first(theirs, count), count);
                } else if constexpr (parts == 1) {
                    register_store_first(theirs, whole(ours), count);
                } else if constexpr (IsLoad) {
                    Real pair[2]{register_load_first(theirs, 2 * count),
                                 register_load_first(theirs + width, 2 * count - width)};
                    Transposer<Scalar, 2>::split(pair);
                    merge(ours, pair[0], count);
                    merge(ours + Team::width, pair[1] * imaginary_sign_, count);
                } else {
                    Real pair[2]{whole(ours), whole(ours + Team::width) * imaginary_sign_};
                    Transposer<Scalar, 2>::join(pair);
                    register_store_first(theirs, pair[0], 2 * count);
                    register_store_first(theirs + width, pair[1], 2 * count - width);
                }
            }
        }
    }

    SPRAT_HOST_INLINE static Real& whole(Scalar* ours) { return *reinterpret_cast<Real*>(ours); }

    /// A whole store, which later loads need not wait for as they do for a partial one.
    SPRAT_HOST_INLINE static void merge(Scalar* ours, Real value, int count) {
        if (count < width) value = register_lanes<Scalar>() < count ? value : whole(ours);
        whole(ours) = value;
    }

    SPRAT_HOST_INLINE void move_columns() const {
        const bool is_upper = IsLoad && stored_.is_lower && stored_.is_adjoint;
        for (int col = 0; col < cols_; col += width) {
            const int height = (is_upper && col + width < rows_ ? col + width : rows_) * parts;
            const int count = cols_ - col;
            Scalar* columns[width];
            SPRAT_UNROLL_INNER
            for (int i = 0; i < width; ++i)
                columns[i] = stored_.data + (col + (i < count ? i : 0)) * col_step_;
            for (int next = 0; next < height; next += run_length) {
                const int first = next + run_length <= height ? next : height - run_length;
                const auto ours = [&](int i) { return line((first + i) / parts, i % parts) + col; };
                const auto signed_part = [&](int i, Real x) {
                    return i % parts == 1 ? x * imaginary_sign_ : x;
                };
                Real rows[run_length];
                if constexpr (IsLoad) {
                    Runs<Scalar>::load([&](int lane) { return columns[lane] + first; }, rows);
                    SPRAT_UNROLL_INNER
                    for (int i = 0; i < run_length; ++i)
                        merge(ours(i), signed_part(i, rows[i]), count);
                } else {
                    SPRAT_UNROLL_INNER
                    for (int i = 0; i < run_length; ++i) rows[i] = signed_part(i, whole(ours(i)));
                    Runs<Scalar>::store(rows, [&](int lane, const auto& bytes) {
                        if (lane < count)
                            __builtin_memcpy(columns[lane] + first, &bytes, sizeof bytes);
                    });
                }
            }
        }
    }

    teams::Stored<Scalar> stored_;
    teams::Tile<T, Team> tile_;
    teams::RowMap places_;
    int rows_;
    int cols_;
    std::ptrdiff_t row_step_;
    std::ptrdiff_t col_step_;
    Scalar imaginary_sign_;
};

}  // namespace sprat::detail::cpu::SPRAT_INSTRUCTION_SET
