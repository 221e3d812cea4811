// Batch calls on the caller's stream.
#include "kernels/cuda/launch.hpp"

#include <limits>
#include <sprat/batch.hpp>
#include <sprat/cuda/signals.hpp>

#include "kernels/arguments.hpp"
#include "kernels/cuda/device.hpp"

namespace sprat {
namespace cuda {
namespace {

void require_reachable(const Operation& operation, const char* name, const void* data, int device) {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, data), "looking up a pointer");
    if (attributes.type == cudaMemoryTypeDevice && attributes.devicePointer != data) {
        throw Error(operand_label(operation, name) + " is on GPU " +
                    std::to_string(attributes.device) + ", but the current GPU is " +
                    std::to_string(device));
    }
    if (attributes.type == cudaMemoryTypeUnregistered || attributes.devicePointer != data) {
        throw Error(operand_label(operation, name) +
                    " is in host memory that the GPU cannot reach; use sprat::Cpu or a Pipeline");
    }
}

/// Whether `kernel` was compiled with the wait that makes it safe to start before its predecessor
/// in the stream has ended.
bool can_start_early([[maybe_unused]] const void* kernel) {
#if CUDART_VERSION >= 12030  // Earlier versions cannot capture such a launch.
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
    return attributes.ptxVersion >= 90;
#else
    return false;
#endif
}

}  // namespace

void check(cudaError_t result, const char* action) {
    if (result == cudaSuccess) return;
    cudaGetLastError();  // Reported here, so the caller's next check must not see it again.
    throw CudaError(std::string("CUDA failed while ") + action + ": " + cudaGetErrorString(result));
}

int current_device() {
    int device = 0;
    check(cudaGetDevice(&device), "looking for a GPU");
    return device;
}

LaunchPlan::LaunchPlan(const Operation& operation, const KernelArguments& arguments)
    : kernel(operation.cuda.dense), block_items(block_threads / arguments.columns) {
    for (std::size_t i = 0; i < operation.operands.size(); ++i) {
        const Access& access = arguments.operands[i];
        if (!access.is_dense || reinterpret_cast<std::uintptr_t>(access.data) % 16 != 0) {
            kernel = operation.cuda.strided;
        }
    }
}

}  // namespace cuda

void batch::run(Cuda where, const Operation& operation, Span<const ArrayView> operands,
                Span<Status> status) {
    check_arguments(operation, operands, status);
    const int device = cuda::current_device();
    if (status.empty()) return;
    for (std::size_t i = 0; i < operands.size(); ++i) {
        cuda::require_reachable(operation, operation.operands[i].name, operands[i].data, device);
    }
    cuda::require_reachable(operation, "status", status.data(), device);

    KernelArguments arguments = make_arguments(operation, operands, status);
    const cuda::LaunchPlan plan(operation, arguments);
    const std::size_t blocks = plan.blocks(status.size());
    if (blocks > static_cast<std::size_t>(std::numeric_limits<int>::max())) {
        throw Error(std::string(operation.name) + ": too many items for one launch");
    }
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(static_cast<unsigned>(blocks));
    config.blockDim = dim3(cuda::block_threads);
    config.stream = where.stream;
    config.attrs = &early;
    config.numAttrs = cuda::can_start_early(plan.kernel) ? 1 : 0;
    cuda::FrameSignals none;
    std::array<void*, 2> parameters{&arguments, &none};
    cuda::check(cudaLaunchKernelExC(&config, plan.kernel, parameters.data()), "launching a kernel");
}

}  // namespace sprat
