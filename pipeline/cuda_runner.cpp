// Each frame is one graph launch of one kernel, which reads and writes the slot over the bus and
// reports through words that the host polls.
#include <sprat/cuda/signals.hpp>
#include <sprat/error.hpp>

#include "pipeline/cuda_resources.hpp"
#include "pipeline/runner.hpp"

namespace sprat::pipeline {
namespace {

using cuda::BlockReport;
using cuda::check;

template <class T>
T* on_gpu(T* mapped) {
    void* address = nullptr;
    check(cudaHostGetDevicePointer(&address, mapped, 0), "mapping the slots");
    return static_cast<T*>(address);
}

/// A graph of one kernel node, whose count can change between launches.
class FrameGraph {
public:
    FrameGraph(const cuda::LaunchPlan& plan, const KernelArguments& arguments,
               const cuda::FrameSignals& signals)
        : plan_(plan), arguments_(arguments), signals_(signals) {
        cudaGraph_t graph = nullptr;
        check(cudaGraphCreate(&graph, 0), "creating a graph");
        graph_.reset(graph);
        const cudaKernelNodeParams node = node_parameters();
        check(cudaGraphAddKernelNode(&node_, graph, nullptr, 0, &node), "adding a graph's kernel");
        cudaGraphExec_t executable = nullptr;
        check(cudaGraphInstantiateWithFlags(&executable, graph, 0), "instantiating a graph");
        executable_.reset(executable);
    }

    void launch(std::size_t count, cudaStream_t stream) {
        const RuntimeGuard guard;
        guard.require_runtime();
        if (count != arguments_.count) {
            arguments_.count = count;
            const cudaKernelNodeParams node = node_parameters();
            check(cudaGraphExecKernelNodeSetParams(executable_.get(), node_, &node),
                  "setting a frame's count");
        }
        check(cudaGraphLaunch(executable_.get(), stream), "launching a frame");
    }

private:
    cudaKernelNodeParams node_parameters() {
        parameters_ = {&arguments_, &signals_};
        cudaKernelNodeParams node{};
        node.func = const_cast<void*>(plan_.kernel);
        node.gridDim = dim3(static_cast<unsigned>(plan_.blocks(arguments_.count)));
        node.blockDim = dim3(cuda::block_threads);
        node.kernelParams = parameters_.data();
        return node;
    }

    cuda::LaunchPlan plan_;
    KernelArguments arguments_;
    cuda::FrameSignals signals_;
    std::array<void*, 2> parameters_{};
    Graph graph_;
    cudaGraphNode_t node_ = nullptr;
    GraphExec executable_;
};

struct SlotLaunch {
    FrameGraph when_filled;
    FrameGraph while_filling;
    BlockReport* reports;
    // Of the frame in flight:
    std::size_t reports_read = 0;
    std::size_t failed_items = 0;
    bool has_starved = false;
};

class CudaRunner final : public Runner {
public:
    CudaRunner(const Operation& operation, const SlotPool& pool, int stream_priority)
        : plan_(operation, pool[0].arguments(operation, pool.capacity())),
          reports_(plan_.blocks(pool.capacity()) * pool.slots().size() * sizeof(BlockReport)),
          mapped_slots_(map_to_gpu(pool.pages().data(), pool.pages().size())),
          mapped_reports_(map_to_gpu(reports_.data(), reports_.size())),
          stream_(make_stream(stream_priority)) {
        auto* reports = reinterpret_cast<BlockReport*>(reports_.data());
        for (const Slot& slot : pool.slots()) {
            KernelArguments arguments = slot.arguments(operation, pool.capacity());
            for (Access& access : arguments.operands) {
                if (access.data != nullptr) access.data = on_gpu(access.data);
            }
            arguments.status = on_gpu(arguments.status);
            launches_.push_back({{plan_, arguments, {on_gpu(reports), nullptr}},
                                 {plan_, arguments, {on_gpu(reports), on_gpu(slot.arrivals)}},
                                 reports});
            reports += plan_.blocks(pool.capacity());
            warm_up(slot, pool.capacity());
        }
    }

    Backend backend() const override { return Backend::cuda; }
    bool is_asynchronous() const override { return true; }

    std::string hardware() const override {
        int device = 0;
        cudaDeviceProp properties{};
        check(cudaGetDevice(&device), "naming the GPU");
        check(cudaGetDeviceProperties(&properties, device), "naming the GPU");
        return std::string(properties.name) + " (GPU " + std::to_string(device) + ")";
    }

    void start(const Slot& slot, std::size_t count) override {
        SlotLaunch& launch = launches_[slot.number];
        launch.reports_read = 0;
        launch.failed_items = 0;
        launch.has_starved = false;
        if (count == 0) return;
        (slot.has_inputs(count) ? launch.when_filled : launch.while_filling)
            .launch(count, stream_.get());
    }

    std::optional<std::size_t> poll(const Slot& slot, std::size_t count) override {
        SlotLaunch& launch = launches_[slot.number];
        const std::size_t blocks = plan_.blocks(count);
        for (; launch.reports_read < blocks; ++launch.reports_read) {
            std::uint32_t& word = launch.reports[launch.reports_read].word;
            const std::uint32_t report = __atomic_load_n(&word, __ATOMIC_ACQUIRE);
            if (report == BlockReport::pending) return std::nullopt;
            word = BlockReport::pending;
            if (report == BlockReport::starved) {
                launch.has_starved = true;
            } else {
                launch.failed_items += report - BlockReport::done;
            }
        }
        if (!launch.has_starved) return launch.failed_items;
        if (slot.has_inputs(count)) start(slot, count);
        return std::nullopt;
    }

    void check_health() override {
        const RuntimeGuard guard;
        guard.require_runtime();
        const cudaError_t state = cudaStreamQuery(stream_.get());
        if (state != cudaErrorNotReady) check(state, "running a frame");
    }

private:
    void warm_up(const Slot& slot, std::size_t capacity) {
        SlotLaunch& launch = launches_[slot.number];
        slot.announce(0, capacity);
        launch.while_filling.launch(1, stream_.get());
        launch.when_filled.launch(1, stream_.get());
        launch.when_filled.launch(capacity, stream_.get());
        check_health();
        check(cudaStreamSynchronize(stream_.get()), "warming up");
        std::fill_n(launch.reports, plan_.blocks(capacity), BlockReport{});
    }

    cuda::LaunchPlan plan_;
    Pages reports_;
    Registration mapped_slots_;
    Registration mapped_reports_;
    std::vector<SlotLaunch> launches_;
    Stream stream_;  // Last, so that its work has ended before the memory is unmapped.
};

}  // namespace

std::unique_ptr<Runner> make_cuda_runner(const Operation& operation, const SlotPool& pool,
                                         const PipelineOptions& options) {
    // Otherwise this thread's calls would fail, and break the capture, while any other captures.
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    check(cudaThreadExchangeStreamCaptureMode(&mode), "looking for a GPU");
    const int gpu = options.gpu.value_or(0);
    check(cudaSetDevice(gpu), ("selecting GPU " + std::to_string(gpu)).c_str());
    return std::make_unique<CudaRunner>(operation, pool, options.stream_priority);
}

}  // namespace sprat::pipeline
