// Judges results against the numerical contract, in extended precision and without Sprat's code.
#pragma once

#include "support/job.hpp"

namespace sprat::support {

/// The worst scaled residual of every `step`th item, in units of n·ε. A failed item scores 0 if its
/// inputs warrant that status and its outputs are NaN, and infinity otherwise.
double worst_error(const Operation& operation, const std::vector<ArrayView>& operands,
                   Span<const Status> status, std::size_t step = 1);

inline double worst_error(const Job& job, std::size_t step = 1) {
    return worst_error(job.operation(), job.operands(), job.status(), step);
}

/// The largest error that the contract allows.
double error_bound(std::string_view operation);

}  // namespace sprat::support
