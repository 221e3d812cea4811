// Stands in for the CUDA runner in a build without nvcc.
#include <sprat/error.hpp>

#include "pipeline/runner.hpp"

namespace sprat::detail::pipeline {

int callers_gpu() { return 0; }

std::unique_ptr<Runner> make_cuda_runner(const Operation& /*operation*/, const SlotPool& /*pool*/,
                                         const PipelineOptions& /*options*/) {
    throw CudaError("this build of Sprat has no CUDA support");
}

}  // namespace sprat::detail::pipeline
