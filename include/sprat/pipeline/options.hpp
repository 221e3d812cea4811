#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace sprat {

using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;
using TimePoint = Clock::time_point;

/// A timeout that never ends.
inline constexpr Duration forever = Duration::max();

enum class Backend : std::uint8_t {
    automatic,  ///< CUDA if a warm-up launch succeeds, the CPU otherwise.
    cpu,
    cuda,
};

/// What happens to a new frame when no slot is free.
enum class WhenFull : std::uint8_t {
    block,        ///< The producer waits its turn. Nothing is lost.
    reject,       ///< The new frame is refused.
    drop_oldest,  ///< The oldest frame not yet launched is dropped. Needs a depth of 3 or more.
};

enum class StopMode : std::uint8_t {
    drain,   ///< Compute every accepted frame.
    cancel,  ///< Frames not yet launched get the outcome `cancelled`.
};

/// Identifies an accepted frame.
struct FrameId {
    std::uint64_t sequence = 0;  ///< Its place in submit order: 0, 1, 2 and so on.
    std::uint64_t tag = 0;
};

struct PipelineOptions {
    static constexpr std::size_t max_capacity = std::size_t{1} << 24;
    static constexpr int max_depth = 64;
    static constexpr Duration max_deadline = std::chrono::hours(24);
    /// With this many outcomes undelivered, the pipeline is full even if a slot is free.
    static constexpr std::size_t max_pending = 256;

    /// The most items in one frame.
    std::size_t capacity = 4096;
    /// The most items in an `Indexed` operand. By default, `capacity`.
    std::optional<std::size_t> indexed_capacity;
    Backend backend = Backend::automatic;
    /// From a frame's capture time to its delivery.
    Duration deadline = std::chrono::milliseconds(100);

    /// The number of slots.
    int depth = 2;
    WhenFull when_full = WhenFull::block;
    /// Drops a frame that is past its deadline when its turn comes, instead of computing it.
    bool drop_overdue = false;

    /// Called once for each frame whose deadline passes before its delivery, at that moment. It
    /// may run on any thread, and on two at once.
    std::function<void(const FrameId&)> on_miss;
    /// In a pipeline without a callback: called on the pipeline's thread when `poll` has new
    /// results.
    std::function<void()> on_ready;

    /// The most threads that share each frame on the CPU back end.
    int cpu_threads = 1;
    /// By default, the constructing thread's current GPU.
    std::optional<int> gpu;
    /// As for `cudaStreamCreateWithPriority`: lower numbers run first.
    int stream_priority = 0;
    /// Waits by spinning instead of sleeping: the lowest latency, for a whole core. At a real-time
    /// priority it is refused, unless Linux lets such threads run without pause.
    bool spin = false;
    /// The cores that the pipeline's threads may use; empty for all.
    std::vector<int> cpu_affinity;
    /// 1 to 98 runs the pipeline's threads under SCHED_FIFO; 0 leaves them as they are.
    int realtime_priority = 0;
};

struct FrameOptions {
    /// A capture time further ahead than this is refused: it must come from another clock.
    static constexpr Duration max_capture_lead = std::chrono::seconds(1);

    /// Comes back with the result.
    std::uint64_t tag = 0;
    /// When the deadline starts, on `Clock`. By default, on entry to `acquire`, `submit` or
    /// `process`.
    std::optional<TimePoint> captured = std::nullopt;
    /// The longest wait for a slot; in `process`, for the slot and the result together.
    Duration timeout = forever;
};

}  // namespace sprat
