#define CATCH_CONFIG_RUNNER
#include "tests/support/backend.hpp"
#include "tests/support/catch.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): Catch throws only on its own misuse.
int main(int argc, char** argv) {
    if (sprat::test::lacks_requested_gpu()) return sprat::test::skipped;
    return Catch::Session().run(argc, argv) == 0 ? 0 : 1;
}
