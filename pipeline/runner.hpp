// The pipeline's whole view of a back end.
#pragma once

#include <memory>
#include <sprat/pipeline/options.hpp>

#include "pipeline/slot_pool.hpp"

namespace sprat::pipeline {

/// Made, used and destroyed on the pipeline's thread. A member reports a fault by throwing.
class Runner {
public:
    virtual ~Runner() = default;

    virtual Backend backend() const = 0;
    virtual std::string hardware() const = 0;
    /// Whether started frames advance between calls to `poll`.
    virtual bool is_asynchronous() const = 0;

    /// The slot's inputs may still be arriving: see `Slot::filled`.
    virtual void start(const Slot& slot, std::size_t count) = 0;
    /// For the oldest started frame: its number of failed items, once its results are readable.
    virtual std::optional<std::size_t> poll(const Slot& slot, std::size_t count) = 0;
    /// Looks for a fault that `poll` cannot see. Called now and then during a long wait.
    virtual void check_health() {}
};

/// Both return a warmed runner. Only the second throws `CudaError`.
std::unique_ptr<Runner> make_cpu_runner(const Operation& operation, const SlotPool& pool,
                                        const PipelineOptions& options);
std::unique_ptr<Runner> make_cuda_runner(const Operation& operation, const SlotPool& pool,
                                         const PipelineOptions& options);

/// What a test may replace.
struct Environment {
    std::function<TimePoint()> now;
    std::function<std::unique_ptr<Runner>(const Operation&, const SlotPool&,
                                          const PipelineOptions&)>
        make_runner;
};

}  // namespace sprat::pipeline
