// The command line that the examples share.
#pragma once

#include <sprat/pipeline/reports.hpp>
#include <string>
#include <vector>

struct ExampleSettings {
    /// Empty for generated input.
    std::vector<std::string> inputs;
    /// A .npy file for scripts/plot_example.py; may be empty.
    std::string out;
    sprat::Backend backend = sprat::Backend::automatic;
};

/// What an example's command line has.
struct Takes {
    int files = 0;
    bool out = true;
    bool backend = true;
};

/// Returns the example's exit status, or prints what it threw and returns 2.
int run_example(int argc, char** argv, const char* description, Takes takes,
                int (*example)(const ExampleSettings&));

/// Throws unless the reply is `ok`.
void require(sprat::Reply reply);

inline double milliseconds(sprat::Duration time) {
    return std::chrono::duration<double, std::milli>(time).count();
}
