#include <thread>

#include "bench/cpu_race.hpp"
#include "bench/frame_timer.hpp"
#include "bench/peers/cpu.hpp"

namespace sprat::bench {
namespace {

/// Filters have rows of their own.
std::size_t count_for(std::string_view operation, ScalarType scalar, int size) {
    if (operation.substr(0, 6) == "kalman") return 0;
    if (size <= max_lane_size) return has_fixed_peer(scalar, size) ? 4000 : 0;
    return size <= 16 ? 1000 : 100;
}

Measurement measure_one_matrix(const Problem& problem) {
    support::Job job = problem.generate();
    return race_cpu_peers([&] { return time_us([&] { run_one_at_a_time(job); }); }, problem, job);
}

Measurement measure_trip(const Problem& problem) {
    support::Job job = problem.generate();
    FrameTimer timer(job, Backend::cpu);
    return race_cpu_peers([&] { return timer.submit().trip_us(); }, problem, job);
}

Measurement measure_threads(const Problem& problem) {
    support::Job job = problem.generate();
    const std::vector<ArrayView> operands = job.operands();
    const auto on = [&](int threads) {
        return time_us([&] { batch::run(Cpu{threads}, job.operation(), operands, job.status()); });
    };
    const int cores = static_cast<int>(std::thread::hardware_concurrency());
    Measurement result = race([&] { return on(cores); }, {{"one thread", [&] { return on(1); }}});
    on(cores);
    verify_sprat(job);
    return result;
}

}  // namespace

std::vector<Row> cpu_sweep_rows(const std::vector<std::string>& files) {
    const Sweep sweep{"cpu", race_on_cpu, measure_trip, count_for};
    std::vector<Row> rows = sweep.rows(files);
    for (Problem problem : sweep.main_problems()) {
        rows.push_back(make_row("cpu/threads", problem, measure_threads));
        problem.count *= 100;
        rows.push_back(make_row("cpu/threads", problem, measure_threads));
    }
    for (const char* operation : {"invert", "invert_multiply", "eigh"}) {
        for (const ScalarType scalar : {ScalarType::float32, ScalarType::float64}) {
            for (const int size : {2, 3, 4}) {
                if (!has_fixed_peer(scalar, size)) continue;
                rows.push_back(make_row("cpu/one_matrix", {operation, scalar, size, 4000},
                                        measure_one_matrix));
            }
        }
    }
    return rows;
}

}  // namespace sprat::bench
