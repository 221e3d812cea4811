#include "support/one_matrix.hpp"

#include <cmath>
#include <sprat/sprat.hpp>

#include "support/check.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/target.hpp"

namespace sprat::test {
namespace {

template <class Scalar, int Rows, int Cols>
bool is_close(const Matrix<Scalar, Rows, Cols>& a, const Matrix<Scalar, Rows, Cols>& b) {
    return std::equal(a.elements, a.elements + a.size, b.elements, [](Scalar x, Scalar y) {
        return std::abs(x - y) <=
               8 * math::Limits<Scalar>::epsilon * std::max<Scalar>(1, std::abs(y));
    });
}

}  // namespace

TEMPLATE_TEST_CASE("one-matrix calls give the textbook answers", "", float, double) {
    using Square = Matrix<TestType, 2>;
    const auto [inverse, status] = invert(Square{4, 8, 3, 9});
    CHECK(status == Status::ok);
    CHECK(is_close(inverse, Square{9, -8, -3, 4} * (TestType(1) / 12)));
    CHECK(is_close(invert(Square{5, 2, 1, 7}).x, Square{7, -2, -1, 5} * (TestType(1) / 33)));
    CHECK(is_close(invert_multiply(Square{5, 2, 1, 7}, Vector<TestType, 2>{9, 15}).x, {1, 2}));

    const auto [values, vectors, verdict] = eigh(Square{41, 0, 12, 34});
    CHECK(verdict == Status::ok);
    CHECK(is_close(values, {25, 50}));
    CHECK(is_close(vectors, Square{-3, 4, 4, 3} * (TestType(1) / 5)));
    CHECK(is_close(eigvalsh(Square{41, 0, 12, 34}).values, values));
    CHECK(is_close(smallest_eigenvector(Square{41, 0, 12, 34}).vector, block<0, 0, 2, 1>(vectors)));
    CHECK(is_close(cholesky(Square{4, 0, 2, 10}).l, {2, 0, 1, 3}));
    CHECK(is_close(eigh_map(Square{5, 0, 4, 5}, Map::sqrt()).x, {2, 1, 1, 2}));
    CHECK(is_close(multiply(Square{1, 2, 3, 4}, Vector<TestType, 2>{1, 1}).x, {3, 7}));
    CHECK(mahalanobis_squared(Square{4, 0, 0, 1}, Vector<TestType, 2>{6, 2}).value == 13);
    CHECK(log_determinant(Square{0, 1, 1, 0}).sign == -1);
    CHECK(log_determinant(Square{0, 1, 1, 0}).log_abs == 0);
    CHECK(is_close(skew(Vector<TestType, 3>{1, 0, 0}) * Vector<TestType, 3>{0, 1, 0}, {0, 0, 1}));

    const auto singular = invert(Square{1, 2, 2, 4});
    CHECK(singular.status == Status::singular);
    CHECK(std::isnan(singular.x[0]));
}

TEST_CASE("one-matrix calls in host code meet the contract") {
    for_each_kernel(200, [](support::Job& job) {
        add_hard_items(job);
        const std::vector<ArrayView> operands = job.operands();
        support::with_one_matrix_call(
            job.operation(), operands, job.status().data(), [&](auto call) {
                for (std::size_t item = 0; item < job.count(); ++item) call(item);
                CHECK(support::worst_error(job) <= support::error_bound(job.operation().name));
            });
    });
}

}  // namespace sprat::test
