// The `sprat-bench` program.
#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <fstream>
#include <nlohmann/json.hpp>
#include <regex>
#include <set>
#include <sprat/error.hpp>

#include "bench/row.hpp"

namespace {

using namespace sprat;

std::vector<bench::Row> matching_rows(const std::string& pattern,
                                      const std::vector<std::string>& files) {
    std::regex expression;
    try {
        expression.assign(pattern);
    } catch (const std::regex_error& error) {
        throw Error("--rows is not a regular expression: " + std::string(error.what()));
    }
    std::vector<bench::Row> rows;
    std::set<std::string> names;
    if (!detail::cuda::has_gpu())
        fmt::print(stderr, "There is no GPU, so there are no cuda rows.\n");
    const std::array groups{detail::cuda::has_gpu() ? bench::cuda_rows() : rows,
                            detail::cuda::has_gpu() ? bench::cuda_sweep_rows(files) : rows,
                            bench::robotics_rows(), bench::cpu_rows(),
                            bench::cpu_sweep_rows(files)};
    for (const auto& group : groups) {
        std::copy_if(
            group.begin(), group.end(), std::back_inserter(rows), [&](const bench::Row& row) {
                return std::regex_search(row.name, expression) && names.insert(row.name).second;
            });
    }
    if (rows.empty()) throw Error("no row matches '" + pattern + "'; --list shows them");
    return rows;
}

nlohmann::ordered_json measure(const bench::Row& row) {
    const auto [sprat_us, peer, peer_us, limit_us] = row.measure();
    nlohmann::ordered_json result{
        {"row", row.name}, {"sprat_us", sprat_us}, {"peer", peer}, {"peer_us", peer_us}};
    if (limit_us > 0) {
        result["limit_us"] = limit_us;
        result["is_at_limit"] = limit_us >= 0.75 * sprat_us;
    }
    return result;
}

void print_worst_first(nlohmann::ordered_json results) {
    const auto ratio = [](const nlohmann::ordered_json& result) {
        return result["peer_us"].get<double>() / result["sprat_us"].get<double>();
    };
    std::sort(results.begin(), results.end(),
              [&](const auto& a, const auto& b) { return ratio(a) < ratio(b); });
    for (const nlohmann::ordered_json& result : results) {
        const double sprat_us = result["sprat_us"];
        fmt::print("{:<52} {:>9.1f} µs {:>6.2f}× {} ({:.1f} µs){}\n",
                   result["row"].get<std::string>(), sprat_us, ratio(result),
                   result["peer"].get<std::string>(), result["peer_us"].get<double>(),
                   result.value("is_at_limit", false) ? "; at the limit of copying" : "");
    }
}

int run_program(int argc, char** argv) {
    CLI::App app("Times Sprat beside its fastest peer, and checks the results of both",
                 "sprat-bench");
    app.set_version_flag("--version", "sprat-bench " SPRAT_VERSION);
    std::string pattern;
    std::string json_path;
    std::vector<std::string> files;
    bool only_list = false;
    app.add_option("--rows", pattern, "Only the rows that match this regular expression");
    app.add_option("--json", json_path, "Also write the results to this file");
    app.add_option("--input", files, "Add rows for the square matrices in these .npy files");
    app.add_flag("--list", only_list, "Print the rows' names and time nothing");
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        return app.exit(request);
    }

    int exit_status = 0;
    auto results = nlohmann::ordered_json::array();
    for (const bench::Row& row : matching_rows(pattern, files)) {
        if (only_list) {
            fmt::print("{}\n", row.name);
            continue;
        }
        if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "{:<52}\r", row.name);
        try {
            results.push_back(measure(row));
        } catch (const Error& error) {
            fmt::print(stderr, "sprat-bench: {}: {}\n", row.name, error.what());
            exit_status = 1;
        }
        if (!json_path.empty() && !(std::ofstream(json_path) << results.dump(1) << '\n'
                                                             << std::flush)) {
            throw Error(json_path + ": " + std::generic_category().message(errno));
        }
    }
    print_worst_first(std::move(results));
    return exit_status;
}

}  // namespace

int main(int argc, char** argv) {
    try {
        return run_program(argc, argv);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "sprat-bench: %s\n", error.what());
        return 2;
    }
}
