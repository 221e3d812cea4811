// The pipeline's whole view of a back end.
#pragma once

#include <memory>
#include <sprat/pipeline/options.hpp>

#include "pipeline/intake.hpp"
#include "pipeline/residents.hpp"

namespace sprat::detail::pipeline {

/// Made, used and destroyed on the pipeline's thread. A member reports a fault by throwing.
class Runner {
public:
    virtual ~Runner() = default;

    virtual Backend backend() const = 0;
    virtual std::string hardware() const = 0;
    /// Whether started frames advance between calls to `poll`.
    virtual bool is_asynchronous() const = 0;

    /// It may outlast the runner.
    virtual std::shared_ptr<const Intake> intake() const { return std::make_shared<Intake>(); }

    /// The slot's inputs may still be arriving: see `FrameHeader::filled`.
    virtual void start(const Slot& slot, std::size_t count) = 0;
    /// For the oldest started frame: its counts, once its results are readable.
    virtual std::optional<ItemCounts> poll(const Slot& slot, std::size_t count) = 0;
    /// Brings a few of the results that `poll` has seen so far into this thread's cache.
    virtual void prefetch_results(const Slot& /*slot*/) {}
    /// Looks for a fault that `poll` cannot see. Called now and then during a long wait.
    virtual void check_health() {}

    virtual Residents& residents() = 0;
    /// Between host memory and a resident array, while no frame runs. Returns when it is done.
    virtual void copy(void* target, const void* source, std::size_t bytes) = 0;
};

/// Both return a warmed runner. Only the second throws `CudaError`.
std::unique_ptr<Runner> make_cpu_runner(const Operation& operation, const SlotPool& pool,
                                        const PipelineOptions& options);
std::unique_ptr<Runner> make_cuda_runner(const Operation& operation, const SlotPool& pool,
                                         const PipelineOptions& options);

/// The GPU of the calling thread, or 0 if that is unknown. Making a runner then reports why.
int callers_gpu();

/// What a test may replace.
struct Environment {
    std::function<TimePoint()> now;
    std::function<std::unique_ptr<Runner>(const Operation&, const SlotPool&,
                                          const PipelineOptions&)>
        make_runner;
    std::function<bool()> has_other_threads{};
};

}  // namespace sprat::detail::pipeline
