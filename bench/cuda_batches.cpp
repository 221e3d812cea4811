#include <sprat/batch.hpp>

#include "bench/cpu_race.hpp"
#include "bench/cuda_race.hpp"
#include "bench/peers/vendor.hpp"
#include "bench/sweep.hpp"
#include "support/replay.hpp"

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): it misreads std::function.
namespace sprat::bench {
namespace {

using support::Job;
using Enqueue = std::function<void()>;

constexpr Duration burst = std::chrono::milliseconds(2);

constexpr auto stream = VendorPeers::stream;

/// Enough calls in a row to hide the cost of a launch.
std::function<double()> per_call(const Enqueue& enqueue) {
    const support::Replay one(stream(), enqueue);
    const int calls = std::clamp(static_cast<int>(1500 / time_us([&] { one.run(); })), 1, 40);
    const auto all = std::make_shared<support::Replay>(stream(), [=] {
        for (int call = 0; call < calls; ++call) enqueue();
    });
    return [=] { return time_us([&] { all->run(); }) / calls; };
}

/// For work that destroys its inputs. The time of `restore` is taken off.
std::function<double()> per_call(const Enqueue& restore, const Enqueue& enqueue) {
    const auto both = per_call([=] {
        restore();
        enqueue();
    });
    return [both, alone = median_us(per_call(restore))] { return both() - alone; };
}

void enqueue_copy(void* target, const void* source, std::size_t bytes) {
    detail::cuda::check(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDeviceToDevice, stream()),
                        "copying");
}

/// A copy that moves as many bytes as the job. A small one is quicker in a graph, and a large one
/// outside.
std::function<double()> copy_like(const Job& job) {
    const std::size_t bytes = (bytes_moved(job) / 2 + 255) / 256 * 256;
    const std::shared_ptr<std::byte> halves = support::allocate_on_device(2 * bytes);
    const Enqueue copy = [=] { enqueue_copy(halves.get() + bytes, halves.get(), bytes); };
    return [copy, in_graph = per_call(copy)] {
        constexpr int calls = 10;
        const double in_stream = time_us([&] {
            for (int call = 0; call < calls; ++call) copy();
            detail::cuda::check(cudaStreamSynchronize(stream()), "waiting");
        });
        return std::min(in_stream / calls, in_graph());
    };
}

std::function<double()> batch_calls(const Job& job, const std::vector<ArrayView>& operands,
                                    Span<Status> status) {
    const auto call = [=, &job] { batch::run(Cuda{stream()}, job.operation(), operands, status); };
    if (!job.operation().has(Role::state)) return per_call(call);
    const auto restore = [operands, start = std::make_shared<support::DeviceJob>(job)] {
        for (const std::size_t i : {0, 1}) {
            enqueue_copy(operands[i].data, start->operands()[i].data,
                         operands[i].count() * operands[i].type.bytes());
        }
    };
    return per_call(restore, call);
}

Measurement race_vendor(const std::function<double()>& sprat, const Problem& problem,
                        const Job& job, Peers which) {
    Problem theirs = problem;
    theirs.operation = recipe_for(problem.operation).decomposition;
    Job checked = theirs.generate();
    const VendorPeers peers(checked, which, recipe_for(problem.operation));
    std::vector<Contender> contenders;
    for (const VendorPeers::Routine& routine : peers.routines()) {
        peers.restore_inputs();
        routine.enqueue();
        peers.download(routine, checked);
        verify_vendor(routine, checked);
    }
    if (!job.operation().has(Role::state)) peers.replace_a(job);
    for (const VendorPeers::Routine& routine : peers.routines()) {
        peers.restore_inputs();
        contenders.push_back(
            {routine.name, routine.keeps_inputs
                               ? per_call(routine.enqueue)
                               : per_call([&] { peers.restore_inputs(); }, routine.enqueue)});
    }
    return race(sprat, contenders, burst);
}

}  // namespace

Measurement race_on_gpu(const Problem& problem, Job job, Peers which, support::Arena* arena) {
    Job on_cpu = job.operation().has(Role::state) ? job : Job(job.operation(), 0);
    const support::DeviceJob device(job);
    std::function<double()> sprat = batch_calls(job, device.operands(), device.status());
    sprat();
    device.download(job);
    std::optional<support::DeviceCopy> arranged;
    if (arena != nullptr) {
        arranged.emplace(arena->bytes);
        sprat = batch_calls(job, arranged->moved(arena->views), arranged->moved(arena->status));
    }
    Measurement result = problem.operation == "eig"
                             ? against_one_core(race_libraries(sprat, problem, job))
                             : race_vendor(sprat, problem, job, which);
    result.limit_us = median_us(copy_like(job));
    if (job.operation().has(Role::state)) {
        batch::run(Cpu{}, on_cpu.operation(), on_cpu.operands(), on_cpu.status());
        verify_same_filters(job, on_cpu);
    } else {
        verify_sprat(job);
    }
    if (arranged) {
        arranged->download();
        require_same_bits(*arena, job);
    }
    return result;
}

Measurement race_device_copy(const Problem& problem) {
    Job job = problem.generate();
    const support::DeviceJob device(job);
    Measurement result = race(batch_calls(job, device.operands(), device.status()),
                              {{"device copy of as many bytes", copy_like(job)}});
    result.limit_us = result.peer_us;
    device.download(job);
    verify_sprat(job);
    return result;
}

Measurement race_chain(const Problem& problem) {
    constexpr int pairs = 50;
    Job job = problem.generate();
    Job theirs = job;
    const support::DeviceJob device(job);
    const VendorPeers peers(job, Peers::all);
    const std::vector<ArrayView> back{device.operands()[1], device.operands()[0]};
    const support::Replay ours(peers.stream(), [&] {
        for (int call = 0; call < 2 * pairs; ++call) {
            batch::run(Cuda{peers.stream()}, job.operation(),
                       call % 2 == 0 ? device.operands() : back, device.status());
        }
    });
    const support::Replay peer(peers.stream(), [&] {
        for (int pair = 0; pair < pairs; ++pair) peers.enqueue_two_inversions();
    });
    const VendorPeers::Routine& routine = peers.routines()[0];
    Measurement result = race([&] { return time_us([&] { ours.run(); }); },
                              {{routine.name, [&] { return time_us([&] { peer.run(); }); }}});
    device.download(job);
    verify_sprat(job);
    const std::size_t bytes = job.count() * job.operand(0).type.bytes();
    support::copy_bytes(theirs.operand(0).data, peers.device_block() + peers.input_offset(0),
                        bytes);
    peers.download(routine, theirs);
    verify_vendor(routine, theirs);
    return result;
}

}  // namespace sprat::bench
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
