// Units never change an answer: each test scales a well-conditioned problem at random.
#include <Eigen/Cholesky>
#include <sprat/sprat.hpp>

#include "tests/math/families.hpp"
#include "tests/support/catch.hpp"

namespace sprat::test {
namespace {

using Number = Dense::Scalar;

/// They scale without rounding.
Eigen::VectorXd powers_of_two(Families& f, int size, double most) {
    const double reach = f.uniform(0, most);
    return Eigen::VectorXd::NullaryExpr(
        size, [&] { return std::exp2(std::round(f.uniform(-reach, reach))); });
}

Dense scaled(const Eigen::VectorXd& rows, const Dense& a, const Eigen::VectorXd& cols) {
    return times(times(diagonal(rows), a), diagonal(cols));
}

/// The largest distance from an expected value to the nearest one found, over the expected one.
double spectrum_error(const Dense& found, const Dense& expected) {
    double worst = 0;
    for (Eigen::Index k = 0; k < expected.size(); ++k)
        worst =
            std::max(worst, (found.array() - expected(k)).abs().minCoeff() / std::abs(expected(k)));
    return worst;
}

/// Whether `value` is within 1% of the eigenvalue at `place` in ascending order. The signs of the
/// pivots of A − σI count the eigenvalues below σ, in any units.
bool is_eigenvalue_to_one_percent(const Dense& a, double value, Eigen::Index place) {
    const auto count_below = [&](double shift) {
        const Dense shifted = a / value - shift * Dense::Identity(a.rows(), a.rows());
        return (shifted.ldlt().vectorD().real().array() < 0).count();
    };
    return value > 0 && count_below(0.99) <= place && count_below(1.01) > place;
}

}  // namespace

TEST_CASE("eig finds the same values in any units", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        const int n = f.size();
        if (n > max_lane_size) return;
        const Eigen::VectorXd values = Eigen::VectorXd::LinSpaced(n, 1, n);
        // Dense, two blocks with a coupling in either corner, and a chain.
        for (const int kind : {0, 1, 2, 3}) {
            CAPTURE(kind);
            Dense expected = values.cast<Number>();
            Dense chain = Dense::Zero(n, n);
            for (int k = 0; k < n && kind == 3; ++k) {
                chain(k, k) = 3;
                if (k > 0) chain(k, k - 1) = chain(k - 1, k) = 1;
                expected(k) = 3 + 2 * std::cos((k + 1) * M_PI / (n + 1));
            }
            const support::Job job = f.solved(target, "eig", 0, [&] {
                Dense a = kind == 3 ? chain : f.hermitian(values);
                if (const int split = n / 2; (kind == 1 || kind == 2) && split > 0) {
                    Dense q = Dense::Identity(n, n);
                    q.topLeftCorner(split, split) = f.unitary(split);
                    q.bottomRightCorner(n - split, n - split) = f.unitary(n - split);
                    a = times(times(q, diagonal(values)), q.adjoint());
                    a.bottomLeftCorner(n - split, split) = f.gaussian(n - split, split);
                    if (kind == 2) a.transposeInPlace();
                }
                const Eigen::VectorXd units = powers_of_two(f, n, 20);
                return scaled(units, a, units.cwiseInverse());
            });
            CHECK(all_have(job, Status::ok));
            double worst = 0;
            for (std::size_t item = 0; item < job.count(); ++item)
                worst = std::max(worst, spectrum_error(item_of(job.operand(1), item), expected));
            CHECK(worst < 300 * f.epsilon());
        }
    });
}

TEST_CASE("eig finds the roots 100, 200, 300 and 400 from their polynomial") {
    const auto found =
        eig(Matrix<float, 4>{1e3F, -35e4F, 5e7F, -24e8F, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0});
    for (int k = 0; k < 4; ++k) CHECK(std::abs(found.values[k].real - 100.0 * (k + 1)) < 0.02);
}

