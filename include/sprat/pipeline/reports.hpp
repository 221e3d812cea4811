// What a pipeline tells its user.
#pragma once

#include <sprat/pipeline/options.hpp>

namespace sprat {

/// The answer to a call on a running pipeline. A frame was accepted only if it is `ok` or
/// `abandoned`; after any other, nothing ran and the call may be made again.
enum class [[nodiscard]] Reply : std::uint8_t {
    ok,
    full,
    timed_out,
    stopped,
    would_deadlock,
    backend_failed,
    over_capacity,
    count_mismatch,
    shape_mismatch,
    not_host_memory,
    empty_frame,
    has_callback,
    out_of_range,
    nothing_ready,
    /// From `process` alone: the frame was accepted and goes on, but nobody gets its results.
    abandoned,
    bad_parameters,
    captured_in_future,
    forked,
};

/// The end of an accepted frame. Only the first two come with results.
enum class Outcome : std::uint8_t { on_time, late, dropped, cancelled, failed };
inline constexpr int outcome_count = 5;

/// A sentence that names the cause.
const char* describe(Reply reply);
/// The enumerator's name.
const char* to_string(Reply reply);
const char* to_string(WhenFull value);
const char* to_string(Outcome outcome);
const char* to_string(Backend backend);

struct FrameReport : FrameId {
    Outcome outcome = Outcome::failed;
    /// The items that have results: 0 for a frame that was lost.
    std::size_t count = 0;
    /// The items with any status but `ok` and `skipped`.
    std::size_t failed_items = 0;
    std::size_t skipped_items = 0;
    /// From the capture time to delivery.
    Duration latency{};
};

/// Percentiles are rounded up by at most 3.2%; `max` is exact.
struct Percentiles {
    Duration p50{};
    Duration p90{};
    Duration p99{};
    Duration p999{};
    Duration max{};
};

/// accepted = on_time + late + dropped + cancelled + failed + pending.
struct Statistics {
    std::uint64_t accepted = 0;
    std::uint64_t on_time = 0;
    std::uint64_t late = 0;
    std::uint64_t dropped = 0;
    std::uint64_t cancelled = 0;
    std::uint64_t failed = 0;
    std::uint64_t pending = 0;

    /// Calls that offered a frame and had it refused.
    std::uint64_t refused = 0;
    /// Frames whose deadline passed before their delivery, counted at the deadline.
    std::uint64_t misses = 0;
    std::uint64_t failed_items = 0;
    std::uint64_t skipped_items = 0;
    /// Exceptions that left the callback or a hook.
    std::uint64_t exceptions = 0;
    int free_slots = 0;
    int waiting_producers = 0;

    // Over the frames that were delivered with results.
    Percentiles latency;    ///< Capture to delivery.
    Percentiles queued;     ///< Acceptance to launch.
    Percentiles computing;  ///< Launch to results on the host.
};

}  // namespace sprat
