#pragma once

#include <CLI/CLI.hpp>
#include <sprat/pipeline/options.hpp>

namespace sprat::demo {

inline void add_backend_option(CLI::App& command, Backend& backend) {
    const auto choose = [&backend](const std::string& name) {
        backend = name == "cpu"    ? Backend::cpu
                  : name == "cuda" ? Backend::cuda
                                   : Backend::automatic;
    };
    command.add_option_function<std::string>("--backend", choose, "Where to compute")
        ->check(CLI::IsMember({"auto", "cpu", "cuda"}))
        ->default_str("auto");
}

}  // namespace sprat::demo
