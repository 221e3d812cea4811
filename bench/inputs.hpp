// Inputs that nothing was tuned to.
#pragma once

#include "demo/support/job.hpp"

namespace sprat::bench {

/// Makes each A the identity plus a matrix of rank one, so that all its eigenvalues but one are
/// equal.
void cluster_spectra(const demo::Job& job);

/// Makes every operation fail on a random tenth of the items.
void spoil_a_tenth(const demo::Job& job);

}  // namespace sprat::bench
