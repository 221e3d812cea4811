#define CATCH_CONFIG_RUNNER
#include <vector>

#include "tests/support/backend.hpp"
#include "tests/support/catch.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): Catch throws only on its own misuse.
int main(int argc, char** argv) {
    if (sprat::test::lacks_requested_gpu()) return sprat::test::skipped;
    std::vector<const char*> arguments(argv, argv + argc);
    if (!sprat::test::has_gpu()) {
        std::puts("skipped, as there is no GPU: the tests tagged [gpu]");
        for (const std::string_view argument : arguments) {
            if (argument.substr(0, 5) == "[gpu]") return sprat::test::skipped;
        }
        arguments.push_back("~[gpu]");
    }
    return Catch::Session().run(static_cast<int>(arguments.size()), arguments.data()) == 0 ? 0 : 1;
}
