// A warp's 32 items of one operand, on their way through shared memory. Global memory, and above
// all the PCIe bus, is fast only when neighbouring threads touch neighbouring bytes.
#pragma once

#include <sprat/detail/cuda/fetch.cuh>
#include <sprat/detail/kernel_arguments.hpp>

namespace sprat::detail::cuda {

inline constexpr int warp_threads = 32;
inline constexpr unsigned whole_warp = ~0U;

__device__ __forceinline__ int lane() { return static_cast<int>(threadIdx.x % warp_threads); }

/// Holds the scalars [First, First + Size) of each item. All 32 threads call each member, with
/// `__syncwarp` between a transfer and `read` or `write`.
template <class Item, int First = 0, int Size = math::scalar_count<Item>>
class WarpBuffer {
    using Operand = In<Item>;
    using Scalar = typename Operand::Scalar;
    using Chunk = uint4;
    static constexpr int chunk_scalars = sizeof(Chunk) / sizeof(Scalar);
    static constexpr int chunks = warp_threads * Size / chunk_scalars;
    // An odd number of chunks per item keeps the threads on different banks.
    static constexpr bool is_padded = Size % (2 * chunk_scalars) == 0;
    static constexpr int pitch = Size + (is_padded ? chunk_scalars : 0);

public:
    static constexpr int bytes = warp_threads * pitch * sizeof(Scalar);

    __device__ explicit WarpBuffer(unsigned char* shared)
        : scalars_(static_cast<Scalar*>(__builtin_assume_aligned(shared, sizeof(Chunk)))) {}

    /// Starts to fetch each thread's `item`, unless that is null; `await_fetches` ends it.
    /// `is_one_each` says that no two threads share an item.
    __device__ __forceinline__ void fetch(const Access& access, Scalar* item,
                                          bool is_one_each) const {
        move<true>(access, item, is_one_each);
    }

    __device__ __forceinline__ void flush(const Access& access, Scalar* item,
                                          bool is_one_each) const {
        move<false>(access, item, is_one_each);
    }

    /// As `fetch` and `flush`, for `count` items that follow each other from an aligned address.
    __device__ __forceinline__ void fetch_plain(Scalar* items, int count) const {
        move_plain<true>(items, count);
    }
    __device__ __forceinline__ void flush_plain(Scalar* items, int count) const {
        move_plain<false>(items, count);
    }

    /// Calls `visit(scalar of the value, scalar of this thread's item)`, after or before a plain
    /// move.
    template <class Visit>
    __device__ __forceinline__ void pair_plain(const Access& access, Item& value,
                                               Visit visit) const {
        Scalar* const own = scalars_ + lane() * pitch;
        if (Item::rows > 1 && Item::cols > 1 && access.is_column_major) {
#pragma unroll
            for (int i = 0; i < Size; ++i)
                visit(math::scalar_at(value, i), own[column_major_place<Item>(i)]);
        } else {
#pragma unroll
            for (int i = 0; i < Size; ++i) visit(math::scalar_at(value, i), own[i]);
        }
    }

    template <class Value>
    __device__ __forceinline__ void read(const Access& access, Value& value) const {
        SPRAT_UNROLL
        for (int i = 0; i < Size; ++i)
            math::scalar_at(value, First + i) = scalars_[lane() * pitch + i];
        if constexpr (Operand::parts == 2 && Value::rows == Value::cols) {
            if (access.entries.packing == Packing::none) return;
            SPRAT_UNROLL
            for (int i = First / 2; i < (First + Size) / 2; ++i) {
                if (access.entries.is_mirrored(i / Value::cols, i % Value::cols))
                    value[i].imag = -value[i].imag;
            }
        }
    }

    template <class Value>
    __device__ __forceinline__ void write(Value& value) const {
        SPRAT_UNROLL
        for (int i = 0; i < Size; ++i)
            scalars_[lane() * pitch + i] = math::scalar_at(value, First + i);
    }

private:
    template <bool IsFetch, class Piece>
    __device__ __forceinline__ static void copy(Piece* shared, Piece* global) {
        if constexpr (IsFetch) {
            cuda::fetch(shared, global);
        } else {
            *global = *shared;
        }
    }

    template <bool IsFetch>
    __device__ __forceinline__ void move(const Access& access, Scalar* item,
                                         bool is_one_each) const {
        const unsigned live = __ballot_sync(whole_warp, item != nullptr);
        if constexpr (Size == Operand::scalars) {
            if (live == whole_warp && is_one_each && access.is_dense &&
                reinterpret_cast<std::uintptr_t>(access.data) % sizeof(Chunk) == 0) {
                return move_chunks<IsFetch>(reinterpret_cast<Chunk*>(item - lane() * Size));
            }
        }
        if (live == 0) return;
        move_scalars<IsFetch>(scalars_,
                              {access.entries, access.item_step, live,
                               is_one_each && access.indices == nullptr, access.has_unit_padding},
                              item);
    }

