// Stands in for the GPU rows in a build without nvcc.
#include "bench/row.hpp"

std::vector<sprat::bench::Row> sprat::bench::cuda_rows() { return {}; }
std::vector<sprat::bench::Row> sprat::bench::cuda_sweep_rows(
    const std::vector<std::string>& /*files*/) {
    return {};
}
