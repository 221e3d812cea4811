// Command-line options that choose a value of an enumeration by its name.
#pragma once

#include <CLI/CLI.hpp>
#include <sprat/pipeline/reports.hpp>

#include "kernels/names.hpp"

namespace sprat::demo {

template <class Enumeration, class Target>
CLI::Option* add_choice(CLI::App& command, const char* flag, Target& target, const char* help) {
    static const auto choices = [] {
        std::map<std::string, Enumeration> by_name;
        for (const Enumeration value : detail::values_of<Enumeration>())
            by_name[to_string(value)] = value;
        return by_name;
    }();
    const auto choose = [&target](const std::string& name) { target = choices.at(name); };
    return command.add_option_function<std::string>(flag, choose, help)
        ->check(CLI::IsMember(choices));
}

inline void add_backend_option(CLI::App& command, Backend& backend) {
    add_choice<Backend>(command, "--backend", backend, "Where to compute")->default_str("auto");
}

}  // namespace sprat::demo
