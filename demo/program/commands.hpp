// The subcommands of `sprat`. Each returns the exit status, or throws on bad input.
#pragma once

#include <sprat/pipeline/options.hpp>
#include <string>
#include <vector>

namespace sprat::demo {

struct RunSettings {
    std::string operation;
    std::vector<std::string> inputs;
    std::string folder;
    Backend backend = Backend::automatic;
    int threads = 1;
};

struct DemoSettings {
    std::string operation = "invert_multiply";
    std::vector<std::string> inputs;
    int size = 3;
    std::string type = "float32";
    std::size_t count = 4000;
    double rate = 1000;
    double seconds = 5;
    double deadline_ms = 100;
    Backend backend = Backend::automatic;
    int threads = 1;
    bool spin = false;
    std::string json;
};

int run_command(const RunSettings& settings);
int demo_command(const DemoSettings& settings);

}  // namespace sprat::demo
