#include "pipeline/repack.hpp"

#include <algorithm>
#include <array>

namespace sprat::detail::pipeline {
namespace {

// One scalar at a time over this many items keeps the loop tight and the items in cache.
constexpr std::size_t block_items = 64;

/// Calls `move(in the view, in the dense items, whether it is a mirrored imaginary part)`.
template <bool SkipsMirrored, class Scalar, class Move>
void for_each_scalar(const ArrayView& view, std::size_t first, std::size_t count, Scalar* dense,
                     Move move) {
    const EntryLayout entries = view.entries();
    const int parts = view.type.parts();
    const int size = view.type.rows * view.type.cols * parts;
    std::array<Scalar*, block_items> users{};
    std::array<Scalar*, block_items> denses{};
    for (std::size_t begin = 0; begin < count; begin += block_items) {
        std::size_t found = 0;
        for (std::size_t item = begin; item < std::min(count, begin + block_items); ++item) {
            const std::size_t place = view.is_gathered ? view.indices[first + item] : first + item;
            if (place >= view.extent) continue;
            users[found] = static_cast<Scalar*>(view.data) +
                           static_cast<std::ptrdiff_t>(place) * view.item_step;
            denses[found++] = dense + item * size;
        }
        for (int row = 0, scalar = 0; row < view.type.rows; ++row) {
            for (int in_row = 0; in_row < view.type.cols * parts; ++in_row, ++scalar) {
                const int col = in_row >> (parts - 1);
                const int part = in_row & (parts - 1);
                const bool is_mirrored = entries.is_mirrored(row, col);
                if (SkipsMirrored && is_mirrored) continue;
                const std::ptrdiff_t offset = entries.offset(row, col) + part;
                for (std::size_t n = 0; n < found; ++n)
                    move(users[n][offset], denses[n][scalar], is_mirrored && part == 1);
            }
        }
    }
}

template <bool SkipsMirrored, class Move>
void for_each_scalar(const ArrayView& view, std::size_t first, std::size_t count, const void* dense,
                     Move move) {
    void* const scalars = const_cast<void*>(dense);
    if (is_single(view.type.scalar)) {
        for_each_scalar<SkipsMirrored, float>(view, first, count, static_cast<float*>(scalars),
                                              move);
    } else {
        for_each_scalar<SkipsMirrored, double>(view, first, count, static_cast<double*>(scalars),
                                               move);
    }
}

}  // namespace

void pack(const ArrayView& view, std::size_t first, std::size_t count, void* dense) {
    for_each_scalar<false>(
        view, first, count, static_cast<const void*>(dense),
        [](auto user, auto& packed, bool is_conjugate) { packed = is_conjugate ? -user : user; });
}

void unpack(const void* dense, const ArrayView& view, std::size_t first, std::size_t count) {
    for_each_scalar<true>(view, first, count, dense,
                          [](auto& user, auto packed, bool /*unused*/) { user = packed; });
}

}  // namespace sprat::detail::pipeline
