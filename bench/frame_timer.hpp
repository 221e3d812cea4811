// One frame at a time through a spinning pipeline.
#pragma once

#include <sprat/pipeline/runtime.hpp>

#include "bench/row.hpp"
#include "pipeline/copy_in.hpp"

namespace sprat::bench {

/// The moments of one frame's trip.
struct FrameTimes {
    TimePoint begun;
    TimePoint copied_in;
    TimePoint delivered;
    TimePoint read;

    /// Fair only if nothing was launched before the copy in ended.
    double frame_us() const { return microseconds(copied_in, delivered); }
    double trip_us() const { return microseconds(begun, read); }
};

class FrameTimer {
public:
    /// Results are read into `job`.
    FrameTimer(support::Job& job, Backend backend)
        : job_(job),
          pipeline_(job.operation(), options(job, backend), [this](const RuntimeResult& result) {
              times_.delivered = Clock::now();
              if (result.outcome != Outcome::failed) job_.store_results(result, 0, 0, result.count);
              times_.read = Clock::now();
          }) {
        job.inputs(0, job.count(), inputs_);
    }

    /// With the copying `submit`, which starts the back end during the copy.
    FrameTimes submit() {
        const TimePoint begun = Clock::now();
        const Reply reply = pipeline_.submit(inputs_);
        return await(reply, begun, Clock::now());
    }

    /// With `acquire`, so that nothing starts before the slot is full.
    FrameTimes fill_then_submit() {
        const TimePoint begun = Clock::now();
        RuntimeFrame frame = pipeline_.acquire(job_.count());
        for (std::size_t i = 0; frame && i < inputs_.size(); ++i) {
            detail::pipeline::copy_items(
                inputs_[i], frame.operand(static_cast<int>(i)).data, 0, job_.count(),
                pipeline_.backend() == Backend::cuda ? detail::pipeline::Caching::bypassed
                                                     : detail::pipeline::Caching::cached);
        }
        detail::pipeline::finish_copies();
        const TimePoint copied_in = Clock::now();
        return await(frame.submit(), begun, copied_in);
    }

private:
    static PipelineOptions options(const support::Job& job, Backend backend) {
        PipelineOptions result;
        result.capacity = job.count();
        result.backend = backend;
        result.spin = true;
        return result;
    }

    FrameTimes await(Reply reply, TimePoint begun, TimePoint copied_in) {
        require(reply);
        require(pipeline_.flush());
        return {begun, copied_in, times_.delivered, times_.read};
    }

    support::Job& job_;
    std::vector<ArrayView> inputs_;
    FrameTimes times_;
    RuntimePipeline pipeline_;
};

}  // namespace sprat::bench
