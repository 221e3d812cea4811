// Stands in for the CUDA runner in a build without nvcc.
#include <sprat/error.hpp>

#include "pipeline/runner.hpp"

namespace sprat::pipeline {

std::unique_ptr<Runner> make_cuda_runner(const Operation& /*operation*/, const SlotPool& /*pool*/,
                                         const PipelineOptions& /*options*/) {
    throw CudaError("this build of Sprat has no CUDA support");
}

}  // namespace sprat::pipeline
