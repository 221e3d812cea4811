#include <array>
#include <sprat/pipeline/reports.hpp>

namespace sprat {

const char* describe(Reply reply) {
    switch (reply) {
        case Reply::ok: return "ok";
        case Reply::full: return "the pipeline is full";
        case Reply::timed_out: return "the timeout passed";
        case Reply::stopped: return "the pipeline was stopped";
        case Reply::would_deadlock: return "only the calling thread itself could end this wait";
        case Reply::backend_failed: return "the back end has failed; fault() says how";
        case Reply::over_capacity: return "there are more items than the pipeline's capacity";
        case Reply::count_mismatch: return "the inputs differ in their number of items";
        case Reply::shape_mismatch:
            return "the views' shapes, types or kinds do not suit the operation";
        case Reply::not_host_memory: return "an input is null or in device memory, not host memory";
        case Reply::empty_frame:
            return "the frame or result has no slot: it was submitted or moved already";
        case Reply::has_callback: return "poll and process need a pipeline without a callback";
        case Reply::out_of_range: return "the items lie past those that were uploaded";
        case Reply::nothing_ready: return "no result is ready";
        case Reply::abandoned:
            return "the frame was accepted, but its results are discarded: the timeout passed, or "
                   "an earlier result was never polled";
        case Reply::bad_parameters: return "the operation cannot take this frame's parameters";
        case Reply::captured_in_future:
            return "the capture time is in the future; it must be on the monotonic clock";
        case Reply::forked:
            return "the pipeline was made before a fork, and works only in the parent";
    }
    return "unknown reply";
}

const char* to_string(Outcome outcome) {
    constexpr std::array<const char*, outcome_count> names{"on_time", "late", "dropped",
                                                           "cancelled", "failed"};
    return names.at(static_cast<std::size_t>(outcome));
}

const char* to_string(Backend backend) {
    constexpr std::array names{"auto", "cpu", "cuda"};
    return names.at(static_cast<std::size_t>(backend));
}

}  // namespace sprat
