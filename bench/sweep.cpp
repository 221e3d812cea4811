#include "bench/sweep.hpp"

#include <cmath>
#include <filesystem>
#include <random>
#include <sprat/error.hpp>

#include "support/job_files.hpp"

namespace sprat::bench {
namespace {

using support::Layout;

constexpr ScalarType f32 = ScalarType::float32;
constexpr ScalarType f64 = ScalarType::float64;
constexpr std::array main_operations{"invert", "invert_multiply", "cholesky", "eigh"};
constexpr std::array<std::pair<const char*, Layout>, 6> layouts{
    {{"column_major", Layout::column_major},
     {"member", Layout::member},
     {"padded", Layout::padded},
     {"planar", Layout::planar},
     {"packed", Layout::packed_lower},
     {"gathered", Layout::gathered}}};

/// Makes each A the identity plus a matrix of rank one, so that all its eigenvalues but one are
/// equal.
void cluster_spectra(const support::Job& job) {
    const ArrayView a = job.operand(0);
    const int size = a.type.rows;
    std::vector<std::complex<double>> column(size);
    for (std::size_t item = 0; item < job.count(); ++item) {
        for (int row = 0; row < size; ++row) column[row] = support::get_entry(a, item, row, 0);
        for (int i = 0; i < size * size; ++i) {
            const int row = i / size;
            const int col = i % size;
            support::set_entry(a, item, row, col,
                               column[row] * std::conj(column[col]) + (row == col ? 1.0 : 0.0));
        }
    }
}

void make_gaussian(const support::Job& job) {
    std::mt19937 random(1);
    support::fill(job.operand(0), false, random);
}

void spoil_a_tenth(const support::Job& job) {
    std::mt19937 random(1);
    for (std::size_t item = 0; item < job.count(); ++item) {
        if (random() % 10 == 0) support::set_entry(job.operand(0), item, 0, 0, NAN);
    }
}

Row dense_row(const Sweep& sweep, const std::string& kind, const Problem& problem,
              const std::function<void(support::Job&)>& change_inputs = {}) {
    return make_row(sweep.backend + "/" + kind, problem, [=](const Problem& own) {
        support::Job job = own.generate();
        if (change_inputs) change_inputs(job);
        return sweep.race_batch(own, std::move(job), nullptr);
    });
}

void add_every_operation(const Sweep& sweep, std::vector<Row>& rows) {
    for (const std::string_view operation : operation_names()) {
        for (const ScalarType scalar : {f32, f64, ScalarType::complex64, ScalarType::complex128}) {
            // These run the kernels of the operations that they extend.
            if (operation == "svd_full" || operation.find("_with_rank") != std::string_view::npos)
                continue;
            for (const int size : {2, 3, 4, 5, 6, 7, 12, 24, 48}) {
                const std::size_t count = sweep.count_for(operation, scalar, size);
                if (count == 0 || !support::exists(operation, scalar, size)) continue;
                rows.push_back(
                    dense_row(sweep, "dense", {std::string(operation), scalar, size, count}));
            }
        }
    }
}

void add_layouts(const Sweep& sweep, const Problem& problem, std::vector<Row>& rows) {
    for (const auto& [kind, layout] : layouts) {
        rows.push_back(make_row(sweep.backend + "/" + kind, problem,
                                [sweep, layout = layout](const Problem& own) {
                                    support::Job job = own.generate();
                                    support::Arena arena(job, layout);
                                    arena.load_inputs(job);
                                    return sweep.race_batch(own, std::move(job), &arena);
                                }));
    }
}

void add_file(const Sweep& sweep, const std::string& path, std::vector<Row>& rows) {
    const auto inputs = std::make_shared<support::Job>(support::load_job("invert", {path}).job);
    const ItemType type = inputs->operand(0).type;
    if (inputs->count() == 0) throw Error(path + " has no matrices");
    for (const char* operation : {"invert", "cholesky", "eigh", "svd"}) {
        rows.push_back(dense_row(
            sweep, std::filesystem::path(path).stem().string(),
            {operation, type.scalar, type.rows, inputs->count()},
            [inputs](support::Job& job) { job.store_inputs(*inputs, 0, 0, job.count()); }));
    }
}

}  // namespace

std::vector<Problem> Sweep::main_problems() const {
    std::vector<Problem> problems;
    for (const char* operation : main_operations) {
        for (const auto& [scalar, size] : {std::pair(f32, 3), {f64, 7}, {f32, 24}})
            problems.push_back({operation, scalar, size, count_for(operation, scalar, size)});
    }
    return problems;
}

std::vector<Row> Sweep::rows(const std::vector<std::string>& files) const {
    std::vector<Row> all;
    add_every_operation(*this, all);
    for (const char* operation : main_operations) {
        for (const std::size_t count : {1, 100, 40'000, 1'000'000})
            all.push_back(dense_row(*this, "dense", {operation, f32, 3, count}));
        all.push_back(dense_row(*this, "dense", {operation, f64, 7, 40'000}));
    }
    add_layouts(*this, {"invert", f32, 3, 1'000'000}, all);
    for (const Problem& problem : main_problems()) {
        add_layouts(*this, problem, all);
        all.push_back(dense_row(*this, "clustered", problem, cluster_spectra));
        all.push_back(dense_row(*this, "failing", problem, spoil_a_tenth));
        all.push_back(make_row(backend + "/trip", problem, race_trip));
    }
    for (const char* operation : {"invert", "invert_multiply", "log_determinant"}) {
        for (const auto& [scalar, size] :
             {std::pair(f32, 3), {f64, 7}, {f32, 24}, {f32, 48}, {f64, 48}}) {
            all.push_back(dense_row(*this, "gaussian",
                                    {operation, scalar, size, count_for(operation, scalar, size)},
                                    make_gaussian));
        }
    }
    for (const std::string& path : files) add_file(*this, path, all);
    return all;
}

void require_same_bits(const support::Arena& arena, support::Job job) {
    support::Arena expected(job, arena.layout);
    if (arena.layout == Layout::gathered) support::leave_out_unmatched(job, job);
    expected.store_results(job);
    if (arena.bytes != expected.bytes) throw Error("a layout changes Sprat's results");
}

}  // namespace sprat::bench
