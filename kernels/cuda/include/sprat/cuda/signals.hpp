// How a frame's kernel and the host talk, through mapped host memory.
#pragma once

#include <cstdint>

namespace sprat::cuda {

inline constexpr int block_threads = 128;

/// What one block tells the host when its results are readable there. Each has a cache line to
/// itself, so that the host's polling does not hold up the other blocks' writes.
struct alignas(64) BlockReport {
    static constexpr std::uint32_t pending = 0;
    /// The inputs did not arrive in time, and nothing was computed.
    static constexpr std::uint32_t starved = 1;
    /// Plus the number of failed items.
    static constexpr std::uint32_t done = 2;

    std::uint32_t word;
};

/// Nonzero once the producer has written one block's inputs. Each block has its own line, since
/// the GPU serialises reads of one address, at a microsecond each.
struct alignas(128) BlockArrival {
    std::uint32_t word;
};

/// All null in a batch call.
struct FrameSignals {
    BlockReport* reports = nullptr;
    /// Null if the inputs are complete at the launch.
    BlockArrival* arrivals = nullptr;
};

}  // namespace sprat::cuda
