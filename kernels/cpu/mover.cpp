#include "kernels/cpu/mover.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <sprat/cpu/transpose.hpp>

namespace sprat::cpu {
namespace {

template <class Scalar>
using Row = SPRAT_INSTRUCTION_SET::Register<Scalar>;

template <int First>
struct Zip {
    static constexpr int source(int lane) { return First + lane / 2 + lane % 2 * 4; }
};
template <int First>
struct Halves {
    static constexpr int source(int lane) { return First + lane % 2 + lane / 2 * 4; }
};

SPRAT_HOST_INLINE void transpose(Row<float> (&rows)[4]) {
    using SPRAT_INSTRUCTION_SET::shuffle;
    const Row<float> low01 = shuffle<float, Zip<0>>(rows[0], rows[1]);
    const Row<float> high01 = shuffle<float, Zip<2>>(rows[0], rows[1]);
    const Row<float> low23 = shuffle<float, Zip<0>>(rows[2], rows[3]);
    const Row<float> high23 = shuffle<float, Zip<2>>(rows[2], rows[3]);
    rows[0] = shuffle<float, Halves<0>>(low01, low23);
    rows[1] = shuffle<float, Halves<2>>(low01, low23);
    rows[2] = shuffle<float, Halves<0>>(high01, high23);
    rows[3] = shuffle<float, Halves<2>>(high01, high23);
}

SPRAT_HOST_INLINE void transpose(Row<double> (&rows)[2]) {
    SPRAT_INSTRUCTION_SET::Transposer<double, 2>::split(rows);
}

}  // namespace

template <class Scalar>
void Mover<Scalar>::plan(const Access& access, const KernelOperand& operand) {
    access_ = &access;
    type_ = &operand.type;
    const int parts = operand.type.parts();
    group_scalars_ = operand.type.rows * operand.type.cols * parts * group;

    const EntryLayout& entries = access.entries;
    const bool by_columns =
        entries.packing == Packing::none && std::abs(entries.row_step) < std::abs(entries.col_step);
    place_count_ = 0;
    for (int outer = 0; outer < (by_columns ? entries.cols : entries.rows); ++outer) {
        for (int inner = 0; inner < (by_columns ? entries.rows : entries.cols); ++inner) {
            const int row = by_columns ? inner : outer;
            const int col = by_columns ? outer : inner;
            for (int part = 0; part < parts && !entries.is_mirrored(row, col); ++part) {
                places_[place_count_++] = {
                    entries.offset(row, col) + part,
                    ((row * operand.type.cols + col) * parts + part) * group};
            }
        }
    }

    run_count_ = 0;
    single_count_ = 0;
    for (int begin = 0, end = 0; begin < place_count_; begin = end) {
        ++end;
        while (end < place_count_ && places_[end].offset == places_[end - 1].offset + 1) ++end;
        int next = begin;
        for (; next + width <= end; next += width) runs_[run_count_++] = next;
        if (next > begin && end - next > 1) {
            runs_[run_count_++] = end - width;  // Overlapping the last run is cheaper than singles.
        } else {
            while (next < end) singles_[single_count_++] = next++;
        }
    }
}

template <class Scalar>
void Mover<Scalar>::load(Scalar* const* items, int count, Scalar* staged) const {
    static_assert(sizeof(Row<Scalar>) == width * sizeof(Scalar),
                  "compile this file for 16-byte registers");
    for (int first = 0; first < count; first += width) {
        Scalar* const lines = staged + staged_index(first);
        const Scalar* sources[width];
        std::copy_n(items + first, width, sources);
        Row<Scalar> rows[width];
        for (int run = 0; run < run_count_; ++run) {
            const Place* const place = &places_[runs_[run]];
            SPRAT_UNROLL
            for (int i = 0; i < width; ++i)
                std::memcpy(&rows[i], sources[i] + place->offset, sizeof rows[i]);
            transpose(rows);
            SPRAT_UNROLL
            for (int i = 0; i < width; ++i)
                *reinterpret_cast<Row<Scalar>*>(lines + place[i].line) = rows[i];
        }
        for (int single = 0; single < single_count_; ++single) {
            const Place place = places_[singles_[single]];
            SPRAT_UNROLL
            for (int i = 0; i < width; ++i) lines[place.line + i] = sources[i][place.offset];
        }
    }
    if (access_->entries.packing != Packing::none) finish_hermitian(staged, count);
}

template <class Scalar>
void Mover<Scalar>::finish_hermitian(Scalar* staged, int count) const {
    const int parts = type_->parts();
    for (int first = 0; first < count; first += group) {
        const auto line = [&](int row, int col) {
            return staged + staged_index(first) + (row * type_->cols + col) * parts * group;
        };
        for (int row = 0; row < access_->entries.rows; ++row) {
            for (int col = 0; col < access_->entries.cols; ++col) {
                if (!access_->entries.is_mirrored(row, col)) continue;
                const Scalar* const source = line(col, row);
                std::memcpy(line(row, col), source, LaneBlock::line_bytes);
                if (parts == 2)
                    std::transform(source + group, source + 2 * group, line(row, col) + group,
                                   std::negate<>());
            }
        }
    }
}

template <class Scalar>
void Mover<Scalar>::store(const Scalar* staged, Scalar* const* items, int count) const {
    for (int first = 0; first < count; first += width) {
        const Scalar* const lines = staged + staged_index(first);
        Scalar* targets[width];
        bool is_whole = true;
        SPRAT_UNROLL
        for (int i = 0; i < width; ++i) {
            targets[i] = items[first + i];
            is_whole = is_whole && targets[i] != nullptr;
        }
        for (int run = 0; run < run_count_; ++run) {
            const Place* const place = &places_[runs_[run]];
            const std::ptrdiff_t offset = place->offset;
            Row<Scalar> rows[width];
            SPRAT_UNROLL
            for (int i = 0; i < width; ++i)
                rows[i] = *reinterpret_cast<const Row<Scalar>*>(lines + place[i].line);
            transpose(rows);
            SPRAT_UNROLL
            for (int i = 0; i < width; ++i) {
                if (is_whole || targets[i] != nullptr)
                    std::memcpy(targets[i] + offset, &rows[i], sizeof rows[i]);
            }
        }
        for (int single = 0; single < single_count_; ++single) {
            const Place place = places_[singles_[single]];
            SPRAT_UNROLL
            for (int i = 0; i < width; ++i) {
                if (is_whole || targets[i] != nullptr)
                    targets[i][place.offset] = lines[place.line + i];
            }
        }
    }
}

template <class Scalar>
void Mover<Scalar>::pad(Scalar* staged, int count) const {
    const EntryLayout& entries = access_->entries;
    if (entries.rows == type_->rows && entries.cols == type_->cols) return;
    const int parts = type_->parts();
    for (int first = 0; first < count; first += group) {
        Scalar* const lines = staged + staged_index(first);
        std::fill_n(lines, group_scalars_, Scalar{0});
        for (int i = entries.rows; access_->has_unit_padding && i < type_->rows; ++i) {
            std::fill_n(lines + i * (type_->cols + 1) * parts * group, group, Scalar{1});
        }
    }
}

template <class Scalar>
void Mover<Scalar>::blank(Scalar* item) const {
    for (int i = 0; i < place_count_; ++i)
        item[places_[i].offset] = std::numeric_limits<Scalar>::quiet_NaN();
}

template class Mover<float>;
template class Mover<double>;

}  // namespace sprat::cpu
