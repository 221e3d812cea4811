#include "bench/cpu_race.hpp"

#include <fmt/format.h>

#include "bench/peers/cpu.hpp"

extern "C" void openblas_set_num_threads(int threads);

namespace sprat::bench {

Measurement race_libraries(const std::function<double()>& sprat, const Problem& problem,
                           const support::Job& job) {
    constexpr std::array by_type{cpu_peers_of<float>, cpu_peers_of<double>,
                                 cpu_peers_of<Complex<float>>, cpu_peers_of<Complex<double>>};
    openblas_set_num_threads(1);
    support::Job theirs = problem.generate();
    std::vector<void*> pointers;
    for (const ArrayView& view : theirs.operands()) pointers.push_back(view.data);
    std::vector<Contender> contenders;
    for (const CpuPeer& peer :
         by_type.at(static_cast<std::size_t>(problem.scalar))(problem.operation, problem.size)) {
        const auto run = [&, peer] { peer.run(pointers.data(), problem.count); };
        run();
        try {
            verify_peer(peer.name, theirs);
            contenders.push_back({peer.name, [=] { return time_us(run); }});
        } catch (const Error& error) {
            // Eigen 3.4's complex 3×3 `eig` is wrong at GCC 12's -O3 with AVX-512.
            fmt::print(stderr, "In {}, {}, so it does not race.\n", problem.operation,
                       error.what());
        }
    }
    if (contenders.empty()) throw Error("no peer is right");
    theirs.store_inputs(job, 0, 0, job.count());
    return race(sprat, contenders);
}

Measurement race_cpu_peers(const std::function<double()>& sprat, const Problem& problem,
                           const support::Job& job) {
    Measurement result = race_libraries(sprat, problem, job);
    verify_sprat(job);
    result.limit_us = host_copy_us(job);
    return result;
}

Measurement race_on_cpu(const Problem& problem, support::Job job, support::Arena* arena) {
    batch::run(Cpu{}, job.operation(), job.operands(), job.status());
    const std::vector<ArrayView> operands = arena != nullptr ? arena->views : job.operands();
    const Span<Status> status = arena != nullptr ? arena->status : job.status();
    const auto call = [&] { batch::run(Cpu{}, job.operation(), operands, status); };
    Measurement result = race_cpu_peers([&] { return time_us(call); }, problem, job);
    if (arena != nullptr) require_same_bits(*arena, std::move(job));
    return result;
}

}  // namespace sprat::bench
