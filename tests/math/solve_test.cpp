#include "demo/support/check.hpp"
#include "tests/math/families.hpp"
#include "tests/support/catch.hpp"

namespace sprat::test {
namespace {

using Check = std::function<void(const demo::Job&, Families&)>;

/// Runs `invert`, and `invert_multiply` with a vector and a matrix, on one family.
void solve_each(const std::function<Dense(Families&)>& make, const Check& check) {
    for_each_family([&](const Target& target, Families& families) {
        for (const int columns : {0, 1, families.size()}) {
            CAPTURE(columns);
            demo::Job job = families.job(columns == 0 ? "invert" : "invert_multiply", columns,
                                         [&] { return make(families); });
            target.run(job);
            CHECK(demo::worst_error(job) <= 2);
            check(job, families);
        }
    });
}

Check all_have(Status status) {
    return [=](const demo::Job& job, Families& /*unused*/) {
        CHECK(count_status(job, status) == job.count());
    };
}

}  // namespace

TEST_CASE("solves are backward stable up to condition 1e-3/eps, at any scale", "[backend]") {
    solve_each(
        [](Families& f) -> Dense {
            return f.orthogonal() * f.hard_spectrum().asDiagonal() * f.orthogonal();
        },
        all_have(Status::ok));
}

TEST_CASE("a nearly singular matrix gets a stable result or a status", "[backend]") {
    solve_each(
        [](Families& f) {
            return f.symmetric(Eigen::VectorXd::NullaryExpr(
                f.size(), [&] { return std::pow(f.epsilon(), f.uniform(0, 1.5)); }));
        },
        [](const demo::Job& job, Families& /*unused*/) {
            CHECK(count_status(job, Status::ok) > 0);
        });
}

TEST_CASE("exactly singular matrices are singular, however their rows are scaled", "[backend]") {
    solve_each(
        [](Families& f) -> Dense {
            const int rank = static_cast<int>(f.uniform(1, f.size()));
            const auto powers_of_two = [&] {
                return Eigen::VectorXd(Eigen::VectorXd::NullaryExpr(f.size(), [&] {
                    return std::exp2(std::round(f.uniform(-1, 1) * f.uniform(0, 30)));
                }));
            };
            return powers_of_two().asDiagonal() * f.small_integers(f.size(), rank) *
                   f.small_integers(rank, f.size()) * powers_of_two().asDiagonal();
        },
        all_have(Status::singular));
}

TEST_CASE("a covariance in mixed units is solved accurately in its own units", "[backend]") {
    solve_each(
        [](Families& f) -> Dense {
            const Eigen::VectorXd units = f.units(f.uniform(0, 7));
            return units.asDiagonal() * f.correlation() * units.asDiagonal();
        },
        [](const demo::Job& job, Families& f) {
            CHECK(count_status(job, Status::ok) == job.count());
            const std::size_t last = job.operands().size() - 1;
            double worst = 0;
            for (std::size_t item = 0; item < job.count(); ++item) {
                const Dense a = item_of(job.operand(0), item);
                const Dense x = item_of(job.operand(last), item);
                const Dense b =
                    last == 2 ? item_of(job.operand(1), item) : a.Identity(a.rows(), a.rows());
                const Eigen::VectorXd units = a.diagonal().cwiseSqrt();
                const Dense residual = units.cwiseInverse().asDiagonal() * (a * x - b);
                worst = std::max(worst, (residual.colwise().norm().array() /
                                         (units.asDiagonal() * x).colwise().norm().array())
                                            .maxCoeff());
            }
            CHECK(worst < 1e4 * f.epsilon());
        });
}

TEST_CASE("an inverse too large to represent is an overflow", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        const double subnormal = f.epsilon() > 1e-10 ? 1e-40 : 1e-310;
        demo::Job job = f.job("invert", 0, [&]() -> Dense { return subnormal * f.orthogonal(); });
        target.run(job);
        CHECK(count_status(job, Status::overflow) == job.count());
        CHECK(demo::worst_error(job) == 0);
    });
}

TEST_CASE("a subnormal right side still gives a stable solution", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        demo::Job job =
            f.job("invert_multiply", 1, [&]() -> Dense { return 1e-8 * f.orthogonal(); });
        const double subnormal = f.epsilon() > 1e-10 ? 1e-42 : 1e-314;
        for (std::size_t item = 0; item < job.count(); ++item) {
            for (int row = 0; row < f.size(); ++row) {
                set(job.operand(1), item, row, 0, subnormal * f.uniform(1, 2));
            }
        }
        target.run(job);
        CHECK(count_status(job, Status::ok) == job.count());
        CHECK(demo::worst_error(job) <= 2);
    });
}

}  // namespace sprat::test
