// Each frame is one graph launch of one kernel, which reads and writes the slot over the bus and
// reports through words that the host polls.
#include "pipeline/runner.hpp"

#include <sprat/batch.hpp>

#include "kernels/cuda/device.hpp"
#include "pipeline/cuda/frame_graph.hpp"
#include "pipeline/cuda/intake.hpp"

namespace sprat::detail::pipeline {
namespace {

using cuda::BlockReport;
using cuda::check;

template <class T>
T* on_gpu(T* mapped) {
    void* address = nullptr;
    check(cudaHostGetDevicePointer(&address, mapped, 0), "mapping the slots");
    return static_cast<T*>(address);
}

struct SlotLaunch {
    /// With the GPU's addresses, except for the header.
    Slot mapped;
    FrameGraph when_filled;
    FrameGraph while_filling;
    BlockReport* reports;
    // Of the frame in flight:
    std::size_t report_count = 0;
    std::size_t reports_read = 0;
    std::size_t blocks_prefetched = 0;
    ItemCounts counts{};
    bool has_starved = false;
};

std::size_t reports_for(const Operation& operation, std::size_t count) {
    return operation.has(Role::sum) ? 1 : cuda::Grid(operation, count).blocks;
}

class CudaRunner final : public Runner {
public:
    CudaRunner(const Operation& operation, const SlotPool& pool, const PipelineOptions& options)
        : operation_(operation),
          intake_(std::make_shared<CudaIntake>(operation, pool)),
          reports_per_slot_(reports_for(operation, pool.capacity())),
          reports_(reports_per_slot_ * pool.slots().size() * sizeof(BlockReport)),
          mapped_slots_(map_to_gpu(pool.pages().data(), pool.pages().size())),
          mapped_reports_(map_to_gpu(reports_.data(), reports_.size())),
          mapped_flags_(map_to_gpu(intake_->pages().data(), intake_->pages().size())),
          stream_(make_stream(options.stream_priority)),
          scratch_(allocate_zeros(
              operation.has(Role::sum) ? batch::scratch_size(operation) * sizeof(double) : 0,
              stream_.get())),
          resident_memory_(allocate_zeros(Residents::bytes(operation, options), stream_.get())),
          residents_(operation, options, resident_memory_.get()),
          mirror_(allocate_zeros(takes_teams() ? slot_bytes(operation, pool.capacity()) : 0,
                                 stream_.get())),
          far_tiles_(
              allocate_zeros(cuda::Grid(operation, pool.capacity()).far_bytes(), stream_.get())) {
        cuda::FarTiles far = cuda::Grid(operation, pool.capacity()).far;
        far.memory = static_cast<int*>(far_tiles_.get());
        auto* reports = reinterpret_cast<BlockReport*>(reports_.data());
        ArrayPlacer as_mapped(on_gpu(pool.pages().data()));
        for (const Slot& slot : pool.slots()) {
            Slot mapped = place_slot(as_mapped, operation, pool.capacity(), slot.number);
            const cuda::Mirror mirror = redirect_to_mirror(mapped, pool.capacity());
            mapped.header = slot.header;
            const KernelArguments full = arguments(mapped, pool.capacity());
            const cuda::LaunchContext filled{static_cast<double*>(scratch_.get()),
                                             on_gpu(reports->counts),
                                             1,
                                             on_gpu(reports),
                                             nullptr,
                                             mirror,
                                             far};
            cuda::LaunchContext filling = filled;
            filling.arrivals = on_gpu(intake_->flags(slot));
            launches_.push_back(
                {mapped, {operation, full, filled}, {operation, full, filling}, reports});
            reports += reports_per_slot_;
            warm_up(slot, pool.capacity());
        }
    }

    Backend backend() const override { return Backend::cuda; }
    bool is_asynchronous() const override { return true; }
    std::shared_ptr<const Intake> intake() const override { return intake_; }

    std::string hardware() const override {
        int device = 0;
        cudaDeviceProp properties{};
        check(cudaGetDevice(&device), "naming the GPU");
        check(cudaGetDeviceProperties(&properties, device), "naming the GPU");
        return std::string(properties.name) + " (GPU " + std::to_string(device) + ")";
    }

    void start(const Slot& slot, std::size_t count) override {
        SlotLaunch& launch = launches_[slot.number];
        launch.report_count = reports_for(operation_, count);
        launch.reports_read = launch.blocks_prefetched = 0;
        launch.counts = {};
        launch.has_starved = false;
        if (launch.report_count == 0) return;
        (slot.has_inputs(count) ? launch.when_filled : launch.while_filling)
            .launch(arguments(launch.mapped, count), slot.parameters, stream_.get());
    }

