#include <sprat/sprat.hpp>

#include "tests/math/families.hpp"
#include "tests/support/catch.hpp"

namespace sprat::test {

TEST_CASE("each kind of triangle is solved in any units, and the rest of A is ignored",
          "[backend][sanitize]") {
    for_each_family([](const Target& target, Families& f) {
        for (int kind = 0; kind < 8; ++kind) {
            const bool is_upper = (kind & 1) != 0;
            CAPTURE(kind);
            const auto make = [&] {
                const Dense units = diagonal(f.units(f.uniform(0, 6)));
                return Dense(times(units, f.correlation()) *
                             std::pow(f.extreme(), f.uniform(-1, 0.8)));
            };
            support::Job job = f.job("solve_triangular", kind < 4 ? 1 : f.size(), make);
            set_option(job.operation(), "upper", kind & 1);
            set_option(job.operation(), "adjoint", kind & 2);
            const int last = f.size() - 1;
            if (last > 0)
                support::set_entry(job.operand(0), 0, is_upper ? last : 0, is_upper ? 0 : last,
                                   NAN);
            target.run(job);
            CHECK(all_have(job, Status::ok));
            check_contract(job);
            support::set_entry(job.operand(0), 0, last / 2, last / 2, 0);
            target.run(job);
            CHECK(job.status()[0] == Status::singular);
            support::set_entry(job.operand(0), 0, is_upper ? 0 : last, is_upper ? last : 0, NAN);
            target.run(job);
            CHECK(job.status()[0] == Status::non_finite);
        }
    });
}

TEST_CASE("two triangular solves undo a Cholesky factor's product") {
    const Matrix<double, 2> l = cholesky(Matrix<double, 2>{4, 0, 2, 17}).l;
    Vector<double, 2> x[]{solve_triangular(l, Vector<double, 2>{8, 36}).x};
    Status status[1];
    batch::solve_triangular(Cpu{}, one_for_all(l, 1), view(x), view(x), status,
                            Triangle::lower().adjoint());
    CHECK(x[0][0] == 1);
    CHECK(x[0][1] == 2);
}

}  // namespace sprat::test