TEST_CASE("a covariance in mixed units keeps its small values to 1% in eigh and the SVD",
          "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        f.use_few_items();
        // In some, the last variable is known exactly.
        for (const int known : {0, f.size() > 1 ? 1 : 0}) {
            const auto make = [&] {
                Dense a = f.covariance_in_mixed_units();
                a.rightCols(known).setZero();
                a.bottomRows(known).setZero();
                return a;
            };
            for (const auto& [operation, values] : {std::pair("eigh", 1),
                                                    {"eigvalsh", 1},
                                                    {"svd", 2},
                                                    {"svd_full", 2},
                                                    {"svdvals", 1}}) {
                CAPTURE(operation, known);
                const support::Job job = f.solved(target, operation, 0, make);
                REQUIRE(all_have(job, Status::ok));
                bool are_kept = true;
                for (std::size_t item = 0; item < job.count(); ++item) {
                    Eigen::VectorXd found = item_of(job.operand(values), item).real();
                    std::sort(found.begin(), found.end());
                    for (const int place : {known, (known + f.size()) / 2})
                        are_kept &= is_eigenvalue_to_one_percent(item_of(job.operand(0), item),
                                                                 found[place], place);
                }
                CHECK(are_kept);
            }
        }
        const support::Job polar =
            f.solved(target, "polar", 0, [&] { return f.covariance_in_mixed_units(); });
        for (std::size_t item = 0; item < polar.count(); ++item)
            CHECK(item_of(polar.operand(1), item).isIdentity(1e3 * f.epsilon()));
    });
}

TEST_CASE("a pseudo-inverse has the same rank in any units, and is right in them", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        f.use_few_items();
        const int rows = f.size();
        for (const int cols : {rows, (rows + 1) / 2, std::min(rows + 2, max_size)}) {
            const int most = std::min(rows, cols);
            for (const int rank : {most, (most + 1) / 2}) {
                CAPTURE(cols, rank);
                const auto make = [&] {
                    const Dense a =
                        times(f.unitary(rows).leftCols(rank), f.unitary(cols).topRows(rank));
                    return scaled(powers_of_two(f, rows, 16), a, powers_of_two(f, cols, 16));
                };
                support::Job job = f.job("pseudo_invert_with_rank", 0, make);
                target.run(job);
                REQUIRE(all_have(job, Status::ok));
                double worst = 0;
                for (std::size_t item = 0; item < job.count(); ++item) {
                    CHECK(item_of(job.operand(2), item)(0).real() == rank);
                    // AX and XA are Hermitian projectors of that rank, which makes X the
                    // pseudo-inverse.
                    const Dense a = item_of(job.operand(0), item);
                    const Dense x = item_of(job.operand(1), item);
                    for (const auto& [left, right] : {std::pair(a, x), {x, a}}) {
                        const Dense product = times(left, right);
                        const Eigen::MatrixXd rounding =
                            left.cwiseAbs().lazyProduct(right.cwiseAbs());
                        const Eigen::MatrixXd skew = (product - product.adjoint()).cwiseAbs();
                        worst = std::max(
                            {worst, std::abs(product.trace().real() - rank) / rounding.trace(),
                             (skew.array() / (1 + (rounding + rounding.transpose()).array()))
                                 .maxCoeff()});
                    }
                }
                CHECK(worst < 3e4 * f.epsilon());
            }
        }
    });
}

TEST_CASE(
    "a line over the years gets its slope, shared between two columns if the year comes twice",
    "[backend]") {
    for (const Target& target : targets()) {
        for (const int rows : {8, 25, max_size}) {
            for (const int cols : {2, 3}) {
                CAPTURE(target.name(), rows, cols);
                support::Job job = support::generate_job("least_squares_with_rank",
                                                         ScalarType::float32, {cols, rows, 1}, 1);
                const Dense years =
                    Eigen::VectorXd::LinSpaced(rows, 2000, 1999 + rows).cast<Number>();
                Dense a = Dense::Ones(rows, cols);
                a.col(1) = years;
                if (cols == 3) a.col(2) = 3 * years;
                set_item(job.operand(0), 0, a);
                set_item(job.operand(1), 0, (0.25 * years.array() - 490).matrix());
                target.run(job);
                const Eigen::VectorXd x = item_of(job.operand(2), 0).real();
                CHECK(item_of(job.operand(3), 0)(0).real() == 2);
                CHECK(std::abs(x[0] + 490) < 0.05);
                CHECK(std::abs(x[1] - (cols == 2 ? 0.25 : 0.025)) < 1e-4);
                if (cols == 3) CHECK(std::abs(x[2] - 0.075) < 1e-4);
            }
        }
    }
}

TEST_CASE("a cut-off drops the singular values under it", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        f.use_few_items();
        const int kept = (f.size() + 1) / 2;
        Eigen::VectorXd values = Eigen::VectorXd::Constant(f.size(), 1e-3);
        values.head(kept).setOnes();
        for (const char* operation : {"pseudo_invert_with_rank", "least_squares_with_rank"}) {
            support::Job job =
                f.job(operation, 3, [&] { return times(f.hermitian(values), f.unitary()); });
            set_option(job.operation(), "cutoff", 0.01);
            target.run(job);
            check_contract(job);
            CHECK(item_of(job.operands().back(), 0)(0).real() == kept);
        }
    });
}

}  // namespace sprat::test
