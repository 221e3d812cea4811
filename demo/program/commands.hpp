// The subcommands of `sprat`. Each returns the exit status, or throws on bad input.
#pragma once

#include <map>
#include <sprat/error.hpp>
#include <sprat/operation.hpp>
#include <sprat/pipeline/reports.hpp>
#include <string>
#include <vector>

#include "kernels/names.hpp"

namespace sprat::demo {

/// The operation, and the options that only some operations take.
struct OperationSettings {
    std::string name;
    std::optional<Map::Kind> map{};
    std::optional<double> floor{};
    std::optional<double> relative_floor{};
    std::vector<double> spectrum{};
    /// The catalogue's options that were given, by name.
    std::map<std::string, double> options{};
    bool is_full = false;

    /// The library's name for it. Throws `Error` for an option that it does not take.
    std::string library_name() const;
    /// Passes the options on. Throws `Error` if they do not suit the matrices.
    void configure(Operation& operation) const;
};

struct RunSettings {
    OperationSettings operation;
    std::vector<std::string> inputs;
    std::string folder;
    Backend backend = Backend::automatic;
    int threads = 1;
};

struct DemoSettings {
    OperationSettings operation{"invert_multiply"};
    std::vector<std::string> inputs;
    int size = 3;
    /// By default, `size`.
    std::optional<int> columns;
    ScalarType type = ScalarType::float32;
    std::size_t count = 4000;
    double rate = 1000;
    double seconds = 5;
    double deadline_ms = 100;
    Backend backend = Backend::automatic;
    int threads = 1;
    bool spin = false;
    std::string json;
};

/// Whether a pipeline took a call; false once its back end has failed, which `fault()` explains.
/// Throws `Error` for any other refusal.
inline bool was_taken(Reply reply) {
    if (reply != Reply::ok && reply != Reply::backend_failed) throw Error(describe(reply));
    return reply == Reply::ok;
}

int run_command(const RunSettings& settings);
int demo_command(const DemoSettings& settings);

}  // namespace sprat::demo
