// Judges results against the numerical contract, in extended precision and without Sprat's code.
#pragma once

#include "demo/support/job.hpp"

namespace sprat::demo {

/// The scaled residual of one item, in units of n·ε. A failed item scores 0 if its inputs warrant
/// that status and its outputs are NaN, and infinity otherwise.
double item_error(std::string_view operation, const std::vector<ArrayView>& operands,
                  std::size_t item, Status status);

/// The worst `item_error` of every `step`th item.
double worst_error(std::string_view operation, const std::vector<ArrayView>& operands,
                   Span<const Status> status, std::size_t step = 1);

inline double worst_error(const Job& job, std::size_t step = 1) {
    return worst_error(job.operation().name, job.operands(), job.status(), step);
}

/// The largest error that the contract allows.
double error_bound(std::string_view operation);

}  // namespace sprat::demo
