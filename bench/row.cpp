#include "bench/row.hpp"

#include <fmt/format.h>

#include <cstring>
#include <sprat/error.hpp>

#include "support/check.hpp"

namespace sprat::bench {
namespace {

using support::fewer_if_large;

std::size_t sample_step(const support::Job& job) {
    return job.count() / fewer_if_large(1000, job.operand(0).type.rows, 3) | 1;
}

double median(std::vector<double>& times) {
    const auto middle = times.begin() + static_cast<std::ptrdiff_t>(times.size() / 2);
    std::nth_element(times.begin(), middle, times.end());
    return *middle;
}

void run_burst(const std::function<double()>& run, Duration burst, std::vector<double>& times) {
    run();  // Takes the caches back from the last contender.
    const TimePoint end = Clock::now() + burst;
    do {
        times.push_back(run());
    } while (Clock::now() < end);
}

}  // namespace

support::Job Problem::generate() const {
    const std::size_t distinct_items = fewer_if_large(65521, size, 61);
    const support::Sizes sizes =
        operation == "kalman_update" ? support::Sizes{size, other} : support::Sizes{other, size};
    return support::generate_job(operation, scalar, sizes, std::min(count, distinct_items))
        .repeated(count);
}

std::vector<Problem> every_size(std::size_t count) {
    std::vector<Problem> problems;
    for (const char* operation : {"invert", "invert_multiply", "eigh", "svd"}) {
        for (int size = 2; size <= max_size; ++size)
            problems.push_back({operation, ScalarType::float32, size, count});
    }
    return problems;
}

Row make_row(const std::string& kind, const Problem& problem,
             std::function<Measurement(const Problem&)> measure) {
    const ItemType entry{problem.scalar, 1, 1};
    return {fmt::format("{}/{}/{}{}/{}x{}/{}", kind, problem.operation,
                        is_complex(entry.scalar) ? 'c' : 'f', 8 * entry.entry_bytes(), problem.size,
                        problem.other, problem.count),
            [problem, measure = std::move(measure)] { return measure(problem); }};
}

Measurement race(const std::function<double()>& sprat, const std::vector<Contender>& peers,
                 Duration burst) {
    constexpr int least_rounds = 3;
    constexpr int most_rounds = 11;
    const TimePoint end = Clock::now() + 30 * burst;
    std::vector<double> sprat_times;
    std::vector<std::vector<double>> peer_times(peers.size());
    double best_peer = std::numeric_limits<double>::infinity();
    for (int round = 0; round < most_rounds && (round < least_rounds || Clock::now() < end);
         ++round) {
        run_burst(sprat, burst, sprat_times);
        for (std::size_t i = 0; i < peers.size(); ++i) {
            if (round > 0 && median(peer_times[i]) > 2 * best_peer) continue;
            run_burst(peers[i].run, burst, peer_times[i]);
            best_peer = std::min(best_peer, median(peer_times[i]));
        }
    }
    Measurement result{median(sprat_times), "", std::numeric_limits<double>::infinity()};
    for (std::size_t i = 0; i < peers.size(); ++i) {
        if (const double time = median(peer_times[i]); time < result.peer_us) {
            result = {result.sprat_us, peers[i].name, time};
        }
    }
    return result;
}

double median_us(const std::function<double()>& run) {
    std::vector<double> times;
    run_burst(run, std::chrono::milliseconds(3), times);
    return median(times);
}

Measurement against_one_core(Measurement measurement) {
    measurement.peer += ", on one CPU core";
    return measurement;
}

std::size_t bytes_moved(const support::Job& job) {
    std::size_t bytes = sizeof(Status);
    for (const Operand& operand : job.operation().operands)
        bytes += operand.type.bytes() * (operand.role == Role::state ? 2 : 1);
    return bytes * job.count();
}

double host_copy_us(const support::Job& job) {
    const std::size_t bytes = bytes_moved(job) / 2;
    std::vector<std::byte> halves(2 * bytes);
    return median_us(
        [&] { return time_us([&] { std::memcpy(&halves[bytes], halves.data(), bytes); }); });
}

void verify_same_filters(const support::Job& ours, const support::Job& theirs) {
    const ArrayView our_p = ours.operand(1);
    const ArrayView their_p = theirs.operand(1);
    const int rows = our_p.type.rows;
    for (std::size_t item = 0; item < ours.count(); ++item) {
        double difference = 0;
        double size = 0;
        for (int i = 0; i < rows * rows; ++i) {
            const auto expected = support::get_entry(their_p, item, i / rows, i % rows);
            difference += std::norm(support::get_entry(our_p, item, i / rows, i % rows) - expected);
            size += std::norm(expected);
        }
        if (!(difference < 1e-8 * size)) throw Error("two filters' covariances disagree");
    }
}

void verify_sprat(const support::Job& job) {
    const double error = support::worst_error(job, sample_step(job));
    if (error > support::error_bound(job.operation().name)) {
        throw Error(fmt::format("Sprat's results are off by {} n·ε", error));
    }
}

void verify_peer(const std::string& name, const support::Job& job) {
    std::vector<ArrayView> operands = job.operands();
    for (ArrayView& view : operands) {
        view = ArrayView::strided(view.data, view.extent, view.type, view.memory,
                                  Strides::column_major(view.type.rows, view.type.cols));
    }
    // Closed forms lose up to half their digits.
    const double allowed = is_single(operands[0].type.scalar) ? 1e4 : 1e8;
    const double error =
        support::worst_error(job.operation(), operands, job.status(), sample_step(job));
    if (error > allowed)
        throw Error(fmt::format("the results of {} are off by {} n·ε", name, error));
}

}  // namespace sprat::bench
