#include <filesystem>
#include <thread>

#include "bench/cpu_race.hpp"
#include "bench/frame_timer.hpp"
#include "bench/inputs.hpp"
#include "bench/peers/cpu.hpp"
#include "demo/support/job_files.hpp"
#include "tests/support/arena.hpp"

namespace sprat::bench {
namespace {

using test::Layout;

constexpr ScalarType f32 = ScalarType::float32;
constexpr ScalarType f64 = ScalarType::float64;
constexpr std::array main_operations{"invert", "invert_multiply", "cholesky", "eigh"};

Problem problem_of(std::string_view operation, ScalarType scalar, int size) {
    const std::size_t count = size <= max_lane_size ? 4000 : size <= 16 ? 1000 : 100;
    return {std::string(operation), scalar, size, count};
}

Measurement measure_dense(const Problem& problem) {
    return race_batch(problem, problem.generate(), Peers::stable);
}

template <void (*ChangeInputs)(const demo::Job&)>
Measurement measure_changed(const Problem& problem) {
    const demo::Job job = problem.generate();
    ChangeInputs(job);
    return race_batch(problem, job, Peers::stable);
}

/// The results must have the bits of a dense call's.
Measurement measure_layout(const Problem& problem, Layout layout) {
    demo::Job job = problem.generate();
    test::Arena arena(job, layout);
    arena.load_inputs(job);
    batch::run(Cpu{}, job.operation(), job.operands(), job.status());
    const auto call = [&] { batch::run(Cpu{}, job.operation(), arena.views, arena.status); };
    Measurement result = race_cpu_peers([&] { return time_us(call); }, problem, job, Peers::stable);
    test::Arena expected(job, layout);
    if (layout == Layout::gathered) test::leave_out_unmatched(job, job);
    expected.store_results(job);
    if (arena.bytes != expected.bytes) throw Error("a layout changes Sprat's results");
    return result;
}

Measurement measure_one_matrix(const Problem& problem) {
    demo::Job job = problem.generate();
    return race_cpu_peers([&] { return time_us([&] { run_one_at_a_time(job); }); }, problem, job,
                          Peers::stable);
}

Measurement measure_trip(const Problem& problem) {
    demo::Job job = problem.generate();
    FrameTimer timer(job, Backend::cpu);
    return race_cpu_peers([&] { return timer.submit().trip_us(); }, problem, job, Peers::stable);
}

Measurement measure_threads(const Problem& problem) {
    demo::Job job = problem.generate();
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

void add_every_operation(std::vector<Row>& rows) {
    for (const std::string_view operation : operation_names()) {
        if (operation.substr(0, 6) == "kalman" || operation == "svd_full") continue;
        for (const ScalarType scalar : {f32, f64, ScalarType::complex64, ScalarType::complex128}) {
            if (is_complex(scalar) && operation == "nearest_rotation") continue;
            for (const int size : {2, 3, 4, 5, 6, 7, 12, 48}) {
                if (size <= max_lane_size ? !has_fixed_peer(scalar, size) : operation == "eig")
                    continue;
                rows.push_back(
                    make_row("cpu/dense", problem_of(operation, scalar, size), measure_dense));
            }
        }
    }
}

void add_layouts(std::vector<Row>& rows, const Problem& problem) {
    constexpr std::array<std::pair<const char*, Layout>, 6> layouts{
        {{"cpu/column_major", Layout::column_major},
         {"cpu/member", Layout::member},
         {"cpu/padded", Layout::padded},
         {"cpu/planar", Layout::planar},
         {"cpu/packed", Layout::packed_lower},
         {"cpu/gathered", Layout::gathered}}};
    for (const auto& [kind, layout] : layouts) {
        rows.push_back(make_row(kind, problem, [layout = layout](const Problem& own) {
            return measure_layout(own, layout);
        }));
    }
}

}  // namespace

std::vector<Row> cpu_sweep_rows() {
    std::vector<Row> rows;
    add_every_operation(rows);
    for (const std::string_view operation : main_operations) {
        for (const std::size_t count : {1, 100, 40'000, 1'000'000})
            rows.push_back(
                make_row("cpu/dense", {std::string(operation), f32, 3, count}, measure_dense));
        for (const Problem& problem : {problem_of(operation, f32, 3), problem_of(operation, f64, 7),
                                       problem_of(operation, f32, 24)}) {
            add_layouts(rows, problem);
            rows.push_back(make_row("cpu/clustered", problem, measure_changed<cluster_spectra>));
            rows.push_back(make_row("cpu/failing", problem, measure_changed<spoil_a_tenth>));
            rows.push_back(make_row("cpu/trip", problem, measure_trip));
            rows.push_back(make_row("cpu/threads", problem, measure_threads));
        }
        for (const int size : {2, 3, 4}) {
            for (const ScalarType scalar : {f32, f64}) {
                if (operation == "cholesky" || !has_fixed_peer(scalar, size)) continue;
                rows.push_back(make_row("cpu/one_matrix", problem_of(operation, scalar, size),
                                        measure_one_matrix));
            }
        }
    }
    return rows;
}

std::vector<Row> cpu_file_rows(const std::string& path) {
    const auto inputs = std::make_shared<demo::Job>(demo::load_job("invert", {path}).job);
    const ItemType type = inputs->operand(0).type;
    if (inputs->count() == 0) throw Error(path + " has no matrices");
    std::vector<Row> rows;
    for (const char* operation : {"invert", "cholesky", "eigh", "svd"}) {
        rows.push_back(make_row("cpu/" + std::filesystem::path(path).stem().string(),
                                {operation, type.scalar, type.rows, inputs->count()},
                                [inputs](const Problem& problem) {
                                    demo::Job job = problem.generate();
                                    job.store_inputs(*inputs, 0, 0, job.count());
                                    return race_batch(problem, job, Peers::stable);
                                }));
    }
    return rows;
}

}  // namespace sprat::bench
