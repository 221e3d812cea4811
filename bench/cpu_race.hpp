// Sprat against Eigen and LAPACK, on one core.
#pragma once

#include <sprat/batch.hpp>

#include "bench/sweep.hpp"

namespace sprat::bench {

/// The peers are checked on the problem's own inputs, since some go wrong on hard ones, and timed
/// on a dense copy of those in `job`.
Measurement race_libraries(const std::function<double()>& sprat, const Problem& problem,
                           const support::Job& job);
/// The same for Sprat on the CPU. It then checks the results in `job`, and times their copy.
Measurement race_cpu_peers(const std::function<double()>& sprat, const Problem& problem,
                           const support::Job& job);

/// For `Sweep::race_batch`.
Measurement race_on_cpu(const Problem& problem, support::Job job, support::Arena* arena = nullptr);

/// A loop of one-matrix calls in a user's file that is compiled as Eigen's peers are.
void run_one_at_a_time(support::Job& job);

}  // namespace sprat::bench
