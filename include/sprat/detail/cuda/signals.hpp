// How a frame's kernel and the host talk, through mapped host memory.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sprat::detail::cuda {

inline constexpr int block_threads = 128;
/// What a team kernel keeps in shared memory beside its workspaces.
inline constexpr int static_shared_bytes = 64;
/// The rest of what a block can have on a consumer GPU.
inline constexpr int portable_shared_bytes = (99 << 10) - static_shared_bytes;

/// What one block tells the host when its results are readable there. Each has a cache line to
/// itself, so that the host's polling does not hold up the other blocks' writes.
struct alignas(64) BlockReport {
    static constexpr std::uint32_t pending = 0;
    /// The inputs did not arrive in time, and nothing was computed.
    static constexpr std::uint32_t starved = 1;
    /// Plus one for each failed item, and `one_skipped` for each skipped one.
    static constexpr std::uint32_t done = 2;
    static constexpr std::uint32_t one_skipped = 1U << 16;

    std::uint32_t word;
    /// With sums, only the block that finishes last reports, and these hold the counts of all.
    std::uint64_t counts[2];
};

/// Nonzero once the producer has written one block's inputs. Each block has its own line, since
/// the GPU serialises reads of one address, at a microsecond each.
struct alignas(128) BlockArrival {
    std::uint32_t word;
};

/// Only the last blocks of a frame have one, and those come in reverse order.
inline constexpr unsigned max_awaited_blocks = 512;

/// An operation with sums runs in at most this many blocks, each for several rounds if need be.
inline constexpr int max_sum_blocks = 1024;

/// For a frame whose arguments point to a copy of the slot in device memory.
struct Mirror {
    /// The bytes from an address in the copy to the same place in the slot.
    std::ptrdiff_t to_slot = 0;
    /// A bit for each operand that is in the slot.
    unsigned operands = 0;
};

/// Device memory of one launch, for the tiles that a block's shared memory lacks room for. It has a
/// slot for each block that can run at once.
struct FarTiles {
    /// A word for each slot, which is zero while the slot is free; then the slots. Null if every
    /// tile fits in shared memory.
    int* memory = nullptr;
    int slots = 0;
    int slot_bytes = 0;
    static constexpr int header_bytes = 4096;
};

/// The part of a launch that only the GPU has.
struct LaunchContext {
    /// For sums: a counter that starts at zero, then each block's sums and its two counts.
    double* scratch = nullptr;
    /// For sums, if not null: the failed and the skipped items.
    std::uint64_t* counts = nullptr;
    /// For sums: how many blocks' worth of items each block takes.
    int rounds = 1;
    /// Null in a batch call.
    BlockReport* reports = nullptr;
    /// Null if the inputs are complete at the launch.
    BlockArrival* arrivals = nullptr;
    /// For teams, in a frame.
    Mirror mirror{};
    FarTiles far{};
};

}  // namespace sprat::detail::cuda
