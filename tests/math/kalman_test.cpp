#include <Eigen/LU>
#include <random>

#include "tests/math/families.hpp"
#include "tests/support/catch.hpp"

namespace sprat::test {
namespace {

using Real = Eigen::MatrixXd;

/// Runs one step, and compares it with `reference(x, p, inputs...)` in double. Items 1 and 2 fail.
void check_step(const demo::Job& job, const std::function<void(std::vector<Real>&)>& reference,
                Status second_failure) {
    const std::size_t last = job.operands().size() - 1;
    demo::set_entry(job.operand(2), 1, 0, 0, NAN);
    const bool is_float = is_single(job.operand(0).type.scalar);
    if (second_failure == Status::overflow) {
        demo::set_entry(job.operand(2), 2, 0, 0, is_float ? 1e30 : 1e300);
    } else {
        demo::set_entry(job.operand(last), 2, 0, 0, -1e6);
    }
    for (const Target& target : targets()) {
        demo::Job after = job;
        target.run(after);
        CHECK(after.status()[1] == Status::non_finite);
        CHECK(after.status()[2] == second_failure);
        CHECK(count_status(after, Status::ok) == job.count() - 2);
        double worst = 0;
        bool is_exact_where_it_must_be = true;
        for (std::size_t item = 0; item < job.count(); ++item) {
            std::vector<Real> expected;
            for (const ArrayView& view : job.operands())
                expected.emplace_back(item_of(view, item).real());
            const Real x = item_of(after.operand(0), item).real();
            const Real p = item_of(after.operand(1), item).real();
            if (after.status()[item] == Status::ok) {
                reference(expected);
                worst = std::max({worst, (x - expected[0]).norm() / (1 + x.norm()),
                                  (p - expected[1]).norm() / p.norm()});
                is_exact_where_it_must_be &= p == p.transpose();
            } else {
                is_exact_where_it_must_be &= x == expected[0] && p == expected[1];
            }
        }
        CHECK(worst < (is_float ? 1e-4 : 1e-10));
        CHECK(is_exact_where_it_must_be);
    }
}

}  // namespace

TEST_CASE("the Kalman steps match Eigen for every size, and a failed track stays as it was",
          "[backend]") {
    const ScalarType scalar = GENERATE(ScalarType::float32, ScalarType::float64);
    for (const int n : {1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 15, 20, 30, 44, max_size}) {
        const std::size_t count = n <= 16 ? 40 : 4;
        CAPTURE(scalar, n);
        const auto predict = [](std::vector<Real>& v) {
            v[0] = v[2] * v[0];
            v[1] = v[2] * v[1] * v[2].transpose() + v[3];
        };
        check_step(demo::generate_job("kalman_predict", scalar, {n}, count), predict,
                   Status::overflow);
        const auto update = [](std::vector<Real>& v) {
            const Real gain =
                v[1] * v[3].transpose() * (v[3] * v[1] * v[3].transpose() + v[4]).inverse();
            v[0] += gain * (v[2] - v[3] * v[0]);
            v[1] -= gain * v[3] * v[1];
        };
        for (const int m : {1, 2, 3, 4, 5, 6, 7, 8, 9, 35}) {
            CAPTURE(m);
            check_step(
                demo::generate_job("kalman_update", scalar, {n, m}, m <= max_lane_size ? count : 4),
                update, Status::not_positive_definite);
        }
    }
}

TEST_CASE("a filter finds an entry that is not finite wherever it reads, and nowhere else",
          "[backend][sanitize]") {
    const ScalarType scalar = GENERATE(ScalarType::float32, ScalarType::float64);
    const char* const operation = GENERATE("kalman_predict", "kalman_update");
    std::mt19937 random(1);
    for (const int n : {6, 10, 20, 36}) {
        CAPTURE(scalar, operation, n);
        const demo::Job clean = demo::generate_job(operation, scalar, {n, n - 2}, 1);
        const std::size_t inputs = clean.operands().size();
        const demo::Job spoilt = clean.repeated(16);
        for (std::size_t item = 1; item < spoilt.count(); ++item) {
            const ArrayView view = spoilt.operand(item % inputs);
            const int row = static_cast<int>(random() % view.type.rows);
            demo::set_entry(view, item, row,
                            static_cast<int>(random() % std::min(row + 1, view.type.cols)),
                            item % 3 == 0 ? NAN : INFINITY);
        }
        for (const std::size_t covariance : {std::size_t{1}, inputs - 1}) {
            Dense lower = item_of(spoilt.operand(covariance), 0);
            lower.triangularView<Eigen::StrictlyUpper>().setConstant(NAN);
            set_item(spoilt.operand(covariance), 0, lower);
        }
        for (const Target& target : targets()) {
            demo::Job expected = clean;
            demo::Job after = spoilt;
            target.run(expected);
            target.run(after);
            CHECK(after.status()[0] == Status::ok);
            CHECK(same_results(expected, 0, after, 0, 1));
            CHECK(count_status(after, Status::non_finite) == after.count() - 1);
        }
    }
}

TEST_CASE("a precise measurement of a vague state leaves a definite covariance in float") {
    Vector<float, 2> x{0, 0};
    Matrix<float, 2> p{4e9F, 3e6F, 3e6F, 3e3F};
    REQUIRE(kalman_update(x, p, Vector<float, 1>{5}, Matrix<float, 1, 2>{1, 0},
                          Matrix<float, 1>{25}) == Status::ok);
    CHECK(std::abs(p(0, 0) - 25) < 0.01F);
    CHECK(std::abs(p(1, 1) - 750) < 0.01F);
    CHECK(cholesky(p).status == Status::ok);
}

}  // namespace sprat::test
