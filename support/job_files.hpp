// Jobs from .npy files.
#pragma once

#include "support/job.hpp"
#include "support/npy.hpp"

namespace sprat::support {

struct LoadedJob {
    Job job;
    Shape batch_shape;
};

/// Throws `Error`, naming the file, if the arrays do not fit the operation or each other.
LoadedJob load_job(const std::string& operation, const std::vector<std::string>& paths);

}  // namespace sprat::support
