// Jobs from .npy files.
#pragma once

#include "demo/support/job.hpp"
#include "demo/support/npy.hpp"

namespace sprat::demo {

struct LoadedJob {
    Job job;
    Shape batch_shape;
    bool b_is_vector;
};

/// Throws `Error`, naming the file, if the arrays do not fit the operation or each other.
LoadedJob load_job(const std::string& operation, const std::vector<std::string>& paths);

}  // namespace sprat::demo
