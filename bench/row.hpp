// A benchmark row: Sprat and its peers on one problem, timed in turn.
#pragma once

#include <functional>
#include <sprat/pipeline/reports.hpp>

#include "kernels/cuda/device.hpp"
#include "support/job.hpp"

namespace sprat::bench {

struct Measurement {
    double sprat_us;
    std::string peer;
    double peer_us;
    /// What moving the operands takes by itself, if that was measured.
    double limit_us = 0;
};

struct Problem {
    std::string operation;
    ScalarType scalar;
    int size;
    std::size_t count;
    /// The second size in the row's name.
    int other = size;

    support::Job generate() const;
};

/// Of all operands and statuses.
std::size_t bytes_moved(const support::Job& job);
/// What one core takes for a copy that moves as many.
double host_copy_us(const support::Job& job);

/// `invert`, `invert_multiply`, `eigh` and `svd` in float, at every size from 2 up.
std::vector<Problem> every_size(std::size_t count);

struct Row {
    std::string name;
    std::function<Measurement()> measure;
};

/// `kind` is such as "cpu/batch".
Row make_row(const std::string& kind, const Problem& problem,
             std::function<Measurement(const Problem&)> measure);

struct Contender {
    std::string name;
    /// Does the work once and returns the microseconds that count.
    std::function<double()> run;
};

/// Medians of Sprat and of the fastest peer, from bursts that take turns.
Measurement race(const std::function<double()>& sprat, const std::vector<Contender>& peers,
                 Duration burst = std::chrono::milliseconds(10));
double median_us(const std::function<double()>& run);

/// Says in the peer's name that a GPU was set against one CPU core.
Measurement against_one_core(Measurement measurement);

/// Which of the vendor's routines race. Inverse-then-multiply is not stable.
enum class Peers { all, stable };

inline double microseconds(TimePoint from, TimePoint to) {
    return std::chrono::duration<double, std::micro>(to - from).count();
}

template <class Work>
double time_us(const Work& work) {
    const TimePoint start = Clock::now();
    work();
    return microseconds(start, Clock::now());
}

inline void require(Reply reply) {
    if (reply != Reply::ok) throw Error(describe(reply));
}

/// Throws unless a sample of Sprat's results is within the contract.
void verify_sprat(const support::Job& job);
/// A filter has no contract of its own, so two runs of it must agree. Throws if they do not.
void verify_same_filters(const support::Job& ours, const support::Job& theirs);
/// Throws unless a sample of a peer's results is roughly right. Peers work in column-major order.
void verify_peer(const std::string& name, const support::Job& job);

/// Batch calls against the fastest peer, however inaccurate.
std::vector<Row> cpu_rows();
/// Every operation, type, layout and interface, and the matrices in some .npy files.
std::vector<Row> cpu_sweep_rows(const std::vector<std::string>& files);
/// The same two for the GPU, where the second has only stable peers.
std::vector<Row> cuda_rows();
std::vector<Row> cuda_sweep_rows(const std::vector<std::string>& files);
/// Rows for Kalman filters and the GICP sum, on both back ends.
std::vector<Row> robotics_rows();

}  // namespace sprat::bench
