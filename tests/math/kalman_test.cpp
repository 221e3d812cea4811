#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <random>

#include "tests/math/families.hpp"
#include "tests/support/catch.hpp"

namespace sprat::test {
namespace {

using Real = Eigen::MatrixXd;

/// In its own units, up to the rounding of floats.
bool is_semidefinite(Real p) {
    if (p.diagonal().minCoeff() < 0) return false;
    p.diagonal() = p.diagonal().array() * (1 + 1e-5) + 1e-300;
    return p.llt().info() == Eigen::Success;
}

/// Runs one step, and compares it with `reference(x, p, inputs...)` in double. Items 1 and 2 fail.
void check_step(const support::Job& job, const std::function<void(std::vector<Real>&)>& reference,
                Status second_failure) {
    const std::size_t last = job.operands().size() - 1;
    support::set_entry(job.operand(2), 1, 0, 0, NAN);
    const bool is_float = is_single(job.operand(0).type.scalar);
    if (second_failure == Status::overflow) {
        support::set_entry(job.operand(2), 2, 0, 0, is_float ? 1e30 : 1e300);
    } else {
        support::set_entry(job.operand(last), 2, 0, 0, -1e6);
    }
    for (const Target& target : targets()) {
        support::Job after = job;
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
        check_step(support::generate_job("kalman_predict", scalar, {n}, count), predict,
                   Status::overflow);
        const auto update = [](std::vector<Real>& v) {
            const Real gain =
                v[1] * v[3].transpose() * (v[3] * v[1] * v[3].transpose() + v[4]).inverse();
            v[0] += gain * (v[2] - v[3] * v[0]);
            v[1] -= gain * v[3] * v[1];
        };
        for (const int m : {1, 2, 3, 4, 5, 6, 7, 8, 9, 35}) {
            CAPTURE(m);
            check_step(support::generate_job("kalman_update", scalar, {n, m},
                                             m <= max_lane_size ? count : 4),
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
        const support::Job clean = support::generate_job(operation, scalar, {n, n - 2}, 1);
        const std::size_t inputs = clean.operands().size();
        const support::Job spoilt = clean.repeated(16);
        for (std::size_t item = 1; item < spoilt.count(); ++item) {
            const ArrayView view = spoilt.operand(item % inputs);
            const int row = static_cast<int>(random() % view.type.rows);
            support::set_entry(view, item, row,
                               static_cast<int>(random() % std::min(row + 1, view.type.cols)),
                               item % 3 == 0 ? NAN : INFINITY);
        }
        for (const std::size_t covariance : {std::size_t{1}, inputs - 1}) {
            Dense lower = item_of(spoilt.operand(covariance), 0);
            lower.triangularView<Eigen::StrictlyUpper>().setConstant(NAN);
            set_item(spoilt.operand(covariance), 0, lower);
        }
        for (const Target& target : targets()) {
            support::Job expected = clean;
            support::Job after = spoilt;
            target.run(expected);
            target.run(after);
            CHECK(after.status()[0] == Status::ok);
            CHECK(same_results(expected, 0, after, 0, 1));
            CHECK(count_status(after, Status::non_finite) == after.count() - 1);
        }
    }
}

TEST_CASE("a float filter that starts very unsure stays semidefinite and keeps tracking",
          "[backend]") {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> uniform;
    // Each axis has a position and its derivatives, and two sensors measure every position.
    for (const auto& [axes, order] :
         {std::pair(1, 2), {1, 3}, {2, 2}, {3, 2}, {3, 3}, {4, 4}, {9, 3}, {20, 3}}) {
        const int n = axes * order;
        const int m = axes < 4 ? 2 * axes : axes;
        const std::size_t count = n > 9 || is_quick() ? 4 : 64;
        if (n > 30 && is_quick()) continue;
        support::Job first_predict =
            support::generate_job("kalman_predict", ScalarType::float32, {n}, count);
        support::Job first_update =
            support::generate_job("kalman_update", ScalarType::float32, {n, m}, count);
        Dense h = Dense::Zero(m, n);
        Dense q = Dense::Zero(n, n);
        // The positions come last in some states, and first in others.
        const auto place = [&, axes = axes](int i) { return axes % 2 == 0 ? n - 1 - i : i; };
        for (int i = 0; i < m; ++i) h(i, place(i % axes)) = 1;
        for (int i = n - axes; i < n; ++i) q(place(i), place(i)) = 0.01;
        std::vector<double> periods;
        for (std::size_t item = 0; item < count; ++item) {
            const double dt = periods.emplace_back(0.05 + 0.95 * uniform(random));
            Dense f = Dense::Identity(n, n);
            for (int i = 0; i + axes < n; ++i) f(place(i), place(i + axes)) = dt;
            for (int i = 0; i + 2 * axes < n; ++i) f(place(i), place(i + 2 * axes)) = dt * dt / 2;
            set_item(first_predict.operand(0), item, Dense::Zero(n, 1));
            set_item(first_predict.operand(1), item,
                     Dense::Identity(n, n) * std::pow(10, 4 + 5 * uniform(random)));
            set_item(first_predict.operand(2), item, f);
            set_item(first_predict.operand(3), item, q);
            set_item(first_update.operand(3), item, h);
            set_item(first_update.operand(4), item, Dense::Identity(m, m) * 0.01);
        }
        for (const Target& target : targets()) {
            CAPTURE(axes, order, target.name());
            support::Job predict = first_predict;
            support::Job update = first_update;
            bool is_sound = true;
            const auto step = [&](support::Job& job, const support::Job& next) {
                target.run(job);
                is_sound &= all_have(job, Status::ok);
                for (std::size_t item = 0; item < count; ++item) {
                    const Dense p = item_of(job.operand(1), item);
                    is_sound &= is_semidefinite(p.real());
                    set_item(next.operand(0), item, item_of(job.operand(0), item));
                    set_item(next.operand(1), item, p);
                }
            };
            constexpr int steps = 40;
            for (int time = 1; time <= steps; ++time) {
                for (std::size_t item = 0; item < count; ++item)
                    set_item(update.operand(2), item,
                             Dense::Constant(m, 1, 3 + 2 * time * periods[item]));
                step(predict, update);
                step(update, predict);
            }
            CHECK(is_sound);
            double worst = 0;
            for (std::size_t item = 0; item < count; ++item)
                worst =
                    std::max(worst, std::abs(item_of(update.operand(0), item)(place(axes)) - 2.0));
            CHECK(worst < 0.02);
        }
    }
}

TEST_CASE("a filter takes singular covariances, and refuses indefinite ones in any units",
          "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        if (is_complex(f.scalar())) return;
        const auto in_units = [&](const Dense& a) {
            const Dense deviations = diagonal(f.units(3));
            return times(times(deviations, a), deviations);
        };
        const auto indefinite = [&] {
            Eigen::VectorXd values = Eigen::VectorXd::Ones(f.size());
            values[0] = -0.01;
            return in_units(f.hermitian(values));
        };
        for (const auto& [operation, noise] :
             {std::pair("kalman_predict", 3), {"kalman_update", 4}}) {
            for (const int operand : {1, noise}) {
                CAPTURE(operation, operand);
                support::Job job = support::generate_job(operation, f.scalar(), {f.size()}, 9);
                for (std::size_t item = 0; item < job.count(); ++item)
                    set_item(job.operand(operand), item,
                             item % 3 == 0 ? indefinite() : in_units(f.singular_covariance()));
                target.run(job);
                for (std::size_t item = 0; item < job.count(); ++item) {
                    CHECK(job.status()[item] ==
                          (item % 3 == 0 ? Status::not_positive_definite : Status::ok));
                    if (item % 3 != 0) CHECK(is_semidefinite(item_of(job.operand(1), item).real()));
                }
            }
        }
    });
}

TEST_CASE("a sensor without noise is believed, but not two of one state", "[backend]") {
    for (const int n : {2, 20}) {
        for (const Target& target : targets()) {
            support::Job job =
                support::generate_job("kalman_update", ScalarType::float32, {n, 2}, 2);
            Dense h = item_of(job.operand(3), 1);
            h.row(1) = h.row(0);
            set_item(job.operand(3), 1, h);
            for (const std::size_t item : {0, 1}) set_item(job.operand(4), item, Dense::Zero(2, 2));
            target.run(job);
            CHECK(job.status()[0] == Status::ok);
            CHECK((times(item_of(job.operand(3), 0), item_of(job.operand(0), 0)) -
                   item_of(job.operand(2), 0))
                      .norm() < 1e-4);
            CHECK(job.status()[1] == Status::not_positive_definite);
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
