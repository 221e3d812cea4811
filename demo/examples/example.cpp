#include "demo/examples/example.hpp"

#include <CLI/CLI.hpp>
#include <cstdio>
#include <sprat/error.hpp>

#include "demo/choices.hpp"

int run_example(int argc, char** argv, const char* description, Takes takes,
                int (*example)(const ExampleSettings&)) {
    CLI::App app(description);
    ExampleSettings settings;
    try {
        if (takes.files > 0)
            app.add_option("inputs", settings.inputs,
                           ".npy files; by default the input is generated")
                ->expected(takes.files);
        if (takes.out)
            app.add_option("--out", settings.out, "A .npy file for scripts/plot_example.py");
        if (takes.backend) sprat::demo::add_backend_option(app, settings.backend);
        app.parse(argc, argv);
        return example(settings);
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
        return 2;
    }
}

void require(sprat::Reply reply) {
    if (reply != sprat::Reply::ok) throw sprat::Error(describe(reply));
}
