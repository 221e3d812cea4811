#include <sprat/pipeline/reports.hpp>

namespace sprat {
namespace {

struct ReplyText {
    const char* name;
    const char* description;
};

ReplyText text_of(Reply reply) {
    switch (reply) {
        case Reply::ok: return {"ok", "ok"};
        case Reply::full: return {"full", "the pipeline is full"};
        case Reply::timed_out: return {"timed_out", "the timeout passed"};
        case Reply::stopped: return {"stopped", "the pipeline was stopped"};
        case Reply::would_deadlock:
            return {"would_deadlock", "only the calling thread itself could end this wait"};
        case Reply::backend_failed:
            return {"backend_failed", "the back end has failed; fault() says how"};
        case Reply::over_capacity:
            return {"over_capacity", "there are more items than the pipeline's capacity"};
        case Reply::count_mismatch:
            return {"count_mismatch", "the inputs differ in their number of items"};
        case Reply::shape_mismatch:
            return {"shape_mismatch",
                    "the views' shapes, types or kinds do not suit the operation"};
        case Reply::not_host_memory:
            return {"not_host_memory", "an input is null or in device memory, not host memory"};
        case Reply::empty_frame:
            return {"empty_frame",
                    "the frame or result has no slot: it was submitted or moved already"};
        case Reply::has_callback:
            return {"has_callback", "poll and process need a pipeline without a callback"};
        case Reply::out_of_range:
            return {"out_of_range", "the items lie past those that were uploaded"};
        case Reply::nothing_ready: return {"nothing_ready", "no result is ready"};
        case Reply::abandoned:
            return {"abandoned",
                    "the frame was accepted, but its results are discarded: the timeout passed, or "
                    "an earlier result was never polled"};
        case Reply::bad_parameters:
            return {"bad_parameters", "the operation cannot take this frame's parameters"};
        case Reply::captured_in_future:
            return {"captured_in_future",
                    "the capture time is in the future; it must be on the monotonic clock"};
        case Reply::forked:
            return {"forked", "the pipeline was made before a fork, and works only in the parent"};
    }
    return {nullptr, "unknown reply"};
}

}  // namespace

const char* describe(Reply reply) { return text_of(reply).description; }
const char* to_string(Reply reply) { return text_of(reply).name; }

const char* to_string(Outcome outcome) {
    switch (outcome) {
        case Outcome::on_time: return "on_time";
        case Outcome::late: return "late";
        case Outcome::dropped: return "dropped";
        case Outcome::cancelled: return "cancelled";
        case Outcome::failed: return "failed";
    }
    return nullptr;
}

const char* to_string(Backend backend) {
    switch (backend) {
        case Backend::automatic: return "auto";
        case Backend::cpu: return "cpu";
        case Backend::cuda: return "cuda";
    }
    return nullptr;
}

const char* to_string(WhenFull value) {
    switch (value) {
        case WhenFull::block: return "block";
        case WhenFull::reject: return "reject";
        case WhenFull::drop_oldest: return "drop_oldest";
    }
    return nullptr;
}

}  // namespace sprat
