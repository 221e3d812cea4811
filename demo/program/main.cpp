// The `sprat` program's command line.
#include <CLI/CLI.hpp>
#include <cstdio>
#include <sprat/operation.hpp>

#include "demo/choices.hpp"
#include "demo/program/commands.hpp"
#include "kernels/catalogue.hpp"

namespace {

using namespace sprat;

constexpr int bad_input = 2;

CLI::Validator is_operation() {
    std::vector<std::string> names;
    for (const detail::CatalogueEntry& entry : detail::catalogue_entries()) {
        if (!entry.has_state()) names.emplace_back(entry.name);
    }
    return CLI::IsMember(names);
}

/// Unlike `CLI::Range`, this refuses NaN.
CLI::Validator within(double low, double high) {
    const std::string range = CLI::detail::to_string(low) + " to " + CLI::detail::to_string(high);
    return {[=](const std::string& text) {
                const double value = std::strtod(text.c_str(), nullptr);
                return value >= low && value <= high ? "" : text + " is not in the range " + range;
            },
            ""};
}

void add_backend_options(CLI::App& command, Backend& backend, int& threads) {
    demo::add_backend_option(command, backend);
    command.add_option("--threads", threads, "Threads for the CPU back end");
}

void add_operation_options(CLI::App& command, demo::OperationSettings& settings) {
    command.add_flag("--full", settings.is_full, "svd: square factors, as svd_full gives");
    for (const detail::CatalogueEntry& entry : detail::catalogue_entries()) {
        for (const detail::Option& option : entry.options) {
            const std::string flag = std::string("--") + option.name;
            const std::string help = std::string(entry.name) + ": " + option.summary;
            const auto set = [&](double value) { settings.options[option.name] = value; };
            if (command.get_option_no_throw(flag) != nullptr) continue;
            option.is_flag ? command.add_flag_callback(
                                 flag, [set] { set(1); }, help)
                           : command.add_option_function<double>(flag, set, help);
        }
    }
    demo::add_choice<Map::Kind>(command, "--map", settings.map, "eigh_map: the function");
    command.add_option("--floor", settings.floor, "floor and floor_invert: the least eigenvalue");
    command.add_option("--relative-floor", settings.relative_floor,
                       "The same, as a share of the largest");
    command
        .add_option("--spectrum", settings.spectrum,
                    "replace: the new eigenvalues, such as 0.001,1,1")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->default_str("");
}

CLI::App* add_run(CLI::App& app, demo::RunSettings& settings) {
    CLI::App* const run = app.add_subcommand("run", "Apply one operation to .npy files");
    run->add_option("op", settings.operation.name, "The operation")
        ->required()
        ->check(is_operation());
    run->add_option("inputs", settings.inputs, "A.npy, and B.npy if the operation takes a B")
        ->required()
        ->default_str("");
    run->add_option("--out", settings.folder, "The folder for the outputs and status.npy")
        ->required();
    add_operation_options(*run, settings.operation);
    add_backend_options(*run, settings.backend, settings.threads);
    return run;
}

void add_demo(CLI::App& app, demo::DemoSettings& settings) {
    CLI::App* const demo =
        app.add_subcommand("demo", "Run frames through the pipeline at a fixed rate");
    demo->add_option("--op", settings.operation.name, "The operation")->check(is_operation());
    CLI::Option* const input = demo->add_option("--input", settings.inputs,
                                                "A.npy [B.npy], instead of generated covariances")
                                   ->default_str("");
    demo->add_option("--size", settings.size, "Rows of a generated matrix")->excludes(input);
    demo->add_option("--columns", settings.columns,
                     "Its columns, for the operations that take any shape")
        ->excludes(input);
    demo::add_choice<ScalarType>(*demo, "--type", settings.type, "Scalars of a generated matrix")
        ->default_str("float32")
        ->excludes(input);
    demo->add_option("--count", settings.count, "Items per frame")
        ->check(CLI::Range(std::int64_t{1}, std::int64_t{PipelineOptions::max_capacity})
                    .description(""));
    demo->add_option("--rate", settings.rate, "Frames per second")->check(within(1e-3, 1e7));
    demo->add_option("--seconds", settings.seconds, "How long to run")->check(within(1e-6, 1e7));
    demo->add_option("--deadline-ms", settings.deadline_ms,
                     "From a frame's scheduled time to its delivery")
        ->check(within(1e-6, 1e7));
    add_operation_options(*demo, settings.operation);
    add_backend_options(*demo, settings.backend, settings.threads);
    demo->add_flag("--spin", settings.spin, "Spin instead of sleeping, for the lowest latency");
    demo->add_option("--json", settings.json, "Also write the summary to this file");
}

int run_program(int argc, char** argv) {
    CLI::App app("Linear algebra on thousands of small matrices per frame", "sprat");
    app.set_version_flag("--version", "sprat " SPRAT_VERSION);
    app.option_defaults()->always_capture_default();
    app.require_subcommand(0, 1);
    demo::RunSettings run_settings;
    demo::DemoSettings demo_settings;
    const CLI::App* const run = add_run(app, run_settings);
    add_demo(app, demo_settings);
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        return app.exit(request);
    }
    if (app.get_subcommands().empty()) throw CLI::RequiredError("A subcommand, run or demo,");
    return run->parsed() ? run_command(run_settings) : demo_command(demo_settings);
}

}  // namespace

int main(int argc, char** argv) {
    try {
        return run_program(argc, argv);
    } catch (const std::bad_alloc&) {
        std::fputs("sprat: there is not enough memory for this input\n", stderr);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "sprat: %s\n", error.what());
    }
    return bad_input;
}
