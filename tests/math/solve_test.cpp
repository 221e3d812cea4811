#include "support/check.hpp"
#include "tests/math/families.hpp"
#include "tests/support/catch.hpp"

namespace sprat::test {
namespace {

using Make = std::function<Dense(Families&)>;

/// A factor or a determinant is refused only at a bad pivot, which rounding may hide in a singular
/// matrix. What it then gives is still held to the contract.
void expect_unless_rounding_hides(Status status, const support::Job& job) {
    CHECK(count_status(job, status) + (status != Status::ok ? count_status(job, Status::ok) : 0) ==
          job.count());
}

/// Runs everything that rests on LU over one family, and expects one status.
void expect_of_lu(Status status, const Make& make) {
    for_each_family([&](const Target& target, Families& f) {
        const auto next = [&] { return make(f); };
        CHECK(all_have(f.solved(target, "invert", 0, next), status));
        CHECK(all_have(f.solved(target, "invert_multiply", 1, next), status));
        CHECK(all_have(f.solved(target, "invert_multiply", f.size(), next), status));
        expect_unless_rounding_hides(status, f.solved(target, "log_determinant", 0, next));
    });
}

void expect_of_cholesky(Status status, const Make& make) {
    for_each_family([&](const Target& target, Families& f) {
        const auto next = [&] { return make(f); };
        expect_unless_rounding_hides(status, f.solved(target, "cholesky", 0, next));
        CHECK(all_have(f.solved(target, "mahalanobis_squared", 1, next), status));
    });
}

Dense powers_of_two(Families& f) {
    return diagonal(Eigen::VectorXd::NullaryExpr(
        f.size(), [&] { return std::exp2(std::round(f.uniform(-1, 1) * f.uniform(0, 25))); }));
}

Dense nearly_singular(Families& f) {
    const double smallest = std::pow(f.epsilon(), f.uniform(0.5, 1.5));
    return f.hermitian(Eigen::VectorXd::NullaryExpr(
        f.size(), [&] { return std::pow(smallest, std::clamp(f.uniform(-1, 2), 0.0, 1.0)); }));
}

}  // namespace

TEST_CASE("solves are backward stable up to condition 1e-3/eps, at any scale", "[backend]") {
    expect_of_lu(Status::ok,
                 [](Families& f) { return times(f.hermitian(f.hard_spectrum()), f.unitary()); });
    expect_of_cholesky(Status::ok, [](Families& f) { return f.hermitian(f.hard_spectrum()); });
}

TEST_CASE("Wilkinson's matrix is solved stably", "[backend]") {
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

TEST_CASE("a matrix whose factors double at every step is still solved stably", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        const auto wilkinson = [&] {
            Dense a = Dense::Identity(f.size(), f.size());
            for (int row = 0; row < f.size(); ++row) {
                for (int col = 0; col < row; ++col) a(row, col) = f.uniform(-1, -0.99);
                a(row, f.size() - 1) = f.uniform(0.9, 1);
            }
            // With two such columns, the last pivot comes from cancellation.
            if (f.size() > 2 && f.uniform(0, 1) < 0.5)
                a.col(f.size() - 2).head(f.size() - 2).setConstant(0.5);
            return Dense(a * 1.7);
        };
        for (const bool turns : {false, true}) {
            const auto next = [&] { return turns ? Dense(wilkinson().transpose()) : wilkinson(); };
            CHECK(all_have(f.solved(target, "invert", 0, next), Status::ok));
            for (const int columns : {1, 2}) {
                const support::Job job = f.solved(target, "invert_multiply", columns, next);
                CHECK(all_have(job, Status::ok));
                // So far inside the bound that no other such matrix would break it.
                if (f.size() > 6) CHECK(support::worst_error(job) < 1);
            }
            CHECK(all_have(f.solved(target, "log_determinant", 0, next), Status::ok));
        }
    });
}