    std::optional<ItemCounts> poll(const Slot& slot, std::size_t count) override {
        SlotLaunch& launch = launches_[slot.number];
        for (; launch.reports_read < launch.report_count; ++launch.reports_read) {
            BlockReport& own = launch.reports[launch.reports_read];
            const std::uint32_t report = __atomic_load_n(&own.word, __ATOMIC_ACQUIRE);
            if (report == BlockReport::pending) return std::nullopt;
            own.word = BlockReport::pending;
            if (report == BlockReport::starved) {
                launch.has_starved = true;
            } else {
                const std::uint32_t tally = report - BlockReport::done;
                launch.counts += {own.counts[0], own.counts[1]};
                launch.counts +=
                    {tally % BlockReport::one_skipped, tally / BlockReport::one_skipped};
            }
        }
        if (!launch.has_starved) return launch.counts;
        if (slot.has_inputs(count)) start(slot, count);
        return std::nullopt;
    }

    void prefetch_results(const Slot& slot) override {
        constexpr std::size_t cache_line = 64;
        constexpr std::size_t cached_bytes = 512 << 10;
        SlotLaunch& launch = launches_[slot.number];
        if (launch.blocks_prefetched == launch.reports_read) return;
        const std::size_t block = launch.blocks_prefetched++;
        for (std::size_t i = 0; i < slot.operands.size(); ++i) {
            const std::size_t bytes = intake_->block_items() * slot.operands[i].type.bytes();
            if (operation_.operands[i].role != Role::output || (block + 1) * bytes > cached_bytes)
                continue;
            for (std::size_t at = block * bytes; at < (block + 1) * bytes; at += cache_line)
                __builtin_prefetch(static_cast<const std::byte*>(slot.operands[i].data) + at, 0, 2);
        }
    }

    Residents& residents() override { return residents_; }

    void copy(void* target, const void* source, std::size_t bytes) override {
        const RuntimeGuard guard;
        guard.require_runtime();
        check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream_.get()), "copying");
        check(cudaStreamSynchronize(stream_.get()), "copying");
    }

    void check_health() override {
        const RuntimeGuard guard;
        guard.require_runtime();
        const cudaError_t state = cudaStreamQuery(stream_.get());
        if (state != cudaErrorNotReady) check(state, "running a frame");
    }

private:
    bool takes_teams() const { return implementation_of(operation_).gpu.kernels.team_threads > 0; }

    KernelArguments arguments(const Slot& mapped, std::size_t count) const {
        return residents_.arguments(implementation_of(operation_).gpu, mapped, count);
    }

    /// Kernels run in order, so one mirror serves all slots.
    cuda::Mirror redirect_to_mirror(Slot& slot, std::size_t capacity) const {
        if (!takes_teams()) return {};
        const auto mapped_status = reinterpret_cast<std::intptr_t>(slot.status);
        ArrayPlacer placer(static_cast<std::byte*>(mirror_.get()));
        Slot copy = place_slot(placer, operation_, capacity, slot.number);
        slot.status = copy.status;
        slot.operands = std::move(copy.operands);
        cuda::Mirror mirror{mapped_status - reinterpret_cast<std::intptr_t>(slot.status)};
        for (std::size_t i = 0; i < operation_.operands.size(); ++i)
            mirror.operands |= (stays(operation_.operands[i].role) ? 0U : 1U) << i;
        return mirror;
    }

    void warm_up(const Slot& slot, std::size_t capacity) {
        SlotLaunch& launch = launches_[slot.number];
        intake_->announce(slot, 1, 0, 1);
        launch.while_filling.launch(arguments(launch.mapped, 1), slot.parameters, stream_.get());
        for (const std::size_t count : {std::size_t{1}, capacity}) {
            launch.when_filled.launch(arguments(launch.mapped, count), slot.parameters,
                                      stream_.get());
        }
        // Preset statuses take the general kernel, which must be loaded by now too.
        slot.leave_out(0, 1);
        launch.when_filled.launch(arguments(launch.mapped, 1), slot.parameters, stream_.get());
        check_health();
        check(cudaStreamSynchronize(stream_.get()), "warming up");
        std::fill_n(launch.reports, reports_per_slot_, BlockReport{});
    }

    const Operation& operation_;
    std::shared_ptr<const CudaIntake> intake_;
    std::size_t reports_per_slot_;
    Pages reports_;
    Registration mapped_slots_;
    Registration mapped_reports_;
    Registration mapped_flags_;
    Stream stream_;  // Its work has ended before the memory above is unmapped.
    DeviceZeros scratch_;
    DeviceZeros resident_memory_;
    Residents residents_;
    DeviceZeros mirror_;
    DeviceZeros far_tiles_;
    std::vector<SlotLaunch> launches_;
};

}  // namespace

int callers_gpu() { return cuda::has_gpu() ? cuda::current_device() : 0; }

std::unique_ptr<Runner> make_cuda_runner(const Operation& operation, const SlotPool& pool,
                                         const PipelineOptions& options) {
    cuda::require_kernels(operation);
    // Otherwise this thread's calls would fail, and break the capture, while any other captures.
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    check(cudaThreadExchangeStreamCaptureMode(&mode), "looking for a GPU");
    const int gpu = options.gpu.value_or(0);
    check(cudaSetDevice(gpu), ("selecting GPU " + std::to_string(gpu)).c_str());
    return std::make_unique<CudaRunner>(operation, pool, options);
}

}  // namespace sprat::detail::pipeline
