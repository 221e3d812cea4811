// A warp's 32 dense items of one operand, on their way through shared memory. Global memory, and
// above all the PCIe bus, is fast only for whole lines moved 16 bytes per thread.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <sprat/math/matrix.hpp>

namespace sprat::cuda {

inline constexpr int warp_threads = 32;

/// All 32 threads call each member, with `__syncwarp` between a transfer and `read` or `write`.
template <class Item>
class WarpTile {
    using Scalar = typename Item::Element;
    using Chunk = uint4;
    static constexpr int item_chunks = sizeof(Item) / sizeof(Chunk);
    static constexpr int chunks = warp_threads * sizeof(Item) / sizeof(Chunk);
    static constexpr int chunk_scalars = sizeof(Chunk) / sizeof(Scalar);
    // An odd number of chunks per item keeps the threads on different banks.
    static constexpr bool is_padded = sizeof(Item) % (2 * sizeof(Chunk)) == 0;
    static constexpr int pitch = Item::size + (is_padded ? chunk_scalars : 0);

public:
    static constexpr int bytes = warp_threads * pitch * sizeof(Scalar);

    __device__ explicit WarpTile(unsigned char* shared)
        : scalars_(static_cast<Scalar*>(__builtin_assume_aligned(shared, sizeof(Chunk)))) {}

    /// Starts to fetch `count` items; `__pipeline_wait_prior` ends it.
    __device__ void fetch(const Item* items, int count) const {
        const auto* source = reinterpret_cast<const Scalar*>(items);
        for_each_piece(count, [&](Scalar* shared, int offset, auto piece) {
            __pipeline_memcpy_async(shared, source + offset, sizeof piece);
        });
    }

    __device__ void flush(Item* items, int count) const {
        auto* target = reinterpret_cast<Scalar*>(items);
        for_each_piece(count, [&](const Scalar* shared, int offset, auto piece) {
            using Piece = decltype(piece);
            *reinterpret_cast<Piece*>(target + offset) = *reinterpret_cast<const Piece*>(shared);
        });
    }

    __device__ void read(Item& item) const {
#pragma unroll
        for (int i = 0; i < Item::size; ++i) item[i] = scalars_[lane() * pitch + i];
    }

    __device__ void write(const Item& item) const {
#pragma unroll
        for (int i = 0; i < Item::size; ++i) scalars_[lane() * pitch + i] = item[i];
    }

private:
    __device__ static unsigned lane() { return threadIdx.x % warp_threads; }

    __device__ Scalar* place(unsigned offset) const {
        return scalars_ + offset + (is_padded ? offset / Item::size * chunk_scalars : 0);
    }

    /// Chunks for a whole tile; scalars for the last one, so that nothing past it is touched.
    template <class Move>
    __device__ void for_each_piece(int count, Move move) const {
        if (count == warp_threads) {
#pragma unroll
            for (int first = 0; first < chunks; first += warp_threads) {
                const unsigned offset = (first + lane()) * chunk_scalars;
                if (first + lane() < chunks) move(place(offset), offset, Chunk{});
            }
        } else {
#pragma unroll 1
            for (int offset = lane(); offset < count * Item::size; offset += warp_threads) {
                move(place(offset), offset, Scalar{});
            }
        }
    }

    Scalar* scalars_;
};

}  // namespace sprat::cuda