TEST_CASE("products are accurate at any scale", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        const int rows = (f.size() <= max_lane_size ? max_lane_size : max_size) + 1 - f.size();
        const auto make = [&]() -> Dense {
            return f.gaussian(rows, f.size()) * std::pow(f.extreme(), f.uniform(-0.5, 0.5));
        };
        support::Job job = support::generate_job("multiply", f.scalar(), {f.size(), rows, 3}, 50);
        for (std::size_t item = 0; item < job.count(); ++item)
            set_item(job.operand(0), item, make());
        target.run(job);
        check_contract(job);
        CHECK(all_have(job, Status::ok));
    });
}

TEST_CASE("one entry that is not finite is found in any place, even if it meets only zeros",
          "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        for (const char* operation : {"multiply", "log_determinant", "mahalanobis_squared"}) {
            CAPTURE(operation);
            support::Job job =
                support::generate_job(operation, f.scalar(), {f.size()}, 1).repeated(24);
            const std::size_t inputs = support::entry_named(operation).inputs.size();
            for (std::size_t item = 0; item < job.count(); ++item) {
                const ArrayView spoilt = job.operand(item % inputs);
                if (inputs > 1 && item % 4 == 0) {
                    const ItemType b = job.operand(1).type;
                    set_item(job.operand(1), item, Dense::Zero(b.rows, b.cols));
                }
                const int row = static_cast<int>(f.uniform(0, spoilt.type.rows));
                const int col = static_cast<int>(f.uniform(0, std::min(row + 1, spoilt.type.cols)));
                support::set_entry(spoilt, item, row,
                                   item % 5 == 0 && spoilt.type.cols > 1 ? row : col,
                                   std::array{INFINITY, -INFINITY, NAN}[item % 3]);
            }
            target.run(job);
            CHECK(all_have(job, Status::non_finite));
            check_contract(job);
        }
    });
}

TEST_CASE("Cholesky reads only the lower triangle, and is exact for a diagonal of squares",
          "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        const Dense roots = diagonal(Eigen::VectorXd::LinSpaced(f.size(), 1, f.size()));
        const support::Job job = f.solved(target, "cholesky", 0, [&] {
            Dense a = times(roots, roots);
            a.triangularView<Eigen::StrictlyUpper>().setConstant(NAN);
            if (is_complex(f.scalar())) a.diagonal().imag().setConstant(NAN);
            return a;
        });
        CHECK(item_of(job.operand(1), 0) == roots);
    });
}

TEST_CASE("a nearly singular matrix gets a stable result or a status", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        for (const char* operation : {"invert", "invert_multiply", "cholesky"}) {
            const support::Job job =
                f.solved(target, operation, f.size(), [&] { return nearly_singular(f); });
            if (job.count() > 30) CHECK(count_status(job, Status::ok) > 0);
        }
    });
}

TEST_CASE("exactly singular matrices are refused, however their rows are scaled", "[backend]") {
    expect_of_lu(Status::singular, [](Families& f) -> Dense {
        if (f.size() == 1) return Dense::Zero(1, 1);
        const int rank = static_cast<int>(f.uniform(1, f.size()));
        const Dense low_rank =
            times(f.small_integers(f.size(), rank), f.small_integers(rank, f.size()));
        return times(times(powers_of_two(f), low_rank), powers_of_two(f));
    });
    expect_of_cholesky(Status::not_positive_definite, [](Families& f) {
        const Dense scales = powers_of_two(f);
        return times(times(scales, f.singular_covariance()), scales);
    });
    expect_of_cholesky(Status::not_positive_definite, [](Families& f) {
        Eigen::VectorXd values = f.hard_spectrum();
        values[0] = -values[0];
        return f.hermitian(values);
    });
}

