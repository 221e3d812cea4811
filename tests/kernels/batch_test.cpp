#include <cfenv>
#include <cstring>

#include "support/check.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/target.hpp"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace sprat::test {

TEST_CASE("failed items get their status and leave their neighbours right",
          "[backend][every_kernel][sanitize]") {
    for_each_kernel(70, [](support::Job& job) {
        add_hard_items(job);
        if (has_state(job)) return;
        for (const Target& target : targets()) {
            INFO(target.name());
            target.run(job);
            CHECK(support::worst_error(job) <= support::error_bound(job.operation().name));
            CHECK(job.status()[0] == Status::ok);
            CHECK(job.status()[4] == Status::non_finite);
        }
    });
}

TEST_CASE("an item has the same bits whatever the count and its place", "[backend][every_kernel]") {
    for_each_kernel(1100, [](support::Job& inputs) {
        add_hard_items(inputs);
        for (const Target& target : targets()) {
            support::Job whole = inputs;
            target.run(whole);
            for (const std::size_t count :
                 {0, 1, 15, 17, 31, 32, 33, 47, 49, 127, 128, 129, 257, 1050}) {
                INFO(target.name() << ", count " << count);
                const std::size_t first = count % 23;
                support::Job part(whole.operation(), count);
                part.store_inputs(inputs, first, 0, count);
                target.run(part);
                CHECK(same_results(whole, first, part, 0, count));
            }
        }
    });
}

TEST_CASE("a batch that outgrows the caches has the bits of a small one") {
    support::Job small = support::generate_job("invert_multiply", ScalarType::float64, {3}, 1001);
    add_hard_items(small);
    support::Job large = small.repeated(120 * small.count());
    for (support::Job* job : {&small, &large})
        batch::run(Cpu{}, job->operation(), job->operands(), job->status());
    for (std::size_t first = 0; first < large.count(); first += small.count())
        CHECK(same_results(small, 0, large, first, small.count()));
}

TEST_CASE("threads change no bit and count the same failures") {
    for_each_kernel(1000, [](support::Job& alone) {
        add_hard_items(alone);
        support::Job shared = alone;
        const std::vector<ArrayView> alone_views = alone.operands();
        const std::vector<ArrayView> shared_views = shared.operands();
        const std::size_t failed =
            batch::run(Cpu{}, alone.operation(), alone_views, alone.status()).failed;
        CHECK(batch::run(Cpu{4}, shared.operation(), shared_views, shared.status()).failed ==
              failed);
        CHECK(same_results(alone, 0, shared, 0, alone.count()));
    });
}

#if defined(__x86_64__)
TEST_CASE("the caller's floating-point mode changes nothing and is left as found") {
    constexpr unsigned flush_to_zero = 0x8040;
    for_each_kernel(100, [](support::Job& expected) {
        add_hard_items(expected);
        const ArrayView a = expected.operand(0);
        const double barely_normal = is_single(a.type.scalar) ? 1e-37 : 2e-307;
        for (int i = 0; i < a.type.rows * a.type.cols; ++i) {
            const int row = i / a.type.cols;
            const int col = i % a.type.cols;
            support::set_entry(a, 0, row, col, support::get_entry(a, 0, row, col) * barely_normal);
        }
        support::Job job = expected;
        const std::vector<ArrayView> views = job.operands();
        Target(best_instruction_set()).run(expected);

        const unsigned usual = _mm_getcsr();
        const unsigned unusual = _MM_MASK_INEXACT | _MM_ROUND_UP | flush_to_zero;  // Traps are on.
        _mm_setcsr(unusual);
        batch::run(Cpu{}, job.operation(), views, job.status());
        const unsigned afterwards = _mm_getcsr();
        _mm_setcsr(usual);
        CHECK(afterwards == unusual);
        CHECK(same_results(expected, 0, job, 0, job.count()));
    });
}
#endif

TEST_CASE("the typed calls take containers, and work in place") {
    std::vector<Matrix<double, 2>> a{{2, 0, 0, 4}, {1, 1, 1, 1}};
    std::vector<Status> status(2);
    const std::array<Vector<double, 2>, 2> b{{{2, 8}, {1, 1}}};
    std::array<Vector<double, 2>, 2> x{};
    CHECK(batch::invert_multiply(Cpu{}, view(a), view(b), view(x), status).failed == 1);
    CHECK(x[0][1] == 2);

    std::vector<Matrix<double, 2>> vectors(2);
    CHECK(batch::eigh(Cpu{}, view(a), view(x), view(vectors), status).failed == 0);
    CHECK(x[0][1] == 4);

    CHECK(batch::invert(Cpu{}, view(a), view(a), status).failed == 1);
    CHECK(a[0](1, 1) == 0.25);
    CHECK(std::isnan(a[1](0, 0)));
    CHECK(status == std::vector{Status::ok, Status::singular});
}

}  // namespace sprat::test
