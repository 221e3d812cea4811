// What is particular to matrices that get a team each.
#include <sprat/sprat.hpp>

#include "demo/support/check.hpp"
#include "tests/math/families.hpp"
#include "tests/support/catch.hpp"

namespace sprat::test {

TEST_CASE("every size up to 64 meets the contract", "[backend][every_kernel]") {
    const Target target = targets().back();
    for (int size = max_lane_size + 1; size <= max_size; size += is_quick() ? 27 : 1) {
        for (const char* operation : {"invert", "invert_multiply", "cholesky", "eigh", "svd"}) {
            CAPTURE(operation, size);
            const int rows = std::string_view(operation) == "svd" ? max_size + 9 - size : size;
            demo::Job job =
                demo::generate_job(operation, scalar_types()[size / 3 % 4], {size, rows, 3}, 1);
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
                const std::optional<demo::Job> few =
                    make_job(operation, scalar, {size, size - 1, 2}, 5);
                if (!few) continue;
                add_hard_items(*few);
                // Its first variable is in other units.
                for (int i = 0; i < few->operand(0).type.cols && i < few->operand(0).type.rows; ++i)
                    demo::set_entry(few->operand(0), 2, i, i, i == 0 ? 1e4 : 1);
                demo::set_entry(few->operand(0), 2, 1, 0, 1);
                demo::Job job = few->repeated(10);
                targets().back().run(job);
                CHECK(job.status()[0] == Status::ok);
                CHECK(same_results(job, 0, job, 5, 5));
            }
        }
    }
}

TEST_CASE("a size over 64 is refused, and so is a large eig") {
    constexpr ScalarType f32 = ScalarType::float32;
    CHECK_THROWS_WITH(find_operation("invert", {{f32, 65, 65}}), mentions("in sizes 1 to 64"));
    CHECK_THROWS_WITH(find_operation("svd", {{f32, 2, 1'000'000}}), mentions("in sizes 1 to 64"));
    CHECK_THROWS_WITH(find_operation("eig", {{f32, 9, 9}}), mentions("in sizes 1 to 8"));
}

TEST_CASE("a batch may have more than 65,535 large items", "[backend]") {
    const demo::Job few = demo::generate_job("invert", ScalarType::float32, {9}, 7);
    demo::Job job = few.repeated(7 * 40'000);
    targets().back().run(job);
    CHECK(all_have(job, Status::ok));
    CHECK(same_results(job, 0, job, job.count() - 7, 7));
}

TEST_CASE("a matrix whose factors double at every step is still solved stably", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        Dense wilkinson = Dense::Identity(f.size(), f.size());
        wilkinson.triangularView<Eigen::StrictlyLower>().setConstant(-0.999);
        wilkinson.rightCols(1).setConstant(0.999);
        for (const Dense& a : {wilkinson, Dense(wilkinson.transpose())}) {
            CHECK(all_have(f.solved(target, "invert", 0, [&] { return a; }), Status::ok));
            CHECK(all_have(f.solved(target, "invert_multiply", 2, [&] { return a; }), Status::ok));
        }
    });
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
