#include <sprat/sprat.hpp>

#include "support/check.hpp"
#include "tests/math/families.hpp"
#include "tests/support/catch.hpp"

namespace sprat::test {
namespace {

/// Runs everything that rests on the SVD over one family of `f.size()` rows, square and not.
void expect_ok(const std::function<Dense(Families&, int cols)>& make) {
    for_each_family([&](const Target& target, Families& f) {
        f.use_few_items();
        for (const int cols :
             {f.size(),
              (f.size() * 3 + 1) % (f.size() <= max_lane_size ? max_lane_size : 23) + 1}) {
            CAPTURE(cols);
            const auto next = [&] { return make(f, cols); };
            for (const char* operation :
                 {"svd", "svd_full", "svdvals", "polar", "pseudo_invert_with_rank"}) {
                CHECK(all_have(f.solved(target, operation, 0, next), Status::ok));
            }
            CHECK(all_have(f.solved(target, "least_squares", 1 + cols % 3, next), Status::ok));
            if (cols == f.size() && !is_complex(f.scalar()))
                CHECK(all_have(f.solved(target, "nearest_rotation", 0, next), Status::ok));
        }
    });
}

}  // namespace

TEST_CASE("the SVD and its kin are stable for clustered and graded values at any scale",
          "[backend]") {
    expect_ok([](Families& f, int cols) -> Dense {
        const int rank = std::min(f.size(), cols);
        return times(times(f.unitary().leftCols(rank), diagonal(f.hard_spectrum().head(rank))),
                     f.unitary(cols).topRows(rank));
    });
}

TEST_CASE("the SVD and its kin have orthonormal factors for deficient rank", "[backend]") {
    expect_ok([](Families& f, int cols) -> Dense {
        const int rank = static_cast<int>(f.uniform(0, std::min(f.size(), cols)));
        Dense a = times(f.small_integers(f.size(), rank), f.small_integers(rank, cols));
        if (f.uniform(0, 1) < 0.3) a.col(0).setZero();
        if (f.uniform(0, 1) < 0.3) a.row(0) = a.bottomRows(1);
        return a;
    });
}

TEST_CASE("the SVD converges for entries of every size, subnormal ones included", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        const auto wild = [&]() -> Dense {
            const double spread = std::pow(f.extreme(), f.uniform(0, 1));
            return f.gaussian(f.size(), f.size()).unaryExpr([&](Dense::Scalar x) {
                return x * std::pow(spread, f.uniform(-1, 1));
            });
        };
        CHECK(all_have(f.solved(target, "svd", 0, wild), Status::ok));
        const double subnormal = is_single(f.scalar()) ? 1e-43 : 1e-321;
        CHECK(all_have(f.solved(target, "svd_full", 0,
                                [&]() -> Dense { return subnormal * f.gaussian(3, f.size()); }),
                       Status::ok));
    });
}

TEST_CASE("the 7x5 matrix of condition 4.4e5 has LAPACK's singular values", "[backend]") {
    Matrix<double, 7, 5> a{};
    for (int j = 0; j < 7; ++j) {
        for (int i = 0; i < 5; ++i) a(j, i) = (i + j * j) * std::sqrt(i + j);
    }
    const Vector<double, 5> expected{314.8913907159558, 14.411845677666925, 0.8426072584876713,
                                     0.027742346135090815, 0.0007103440498428472};
    const auto is_right = [&](const Vector<double, 5>& values) {
        return squared_norm(values - expected) < 1e-25;
    };
    CHECK(is_right(svd(a).values));
    CHECK(is_right(svdvals(transpose(a)).values));
    CHECK(squared_norm(svd_full(a).u * transpose(svd_full(a).u) - identity<double, 7>()) < 1e-28);
    for (const Target& target : targets()) {
        support::Job job(operation_of<ops::Svd<double, 7, 5>>(), 1);
        *static_cast<Matrix<double, 7, 5>*>(job.operand(0).data) = a;
        target.run(job);
        CHECK(is_right(*static_cast<Vector<double, 5>*>(job.operand(2).data)));
        CHECK(support::worst_error(job) <= 20);
    }
}

TEST_CASE("the one-matrix calls on the SVD give known answers") {
    const auto is_close = [](const auto& a, const std::decay_t<decltype(a)>& b) {
        return squared_norm(a - b) < 1e-28;
    };
    CHECK(is_close(polar(Matrix<double, 2>{0, -3, 2, 0}).u, {0, -1, 1, 0}));
    CHECK(is_close(polar(Matrix<double, 2>{0, -3, 2, 0}).p, {2, 0, 0, 3}));
    CHECK(is_close(nearest_rotation(Matrix<double, 3>{3, 0, 0, 0, -2, 0, 0, 0, 1}).x,
                   {1, 0, 0, 0, -1, 0, 0, 0, -1}));
    CHECK(is_close(pseudo_invert(Matrix<double, 2, 3>{1, 1, 0, 1, 1, 0}).x,
                   {0.25, 0.25, 0.25, 0.25, 0, 0}));
    CHECK(is_close(
        least_squares(Matrix<double, 3, 2>{1, 0, 1, 1, 1, 2}, Vector<double, 3>{6, 0, 0}).x,
        {5, -3}));
    const Matrix<double, 2> graded{1, 0, 0, 0x1p-80};
    CHECK(pseudo_invert(graded).x(1, 1) == 0x1p80);
    CHECK(pseudo_invert_with_rank(graded).rank == 2);
    CHECK(pseudo_invert(graded, Cutoff(0x1p-80)).x(1, 1) == 0);
    CHECK(least_squares_with_rank(graded, graded, Cutoff(1e-3)).rank == 1);
    CHECK(least_squares(graded, graded, Cutoff(NAN)).status == Status::non_finite);
}

}  // namespace sprat::test
