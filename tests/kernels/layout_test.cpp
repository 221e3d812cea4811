// Every layout gives the bits of the dense one, and touches nothing between its entries.
#include "support/arena.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/target.hpp"

namespace sprat::test {
namespace {

constexpr std::size_t count = 133;

/// Whether a run in some layout leaves exactly the bytes that the dense job's results would.
bool matches_dense(const Target& target, const support::Job& before, const support::Job& after,
                   Layout layout) {
    Arena expected(before, layout);
    expected.store_results(after);
    Arena actual(before, layout);
    target.run(before.operation(), actual.views, actual.status, actual.bytes);
    return actual.bytes == expected.bytes;
}

void check_every_layout(support::Job& job) {
    add_hard_items(job);
    for (const Layout layout : all_layouts) {
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): written through views.
        support::Job before = job;
        Arena(job, layout).load_inputs(before);
        for (const Target& target : targets()) {
            INFO(target.name() << ", layout " << static_cast<int>(layout));
            support::Job after = before;
            target.run(after);
            if (layout == Layout::gathered) leave_out_unmatched(before, after);
            CHECK(matches_dense(target, before, after, layout));
        }
    }
}

}  // namespace

TEST_CASE("every layout gives the dense result and leaves guard bytes alone",
          "[backend][every_kernel]") {
    for_each_kernel(count, check_every_layout);
}

TEST_CASE("every layout of large matrices gives the dense result too", "[backend][every_kernel]") {
    for (const char* operation : {"multiply", "invert_multiply", "cholesky", "kalman_update"}) {
        for (const ScalarType scalar : {ScalarType::float32, ScalarType::complex128}) {
            for (const support::Sizes sizes :
                 {support::Sizes{19}, support::Sizes{20, 28, 24}, support::Sizes{37, 50, 34}}) {
                CAPTURE(operation, scalar, sizes.n);
                if (std::optional<support::Job> job = make_job(operation, scalar, sizes, 8))
                    check_every_layout(*job);
            }
        }
    }
}

TEST_CASE("gathering from an empty source leaves every item out", "[backend]") {
    support::Job job = support::generate_job("invert", ScalarType::float32, {3}, count);
    for (const Target& target : targets()) {
        Arena arena(job, Layout::gathered);
        arena.views[0].extent = 0;
        target.run(job.operation(), arena.views, arena.status, arena.bytes);
        for (std::size_t item = 0; item < count; ++item) {
            CHECK(arena.status[item] ==
                  (arena.views[0].indices[item] == -1 ? Status::skipped : Status::bad_index));
        }
    }
}

}  // namespace sprat::test
