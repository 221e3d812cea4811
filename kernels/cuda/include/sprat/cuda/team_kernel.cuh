// Runs an operation over a batch, one item per team of threads.
#pragma once

#include <algorithm>
#include <sprat/cooperative/run.hpp>
#include <sprat/cuda/frame.cuh>
#include <sprat/cuda/mirror.cuh>
#include <sprat/cuda/team.cuh>

namespace sprat::cuda {

/// Device memory for the tiles that a block's shared memory lacks room for. A block holds a slot
/// only while it runs, so one that waits for it cannot wait forever.
template <class T>
class FarTiles {
public:
    static constexpr int slots = 32;
    static constexpr int bytes =
        (cooperative::max_tiles - cooperative::Workspace<T, Team<64>>::sure_tiles) * 64 *
        cooperative::Tile<T, Team<64>>::pitch * sizeof(math::RealOf<T>);

    __device__ void* acquire() {
        while (threadIdx.x == 0 && lock().exchange(1, ::cuda::memory_order_acquire) != 0)
            __nanosleep(1000);
        __syncthreads();
        return memory_[blockIdx.x % slots];
    }

    __device__ void release() {
        __syncthreads();
        if (threadIdx.x == 0) lock().store(0, ::cuda::memory_order_release);
    }

private:
    __device__ auto lock() {
        return ::cuda::atomic_ref<int, ::cuda::thread_scope_device>(is_held_[blockIdx.x % slots]);
    }

    alignas(16) unsigned char memory_[slots][bytes];
    int is_held_[slots];
};

template <class T>
static __device__ FarTiles<T> far_tiles;

template <class Team>
constexpr int team_block_threads = std::max(Team::threads, 64);

/// What a thread needs for its part of a product. A small filter gains more from company than it
/// loses to spills.
template <cooperative::Family Kind, class T, class Team>
__host__ __device__ constexpr int product_registers() {
    if (sizeof(T) == sizeof(float))
        return Kind == cooperative::Family::kalman && Team::width == 24 ? 64 : 80;
    return sizeof(T) == sizeof(double) && Team::width / blocks_across<Team::width> < 8 ? 128 : 168;
}

/// Leaves each thread the registers for a product, or for two columns and 40 more.
template <cooperative::Family Kind, class T, class Team>
constexpr int resident_blocks =
    cooperative::is_mostly_products(Kind) && Team::threads >= 32
        ? 65536 / team_block_threads<Team> / product_registers<Kind, T, Team>()
        : std::clamp<int>(1024 / (Team::width * sizeof(T) / 2 + 40), 4,
                          cooperative::iterates(Kind) || sizeof(T) > 4 ? 8 : 10);

template <cooperative::Family Kind, class T, class Team, class Parameters>
__global__
__launch_bounds__(team_block_threads<Team>, resident_blocks<Kind, T, Team>) void team_kernel(
    const __grid_constant__ KernelArguments arguments, const LaunchContext context,
    const __grid_constant__ Parameters parameters) {
    using Workspace = cooperative::Workspace<T, Team>;
    constexpr bool may_lack_room = Workspace::sure_tiles < cooperative::max_tiles;
    constexpr int vectors = cooperative::vectors_of<Kind>;
    extern __shared__ __align__(16) unsigned char team_memory[];
    const TeamCall& call = arguments.team;
    const unsigned place = Team::threads > 32 ? 0 : threadIdx.x / Team::threads;
    const std::size_t item = std::size_t{blockIdx.x} * (blockDim.x / Team::threads) + place;
    const auto exchange = [&](Toward way) {
        exchange_with_slot<math::RealOf<T>>(arguments, context.mirror, blockDim.x / Team::threads,
                                            way);
    };

    // A successor that started any sooner would crowd the multiprocessors that come free first.
    if (!await_inputs<Successor::at_end>(context)) return;
    if (context.reports != nullptr) exchange(Toward::device);
    void* far = nullptr;
    if constexpr (may_lack_room) {
        if (call.near_tiles < call.tiles) far = far_tiles<T>.acquire();
    }
    // The shuffle keeps the address in a register. Otherwise every loop asks the hardware for it.
    const unsigned address =
        __shfl_sync(~0U, static_cast<unsigned>(__cvta_generic_to_shared(team_memory)), 0);
    const Workspace work(
        {},
        __cvta_shared_to_generic(address +
                                 place * Workspace::bytes(call.size, call.near_tiles, vectors)),
        call.size, call.near_tiles, far, vectors);
    Status status = Status::ok;
    if (item < arguments.count)
        status = cooperative::run_item<Kind>(work, arguments, item, parameters);
    if constexpr (may_lack_room) {
        if (far != nullptr) far_tiles<T>.release();
    }

    if (context.reports == nullptr) return;
    exchange(Toward::host);
    if (Team::rank() != 0) status = Status::ok;
    const int skipped = __syncthreads_count(status == Status::skipped);
    const int failed = __syncthreads_count(status != Status::ok) - skipped;
    publish(context.reports[blockIdx.x], failed + skipped * BlockReport::one_skipped);
}

/// For matrices of up to `size` rows and columns.
template <cooperative::Family Kind, class T, class Team, class Parameters>
CudaKernels team_kernel_of(int size) {
    using Workspace = cooperative::Workspace<T, Team>;
    return {reinterpret_cast<const void*>(&team_kernel<Kind, T, Team, Parameters>),
            nullptr,
            Team::threads,
            Workspace::bytes(size, 0, cooperative::vectors_of<Kind>),
            Workspace::bytes(size, 1) - Workspace::bytes(size, 0),
            Kind == cooperative::Family::kalman && Team::holds_products ? 1 : 0};
}

}  // namespace sprat::cuda
