#include "demo/support/check.hpp"
#include "tests/math/families.hpp"
#include "tests/support/catch.hpp"

namespace sprat::test {
namespace {

demo::Job decomposed(const Target& target, Families& families, const std::function<Dense()>& make) {
    demo::Job job = families.job("eigh", 0, make);
    target.run(job);
    CHECK(count_status(job, Status::ok) == job.count());
    CHECK(demo::worst_error(job) <= 10);
    return job;
}

/// The inverse's largest eigenvalue is accurate where the matrix's smallest would not be.
double worst_smallest_value_error(const demo::Job& job) {
    double worst = 0;
    for (std::size_t item = 0; item < job.count(); ++item) {
        Dense a = item_of(job.operand(0), item).selfadjointView<Eigen::Lower>();
        const double scale = a.diagonal().maxCoeff();
        a /= scale;
        const Dense inverse = a.llt().solve(Dense::Identity(a.rows(), a.rows()));
        const double largest = inverse.selfadjointView<Eigen::Lower>().eigenvalues().maxCoeff();
        worst = std::max(worst, std::abs(get(job.operand(1), item, 0, 0) / scale * largest - 1));
    }
    return worst;
}

}  // namespace

TEST_CASE("eigh is stable for clustered, graded and indefinite spectra at any scale", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        const demo::Job job = decomposed(target, f, [&] { return f.symmetric(f.hard_spectrum()); });
        if (f.size() <= 3) CHECK(worst_smallest_value_error(job) < 0.01);
        decomposed(target, f, [&] {
            return f.symmetric(f.hard_spectrum().cwiseProduct(f.gaussian(f.size(), 1).cwiseSign()));
        });
    });
}

TEST_CASE("eigh is stable for low rank, zero diagonals and repeated entries", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        decomposed(target, f, [&]() -> Dense {
            const Dense factor =
                f.small_integers(f.size(), static_cast<int>(f.uniform(1, f.size())));
            return factor * factor.transpose();
        });
        decomposed(target, f, [&]() -> Dense {
            return (0.7 * f.gaussian(f.size(), f.size())).array().round();
        });
        decomposed(target, f, [&]() -> Dense {
            return f.gaussian(f.size(), f.size()).unaryExpr([&](double x) {
                return x * std::pow(f.extreme(), f.uniform(-1, 1));
            });
        });
    });
}

TEST_CASE("a covariance in mixed units keeps its smallest eigenvalue to 1%", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        const demo::Job job = decomposed(target, f, [&]() -> Dense {
            const Eigen::VectorXd units = f.units(f.uniform(0, 7));
            return units.asDiagonal() * f.correlation() * units.asDiagonal();
        });
        CHECK(worst_smallest_value_error(job) < 0.01);
    });
}

TEST_CASE("eigh reads only the lower triangle and follows the sign rule", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        const demo::Job job = decomposed(target, f, [&] {
            Dense a = f.gaussian(f.size(), f.size());
            a.triangularView<Eigen::StrictlyUpper>().setConstant(NAN);
            return a;
        });
        double least = 0;
        for (std::size_t item = 0; item < job.count(); ++item) {
            const Dense v = item_of(job.operand(2), item);
            least = std::min(least, (v.colwise().maxCoeff() + v.colwise().minCoeff()).minCoeff());
        }
        CHECK(least == 0);
    });
}

TEST_CASE("an eigenvalue too large to represent is an overflow", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        const double largest = f.epsilon() > 1e-10 ? 3e38 : 1.7e308;
        demo::Job job = f.job(
            "eigh", 0, [&]() -> Dense { return Dense::Constant(f.size(), f.size(), largest); });
        target.run(job);
        CHECK(count_status(job, Status::overflow) == job.count());
        CHECK(demo::worst_error(job) == 0);
    });
}

}  // namespace sprat::test
