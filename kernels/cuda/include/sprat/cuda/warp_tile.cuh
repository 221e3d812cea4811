// A warp's 32 items of one operand, on their way through shared memory. Global memory, and above
// all the PCIe bus, is fast only when neighbouring threads touch neighbouring bytes.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <sprat/kernel_arguments.hpp>

#if defined(SPRAT_COMPACT_CODE)
#define SPRAT_DEVICE_STEP __device__ __noinline__
#else
#define SPRAT_DEVICE_STEP __device__ __forceinline__
#endif

namespace sprat::cuda {

inline constexpr int warp_threads = 32;
inline constexpr unsigned whole_warp = ~0U;

__device__ __forceinline__ int lane() { return static_cast<int>(threadIdx.x % warp_threads); }

/// Holds the scalars [First, First + Size) of each item. All 32 threads call each member, with
/// `__syncwarp` between a transfer and `read` or `write`.
template <class Item, int First = 0, int Size = math::scalar_count<Item>>
class WarpTile {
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

    __device__ explicit WarpTile(unsigned char* shared)
        : scalars_(static_cast<Scalar*>(__builtin_assume_aligned(shared, sizeof(Chunk)))) {}

    /// Starts to fetch each thread's `item`, unless that is null; `__pipeline_wait_prior` ends it.
    /// `is_whole` says that the warp has 32 consecutive items.
    SPRAT_DEVICE_STEP void fetch(const Access& access, Scalar* item, bool is_whole) const {
        move<true>(access, item, is_whole, [](auto* shared, const auto* global) {
            __pipeline_memcpy_async(shared, global, sizeof *shared);
        });
    }

    SPRAT_DEVICE_STEP void flush(const Access& access, Scalar* item, bool is_whole) const {
        move<false>(access, item, is_whole,
                    [](const auto* shared, auto* global) { *global = *shared; });
    }

    /// As `fetch` and `flush`, for `count` items that follow each other from an aligned address.
    __device__ __forceinline__ void fetch_plain(Scalar* items, int count) const {
        move_plain(items, count, [](auto* shared, const auto* global) {
            __pipeline_memcpy_async(shared, global, sizeof *shared);
        });
    }
    __device__ __forceinline__ void flush_plain(Scalar* items, int count) const {
        move_plain(items, count, [](const auto* shared, auto* global) { *global = *shared; });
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
    template <bool IsFetch, class Copy>
    __device__ __forceinline__ void move(const Access& access, Scalar* item, bool is_whole,
                                         Copy copy) const {
        if constexpr (Size == Operand::scalars) {
            if (is_whole && access.is_dense &&
                reinterpret_cast<std::uintptr_t>(access.data) % sizeof(Chunk) == 0) {
                return move_chunks(reinterpret_cast<Chunk*>(item - lane() * Size), copy);
            }
        }
        move_scalars<IsFetch>(access, item, copy);
    }

    template <class Copy>
    __device__ __forceinline__ void move_plain(Scalar* items, int count, Copy copy) const {
        if (count >= warp_threads) return move_chunks(reinterpret_cast<Chunk*>(items), copy);
#pragma unroll 1
        for (int i = lane(); i < count * Size; i += warp_threads)
            copy(scalars_ + i + i / Size * (pitch - Size), items + i);
    }

    template <class Copy>
    __device__ __forceinline__ void move_chunks(Chunk* global, Copy copy) const {
#pragma unroll
        for (int first = 0; first < chunks; first += warp_threads) {
            const unsigned chunk = first + lane();
            const unsigned padding = is_padded ? chunk / (Size / chunk_scalars) : 0;
            if (chunk < chunks)
                copy(reinterpret_cast<Chunk*>(scalars_) + chunk + padding, global + chunk);
        }
    }

    /// Each thread keeps to one scalar of the item, and the warp covers several items in a step.
    /// Where each scalar has an array of its own, a thread keeps to its item instead.
    template <bool IsFetch, class Copy>
    __device__ __forceinline__ void move_scalars(const Access& access, Scalar* item,
                                                 Copy copy) const {
        constexpr int usual_width = Size < warp_threads ? Size : warp_threads;
        const bool is_planar = access.item_step == Operand::parts;
        const int width = is_planar ? 1 : usual_width;
        const int items_per_step = is_planar ? warp_threads : warp_threads / usual_width;
        const int own_item = is_planar ? lane() : lane() / usual_width;
        const int own_scalar = is_planar ? 0 : lane() % usual_width;
#pragma unroll 1
        for (int first = 0; first < Size; first += width) {
            const int scalar = first + own_scalar;
            const int part = (First + scalar) % Operand::parts;
            const int row = (First + scalar) / Operand::parts / Item::cols;
            const int col = (First + scalar) / Operand::parts % Item::cols;
            const bool is_padding = row >= access.entries.rows || col >= access.entries.cols;
            const bool has_work =
                scalar < Size && own_item < items_per_step &&
                (IsFetch || !(is_padding || access.entries.is_mirrored(row, col)));
            const Scalar padding = access.has_unit_padding && row == col && part == 0 ? 1 : 0;
            const std::ptrdiff_t offset = access.entries.offset(row, col) + part;
            // Shuffles first: with a branch between them, each would wait for the last.
            constexpr int together = 4;
#pragma unroll 1
            for (int n = own_item; n < own_item + warp_threads; n += together * items_per_step) {
                Scalar* globals[together];
#pragma unroll
                for (int k = 0; k < together; ++k) {
                    globals[k] = reinterpret_cast<Scalar*>(
                        __shfl_sync(whole_warp, reinterpret_cast<std::uintptr_t>(item),
                                    n + k * items_per_step));
                }
#pragma unroll
                for (int k = 0; k < together; ++k) {
                    const int place = n + k * items_per_step;
                    const bool is_due = has_work && place < warp_threads && globals[k] != nullptr;
                    Scalar* const shared = scalars_ + place * pitch + scalar;
                    if (IsFetch && is_due && is_padding) *shared = padding;
                    if (is_due && !is_padding) copy(shared, globals[k] + offset);
                }
            }
        }
    }

    Scalar* scalars_;
};

}  // namespace sprat::cuda
