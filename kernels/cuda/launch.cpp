// Batch calls on the caller's stream.
#include "kernels/cuda/launch.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <limits>
#include <sprat/batch.hpp>
#include <sprat/detail/cuda/tuning.hpp>
#include <tuple>

#include "kernels/arguments.hpp"
#include "kernels/cuda/device.hpp"
#include "kernels/parameters.hpp"

namespace sprat {
namespace detail::cuda {
namespace {

/// What a block may have without asking the driver for more.
constexpr int default_shared_bytes = (48 << 10) - static_shared_bytes;
std::atomic<bool> has_limited_shared_memory{false};

int limit_of_gpu(cudaDeviceAttr limit) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, limit, current_device()), "asking for the GPU's limits");
    return value;
}

int max_shared_bytes() {
    const int bytes = limit_of_gpu(cudaDevAttrMaxSharedMemoryPerBlockOptin) - static_shared_bytes;
    return has_limited_shared_memory ? std::min(bytes, portable_shared_bytes) : bytes;
}

bool is_capturing(cudaStream_t stream) {
    cudaStreamCaptureStatus capture{};
    check(cudaStreamIsCapturing(stream, &capture), "asking about the stream");
    return capture == cudaStreamCaptureStatusActive;
}

/// `memory` is where the caller says that it is.
void require_reachable(const Operation& operation, const char* name, const void* data,
                       Memory memory, int device, cudaStream_t stream) {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, data), "looking up a pointer");
    // What `cudaMallocAsync` gives inside a capture is unknown to the driver until the graph runs.
    if (attributes.type == cudaMemoryTypeUnregistered && memory == Memory::device &&
        is_capturing(stream))
        return;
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
bool can_start_early([[maybe_unused]] const void* kernel, [[maybe_unused]] int device) {
#if CUDART_VERSION >= 12030  // Earlier versions cannot capture such a launch.
    // Asking is slow beside a launch, so the last few answers are kept.
    thread_local std::array<std::tuple<const void*, int, bool>, 13> answers;
    auto& [known_kernel, known_device, answer] =
        answers[std::hash<const void*>()(kernel) % answers.size()];
    if (known_kernel != kernel || known_device != device) {
        cudaFuncAttributes attributes{};
        check(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
        std::tie(known_kernel, known_device, answer) =
            std::tuple(kernel, device, attributes.ptxVersion >= 90);
    }
    return answer;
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

void limit_shared_memory(bool is_limited) { has_limited_shared_memory = is_limited; }

void require_kernels(const Operation& operation) {
    if (implementation_of(operation).gpu.kernels.general == nullptr)
        throw CudaError("the operation has no GPU kernel: it was not compiled by nvcc");
}

const void* prepare_kernel(const Operation& operation, const Grid& grid,
                           KernelArguments& arguments) {
    const Bound<CudaKernels>& gpu = implementation_of(operation).gpu;
    arguments.team.near_tiles = static_cast<std::uint8_t>(grid.near_tiles);
    if (grid.shared_bytes > default_shared_bytes) {
        check(cudaFuncSetAttribute(gpu.kernels.general, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   max_shared_bytes()),
              "asking for shared memory");
    }
    const bool is_plain =
        arguments.columns == 1 && !arguments.has_preset_status &&
        std::all_of(arguments.operands, arguments.operands + gpu.operands.size(),
                    [](const Access& access) {
                        return (access.is_dense || access.is_column_major) &&
                               reinterpret_cast<std::uintptr_t>(access.data) % 16 == 0;
                    });
    return is_plain && gpu.kernels.plain != nullptr ? gpu.kernels.plain : gpu.kernels.general;
}

Grid::Grid(const Operation& operation, std::size_t count) {
    const Bound<CudaKernels>& gpu = implementation_of(operation).gpu;
    const CudaKernels& kernels = gpu.kernels;
    block_items = block_threads / gpu.columns;
    if (kernels.team_threads > 0) {
        const int tiles = kernels.tiles(gpu.team.routine);
        const int tile_bytes = teams::padded(gpu.team.size) * kernels.tile_row_bytes;
        const auto team_bytes = [&] { return kernels.line_bytes + near_tiles * tile_bytes; };
        near_tiles = tiles;
        if (team_bytes() > default_shared_bytes) {
            const int limit = std::max(max_shared_bytes(), portable_shared_bytes);
            near_tiles = std::min(tiles, (limit - kernels.line_bytes) / tile_bytes);
        }
        if (near_tiles < tiles) {
            // Such a block has over half of a multiprocessor's shared memory, so it runs there
            // alone.
            constexpr int most = FarTiles::header_bytes / sizeof(int);
            far.slots = std::min(limit_of_gpu(cudaDevAttrMultiProcessorCount), most);
            far.slots = static_cast<int>(std::min<std::size_t>(far.slots, count));
            far.slot_bytes = (tiles - near_tiles) * tile_bytes;
        }
        threads =
            std::max(kernels.team_threads,
                     team_bytes() * 64 / kernels.team_threads > Tuning::max_block_bytes ? 32 : 64);
        block_items = threads / kernels.team_threads;
        shared_bytes = static_cast<int>(block_items) * team_bytes();
    }
    blocks = (count + block_items - 1) / block_items;
    if (!operation.has(Role::sum)) return;
    blocks = std::max<std::size_t>(blocks, 1);
    rounds = static_cast<int>((blocks + max_sum_blocks - 1) / max_sum_blocks);
    blocks = (blocks + rounds - 1) / rounds;
}

}  // namespace detail::cuda

void batch::run(Cuda where, const Operation& operation, Span<const ArrayView> operands,
                Span<Status> status, const void* parameters) {
    using namespace detail;
    check_arguments(operation, operands, status);
    parameters = parameters_for(operation, parameters);
    const int device = cuda::current_device();
    cuda::require_kernels(operation);
    const auto require_reachable = [&](const char* name, const void* data, std::size_t count,
                                       Memory memory) {
        if (count > 0) cuda::require_reachable(operation, name, data, memory, device, where.stream);
    };
    for (std::size_t i = 0; i < operands.size(); ++i) {
        const ArrayView& view = operands[i];
        const char* const name = operation.operands[i].name;
        require_reachable(name, view.data, view.extent, view.memory);
        require_reachable(name, view.indices.data(), view.indices.size(), view.indices.memory());
    }
    require_reachable("status", status.data(), status.size(), status.memory());

    const cuda::Grid grid(operation, status.size());
    if (grid.blocks == 0) return;
    if (grid.blocks > static_cast<std::size_t>(std::numeric_limits<int>::max())) {
        throw Error(std::string(operation.name) + ": too many items for one launch");
    }
    cuda::LaunchContext context{where.scratch.data(),
                                reinterpret_cast<std::uint64_t*>(where.counts), grid.rounds};
    if (operation.has(Role::sum)) {
        if (where.scratch.size() < scratch_size(operation)) {
            throw Error(std::string(operation.name) + " has sums, so Cuda::scratch needs " +
                        std::to_string(scratch_size(operation)) + " doubles");
        }
        require_reachable("scratch", context.scratch, 1, where.scratch.memory());
        require_reachable("counts", context.counts, context.counts != nullptr ? 1 : 0,
                          Memory::device);
        cuda::check(cudaMemsetAsync(context.scratch, 0, sizeof(double), where.stream),
                    "clearing a counter");
    }

    const Implementation& own = implementation_of(operation);
    KernelArguments arguments = make_arguments(own.gpu, operands, status);
    cuda::ParameterBytes padded;
    if (own.entry != nullptr) parameters = std::memcpy(&padded, parameters, own.parameters.size());
    // The memory is this launch's own, so it never waits for another stream's.
    const auto free_later = [&](int* memory) { cudaFreeAsync(memory, where.stream); };
    std::unique_ptr<int, decltype(free_later)> far(nullptr, free_later);
    if (grid.far.slots > 0) {
        context.far = grid.far;
        cuda::check(cudaMallocAsync(reinterpret_cast<void**>(&context.far.memory), grid.far_bytes(),
                                    where.stream),
                    "allocating memory for large matrices");
        far.reset(context.far.memory);
        cuda::check(cudaMemsetAsync(far.get(), 0, cuda::FarTiles::header_bytes, where.stream),
                    "clearing it");
    }
    const void* const kernel = cuda::prepare_kernel(operation, grid, arguments);
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(static_cast<unsigned>(grid.blocks));
    config.blockDim = dim3(grid.threads);
    config.dynamicSmemBytes = grid.shared_bytes;
    config.stream = where.stream;
    config.attrs = &early;
    config.numAttrs = cuda::can_start_early(kernel, device) ? 1 : 0;
    std::array<void*, 3> pointers{&arguments, &context, const_cast<void*>(parameters)};
    cuda::check(cudaLaunchKernelExC(&config, kernel, pointers.data()), "launching a kernel");
}

}  // namespace sprat
