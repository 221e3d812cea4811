// The folder that `sprat run` writes to. It replaces or removes only the program's earlier results.
#pragma once

#include "support/job_files.hpp"

namespace sprat::demo {

/// Throws `Error` if `target` is one of the inputs, under any name.
void refuse_if_input(const std::filesystem::path& target, const std::vector<std::string>& inputs);

class ResultFolder {
public:
    ResultFolder(std::filesystem::path path, std::vector<std::string> inputs)
        : path_(std::move(path)), inputs_(std::move(inputs)) {}

    /// Throws `Error` if a result would replace an input, or anything but an earlier result.
    void check(const Operation& operation) const;

    /// Checks, writes NAME.npy for each output and status.npy, and removes what is left of earlier
    /// runs. If writing fails or is interrupted, earlier results stay as they were.
    void save(const support::LoadedJob& loaded) const;

private:
    void remove_leftovers() const;

    std::filesystem::path path_;
    std::vector<std::string> inputs_;
};

}  // namespace sprat::demo
