// What is particular to matrices that get a team each.
#include <random>
#include <sprat/detail/teams/tile.hpp>
#include <sprat/sprat.hpp>

#include "support/arena.hpp"
#include "support/check.hpp"
#include "tests/math/families.hpp"
#include "tests/support/catch.hpp"

namespace sprat::test {

TEST_CASE("every size up to 64 meets the contract", "[backend][every_kernel]") {
    const Target target = targets().back();
    for (int size = max_lane_size + 1; size <= max_size; size += is_quick() ? 27 : 1) {
        for (const char* operation : {"invert", "invert_multiply", "cholesky", "eigh", "svd"}) {
            CAPTURE(operation, size);
            const int rows = std::string_view(operation) == "svd" ? max_size + 9 - size : size;
            support::Job job =
                support::generate_job(operation, scalar_types()[size / 3 % 4], {size, rows, 3}, 1);
            target.run(job);
            CHECK(all_have(job, Status::ok));
            check_contract(job);
        }
    }
}

TEST_CASE("every kind of team gives hard items the same bits in any place", "[backend][sanitize]") {
    for (const std::string_view operation : operation_names()) {
        for (const ScalarType scalar : scalar_types()) {
            for (const int size : {18, 35}) {
                CAPTURE(operation, scalar, size);
                const std::optional<support::Job> few =
                    make_job(operation, scalar, {size, size - 1, 2}, 5);
                if (!few) continue;
                add_hard_items(*few);
                // Its first variable is in other units.
                for (int i = 0; i < few->operand(0).type.cols && i < few->operand(0).type.rows; ++i)
                    support::set_entry(few->operand(0), 2, i, i, i == 0 ? 1e4 : 1);
                support::set_entry(few->operand(0), 2, 1, 0, 1);
                support::Job job = few->repeated(10);
                targets().back().run(job);
                CHECK(job.status()[0] == Status::ok);
                CHECK(same_results(job, 0, job, 5, 5));
            }
        }
    }
}

TEST_CASE("products of any shape meet the contract", "[backend][sanitize]") {
    std::mt19937 random(1);
    for (int round = 0; round < (is_quick() ? 12 : 96); ++round) {
        const auto size = [&] {
            const int longest = std::array{24, 32, 48, max_size}[round / 4 % 4];
            const int length = 1 + static_cast<int>(random() % longest);
            return round % 3 == 0 ? detail::teams::padded(length) : length;
        };
        const support::Sizes sizes{size(), size(), size()};
        CAPTURE(round, sizes.n, sizes.m, sizes.c);
        support::Job job = support::generate_job("multiply", scalar_types()[round % 4], sizes, 3);
        targets().back().run(job);
        CHECK(all_have(job, Status::ok));
        check_contract(job);
    }
}

TEST_CASE("a product that overflows in place is not blamed on its factors", "[backend]") {
    for (const ScalarType scalar : scalar_types()) {
        for (const int size : {12, 20, 36}) {
            CAPTURE(scalar, size);
            support::Job job = support::generate_job("multiply", scalar, {size}, 2);
            for (const std::size_t factor : {0, 1})
                support::set_entry(job.operand(factor), 1, 0, 0, is_single(scalar) ? 1e30 : 1e300);
            Arena arena(job, Layout::dense);
            arena.views[2] = arena.views[1];
            targets().back().run(job.operation(), arena.views, arena.status, arena.bytes);
            CHECK(arena.status[0] == Status::ok);
            CHECK(arena.status[1] == Status::overflow);
        }
    }
}

TEST_CASE("a regular matrix is not refused where growth rounds its last pivot to zero",
          "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        const int last = f.size() - 1;
        if (last < 2) return;
        // The last two rows double at each step, and differ only in their last columns.
        Dense a = Dense::Identity(f.size(), f.size());
        a.triangularView<Eigen::StrictlyUpper>().setConstant(-1);
        a.bottomRows(2).setOnes();
        a(last, last) = -1;
        CHECK(all_have(f.solved(target, "invert", 0, [&] { return a; }), Status::ok));
    });
}

TEST_CASE("a singular matrix is refused even if rounding leaves every pivot large", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        const int rank = f.size() - 1;
        if (rank < 4) return;
        // This U doubles a rounding error in each column.
        Dense upper = Dense::Identity(rank, f.size());
        upper.triangularView<Eigen::StrictlyUpper>().setConstant(-1);
        const auto make = [&]() -> Dense {
            Dense lower = f.small_integers(f.size(), rank);
            lower.triangularView<Eigen::StrictlyUpper>().setZero();
            lower.diagonal() = (f.small_integers(rank, 1).array() + 101).matrix();
            return times(lower, upper);
        };
        for (const bool turns : {false, true}) {
            const auto next = [&] { return turns ? Dense(make().transpose()) : make(); };
            CHECK(all_have(f.solved(target, "invert_multiply", 1, next), Status::singular));
        }
    });
}

TEST_CASE("singular values are found for bidiagonal matrices that nearly split", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        for (const double least : {1.0, 1e-3, 40 * f.epsilon(), f.epsilon()}) {
            CAPTURE(least);
            const auto make = [&] {
                const auto entry = [&] { return f.uniform(0, 1) < 0.5 ? 1 : least; };
                Dense a = diagonal(Eigen::VectorXd::NullaryExpr(f.size(), entry));
                for (int row = 1; row < f.size(); ++row) a(row - 1, row) = entry();
                return a;
            };
            if (f.size() > 4) CHECK(all_have(f.solved(target, "svdvals", 0, make), Status::ok));
        }
    });
}

TEST_CASE("a size over 64 is refused, and so is a large eig") {
    constexpr ScalarType f32 = ScalarType::float32;
    CHECK_THROWS_WITH(find_operation("invert", {{f32, 65, 65}}), mentions("in sizes 1 to 64"));
    CHECK_THROWS_WITH(find_operation("svd", {{f32, 2, 1'000'000}}), mentions("in sizes 1 to 64"));
    CHECK_THROWS_WITH(find_operation("eig", {{f32, 9, 9}}), mentions("in sizes 1 to 8"));
}

TEST_CASE("a batch may have more than 65,535 large items", "[backend]") {
    const support::Job few = support::generate_job("invert", ScalarType::float32, {9}, 7);
    support::Job job = few.repeated(7 * 40'000);
    targets().back().run(job);
    CHECK(all_have(job, Status::ok));
    CHECK(same_results(job, 0, job, job.count() - 7, 7));
}

TEST_CASE("eigenvalues at every distance from each other keep orthogonal vectors", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        for (int step = 0; step < 6 && f.size() > max_lane_size; ++step) {
            const double gap = f.epsilon() * std::pow(6, step);
            CAPTURE(gap);
            const auto crowded = [&] {
                Eigen::VectorXd values = Eigen::VectorXd::LinSpaced(f.size(), -1, 1);
                const int crowd = static_cast<int>(f.uniform(2, f.size()));
                values.head(crowd).setLinSpaced(-1, -1 + gap * crowd);
                return f.hermitian(values);
            };
            CHECK(all_have(f.solved(target, "eigh", 0, crowded), Status::ok));
        }
    });
}

}  // namespace sprat::test
