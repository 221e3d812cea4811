// Jobs from and to .npy files.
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

/// Writes NAME.npy for each output, and status.npy. If that fails, earlier files stay as they were.
void save_results(const LoadedJob& loaded, const std::filesystem::path& folder);

}  // namespace sprat::demo