    template <bool IsFetch>
    __device__ __forceinline__ void move_plain(Scalar* items, int count) const {
        if (count >= warp_threads) return move_chunks<IsFetch>(reinterpret_cast<Chunk*>(items));
#pragma unroll 1
        for (int i = lane(); i < count * Size; i += warp_threads)
            copy<IsFetch>(scalars_ + i + i / Size * (pitch - Size), items + i);
    }

    template <bool IsFetch>
    __device__ __forceinline__ void move_chunks(Chunk* global) const {
#pragma unroll
        for (int first = 0; first < chunks; first += warp_threads) {
            const unsigned chunk = first + lane();
            const unsigned padding = is_padded ? chunk / (Size / chunk_scalars) : 0;
            if (chunk < chunks)
                copy<IsFetch>(reinterpret_cast<Chunk*>(scalars_) + chunk + padding, global + chunk);
        }
    }

    struct Items {
        EntryLayout entries;
        std::ptrdiff_t step;
        /// A bit for each thread that has one.
        unsigned live;
        bool are_evenly_spaced;
        bool have_unit_padding;
    };

    /// Where a scalar of the buffer is in an item, and whether it is there at all.
    template <bool IsFetch>
    __device__ __forceinline__ static bool locate(const EntryLayout& entries, unsigned scalar,
                                                  std::ptrdiff_t& offset) {
        const int row = (First + scalar) / Operand::parts / Item::cols;
        const int col = (First + scalar) / Operand::parts % Item::cols;
        offset = entries.offset(row, col) + (First + scalar) % Operand::parts;
        return scalar < Size && row < entries.rows && col < entries.cols &&
               (IsFetch || !entries.is_mirrored(row, col));
    }

    __device__ __forceinline__ static void pad(Scalar* buffer, const Items& items) {
#pragma unroll 1
        for (int chunk = lane(); chunk < bytes / sizeof(Chunk); chunk += warp_threads)
            reinterpret_cast<Chunk*>(buffer)[chunk] = {};
        __syncwarp();
#pragma unroll 1
        for (int i = items.entries.rows; items.have_unit_padding && i < Item::rows; ++i) {
            const unsigned scalar = i * (Item::cols + 1) * Operand::parts - First;
            if (scalar < Size) buffer[lane() * pitch + scalar] = 1;
        }
    }

    /// Each thread keeps to one scalar of the item, and the warp covers several items in a step.
    /// Where each scalar has an array of its own, a thread keeps to its item instead. It is not
    /// inlined, so that a dense batch does not wait for its instructions.
    template <bool IsFetch>
    __device__ __noinline__ static void move_scalars(Scalar* buffer, Items items, Scalar* item) {
        __builtin_assume(__isShared(buffer));
        if (IsFetch && (items.entries.rows < Item::rows || items.entries.cols < Item::cols))
            pad(buffer, items);
        const auto move_one = [=](int place, int scalar, Scalar* global) {
            __builtin_assume(__isGlobal(global));
            copy<IsFetch>(buffer + place * pitch + scalar, global);
        };
        std::ptrdiff_t offset = 0;
        if (items.step == Operand::parts) {
#pragma unroll 1
            for (int scalar = 0; scalar < Size; ++scalar) {
                if (locate<IsFetch>(items.entries, scalar, offset) && item != nullptr)
                    move_one(lane(), scalar, item + offset);
            }
            return;
        }
        constexpr int width = Size < warp_threads ? Size : warp_threads;
        constexpr int items_per_step = warp_threads / width;
        const int own_item = lane() / width;
        const auto item_of = [=](int place) {
            return reinterpret_cast<Scalar*>(
                __shfl_sync(whole_warp, reinterpret_cast<std::uintptr_t>(item), place));
        };
        const int leader = __ffs(static_cast<int>(items.live)) - 1;
        Scalar* const own_first = item_of(leader) + (own_item - leader) * items.step;
#pragma unroll 1
        for (int first = 0; first < Size; first += width) {
            const int scalar = first + lane() % width;
            const unsigned due =
                locate<IsFetch>(items.entries, scalar, offset) && own_item < items_per_step
                    ? items.live >> own_item
                    : 0;
            const auto move_all = [&](auto address_of) {
#pragma unroll 2
                for (int n = 0; n < warp_threads; n += items_per_step) {
                    Scalar* const global = address_of(n) + offset;
                    if ((due >> n & 1) != 0) move_one(own_item + n, scalar, global);
                }
            };
            if (items.are_evenly_spaced) {
                move_all([&](int n) { return own_first + n * items.step; });
            } else {
                move_all([&](int n) { return item_of(own_item + n); });
            }
        }
    }

    Scalar* scalars_;
};

}  // namespace sprat::detail::cuda