TEST_CASE("a factor or a determinant is refused at a bad pivot", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        const auto without_one_variable = [&] {
            Dense a = f.covariance_in_mixed_units();
            const int lost = static_cast<int>(f.uniform(0, f.size()));
            a.row(lost).setZero();
            a.col(lost).setZero();
            return a;
        };
        const auto indefinite = [&] {
            Eigen::VectorXd values = f.hard_spectrum();
            values[0] = -values[0];
            return f.hermitian(values);
        };
        CHECK(all_have(f.solved(target, "log_determinant", 0, without_one_variable),
                       Status::singular));
        CHECK(all_have(f.solved(target, "cholesky", 0, without_one_variable),
                       Status::not_positive_definite));
        CHECK(all_have(f.solved(target, "cholesky", 0, indefinite), Status::not_positive_definite));
    });
}

TEST_CASE("a factor and a determinant need no good condition", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        // Flat in one direction, by a few times its rounding.
        const auto flat = [&] {
            Eigen::VectorXd values = Eigen::VectorXd::Ones(f.size());
            values[0] = (is_single(f.scalar()) ? 8 : 24) * f.epsilon();
            return f.hermitian(values);
        };
        CHECK(all_have(f.solved(target, "cholesky", 0, flat), Status::ok));
        CHECK(all_have(f.solved(target, "log_determinant", 0, flat), Status::ok));

        // Its inverse grows like 3ⁿ, but its factor is exact.
        Dense l = Dense::Identity(f.size(), f.size());
        l.triangularView<Eigen::StrictlyLower>().setConstant(-2);
        const support::Job factored =
            f.solved(target, "cholesky", 0, [&] { return times(l, l.adjoint()); });
        CHECK(item_of(factored.operand(1), 0) == l);
    });
}

TEST_CASE("a covariance in mixed units is solved accurately in its own units", "[backend]") {
    expect_of_cholesky(Status::ok, [](Families& f) { return f.covariance_in_mixed_units(); });
    for_each_family([](const Target& target, Families& f) {
        for (const int columns : {0, 1, f.size()}) {
            const support::Job job =
                f.solved(target, columns == 0 ? "invert" : "invert_multiply", columns,
                         [&] { return f.covariance_in_mixed_units(); });
            CHECK(all_have(job, Status::ok));
            double worst = 0;
            for (std::size_t item = 0; item < job.count(); ++item) {
                const Dense a = item_of(job.operand(0), item);
                const Dense x = item_of(job.operands().back(), item);
                const Dense b = columns > 0 ? item_of(job.operand(1), item)
                                            : Dense::Identity(f.size(), f.size());
                const Eigen::VectorXd units = a.diagonal().real().cwiseSqrt();
                const Dense residual = times(diagonal(units.cwiseInverse()), times(a, x) - b);
                worst = std::max(worst, (residual.colwise().norm().array() /
                                         times(diagonal(units), x).colwise().norm().array())
                                            .maxCoeff());
            }
            CHECK(worst < 1e4 * f.epsilon());
        }
    });
}

TEST_CASE("a result too large to represent is an overflow", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        const double subnormal = is_single(f.scalar()) ? 1e-40 : 1e-310;
        CHECK(all_have(
            f.solved(target, "invert", 0, [&]() -> Dense { return subnormal * f.unitary(); }),
            Status::overflow));
        CHECK(all_have(
            f.solved(target, "multiply", 2, [&]() -> Dense { return f.extreme() * f.unitary(); }),
            Status::overflow));
    });
}

TEST_CASE("a subnormal right side still gives a stable solution", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        support::Job job =
            f.job("invert_multiply", 1, [&]() -> Dense { return 1e-8 * f.unitary(); });
        const double subnormal = is_single(f.scalar()) ? 1e-42 : 1e-314;
        for (std::size_t item = 0; item < job.count(); ++item)
            set_item(job.operand(1), item, subnormal * f.unitary().col(0));
        target.run(job);
        CHECK(all_have(job, Status::ok));
        check_contract(job);
    });
}

}  // namespace sprat::test
