#include "bench/cuda_race.hpp"
#include "bench/peers/cpu.hpp"

namespace sprat::bench {
namespace {

constexpr ScalarType f32 = ScalarType::float32;
constexpr ScalarType f64 = ScalarType::float64;

template <Timed What, Peers Which = Peers::all>
Measurement frames(const Problem& problem) {
    return race_frames(problem, What, Which);
}

Measurement batch(const Problem& problem) {
    return race_on_gpu(problem, problem.generate(), Peers::all);
}

Measurement stable_batch(const Problem& problem, support::Job job, support::Arena* arena) {
    return race_on_gpu(problem, std::move(job), Peers::stable, arena);
}

std::size_t count_for(std::string_view operation, ScalarType scalar, int size) {
    if (operation == "eig" && !has_fixed_peer(scalar, size)) return 0;
    return size <= 24 ? 4000 : 1000;
}

}  // namespace

std::vector<Row> cuda_rows() {
    constexpr auto trip = frames<Timed::trip>;
    std::vector<Row> rows;
    for (const char* operation : {"invert", "invert_multiply", "eigh"}) {
        for (const std::size_t count : {4000, 100, 100'000})
            rows.push_back(make_row("cuda/trip", {operation, f32, 3, count}, trip));
        for (const int size : {4, 6, 7, 8})
            rows.push_back(make_row("cuda/trip", {operation, f32, size, 4000}, trip));
        for (const int size : {3, 4})
            rows.push_back(make_row("cuda/trip", {operation, f64, size, 4000}, trip));
        rows.push_back(
            make_row("cuda/filled_frame", {operation, f32, 3, 4000}, frames<Timed::filled_frame>));
        rows.push_back(make_row("cuda/batch", {operation, f32, 3, 1 << 24}, race_device_copy));
        rows.push_back(make_row("cuda/batch", {operation, f64, 4, 1 << 21}, race_device_copy));
    }
    rows.push_back(make_row("cuda/trip", {"eigh_transform", ScalarType::complex64, 3, 4000}, trip));
    for (const int size : {3, 4, 6})
        rows.push_back(make_row("cuda/trip", {"svd", f32, size, 4000}, trip));
    rows.push_back(make_row("cuda/batch", {"svd", f32, 3, 1 << 24}, race_device_copy));
    rows.push_back(make_row("cuda/batch", {"svd", f64, 7, 4000, 5}, batch));
    for (const ScalarType scalar : {f32, f64})
        rows.push_back(make_row("cuda/batch", {"eigh", scalar, 64, 500}, batch));
    rows.push_back(make_row("cuda/trip", {"eigh", f32, 64, 500}, trip));
    for (const Problem& problem : every_size(4000))
        rows.push_back(make_row("cuda/batch", problem, batch));
    rows.push_back(make_row("cuda/chain", {"invert", f32, 3, 4000}, race_chain));
    for (Problem problem : {Problem{"invert_multiply", f32, 3, 0}, Problem{"eigh", f32, 3, 0},
                            Problem{"eigh", f64, 3, 0}, Problem{"eigh", f32, 4, 0}}) {
        for (const std::size_t count : {250, 500, 1000, 2000, 4000, 16'000, 64'000, 1'000'000}) {
            problem.count = count;
            rows.push_back(make_row("cuda/against_cpu", problem, race_one_core));
        }
    }
    return rows;
}

std::vector<Row> cuda_sweep_rows(const std::vector<std::string>& files) {
    return Sweep{"cuda", stable_batch, frames<Timed::trip, Peers::stable>, count_for}.rows(files);
}

}  // namespace sprat::bench
