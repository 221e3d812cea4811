#include <sprat/sprat.hpp>

#include "tests/math/families.hpp"
#include "tests/support/catch.hpp"

namespace sprat::test {
namespace {

/// Whether a real matrix's pairs are exactly real, or exact conjugates of a neighbour.
bool is_closed_under_conjugation(const Dense& values, const Dense& vectors) {
    for (Eigen::Index k = 0; k < values.size(); ++k) {
        const double imag = values(k).imag();
        const Eigen::Index partner = imag > 0 ? k + 1 : imag < 0 ? k - 1 : k;
        if (partner < 0 || partner == values.size() || values(partner) != std::conj(values(k)) ||
            vectors.col(partner) != vectors.col(k).conjugate()) {
            return false;
        }
    }
    return true;
}

void expect_ok(const std::function<Dense(Families&)>& make) {
    for_each_family([&](const Target& target, Families& f) {
        if (f.size() > max_lane_size) return;
        const support::Job job = f.solved(target, "eig", 0, [&] { return make(f); });
        CHECK(all_have(job, Status::ok));
        std::size_t closed = 0;
        std::size_t sorted = 0;
        for (std::size_t item = 0; item < job.count(); ++item) {
            const Eigen::VectorXd real_parts = item_of(job.operand(1), item).real();
            sorted += std::is_sorted(real_parts.begin(), real_parts.end()) ? 1 : 0;
            closed += is_closed_under_conjugation(item_of(job.operand(1), item),
                                                  item_of(job.operand(2), item))
                          ? 1
                          : 0;
        }
        CHECK(sorted == job.count());
        if (!is_complex(f.scalar())) CHECK(closed == job.count());
    });
}

Dense in_random_basis(Families& f, const Dense& a) {
    const Dense q = f.unitary();
    return times(times(q, a), q.adjoint());
}

}  // namespace

TEST_CASE("eig is stable for general matrices, at any scale and with entries of every size",
          "[backend]") {
    expect_ok([](Families& f) { return times(f.hermitian(f.hard_spectrum()), f.unitary()); });
    expect_ok([](Families& f) { return f.hermitian(f.hard_spectrum()); });
    expect_ok([](Families& f) -> Dense {
        const double spread = std::pow(f.extreme(), std::pow(f.uniform(0, 1), 3));
        return f.gaussian(f.size(), f.size()).unaryExpr([&](Dense::Scalar x) {
            return x * std::pow(spread, f.uniform(-1, 1));
        });
    });
}

TEST_CASE("eig gives small residuals for defective matrices", "[backend]") {
    expect_ok([](Families& f) {
        Dense jordan = std::round(f.uniform(-1, 1)) * Dense::Identity(f.size(), f.size());
        for (int k = 0; k + 1 < f.size(); ++k) jordan(k, k + 1) = f.uniform(0, 1) < 0.8 ? 1 : 0;
        return f.uniform(0, 1) < 0.3   ? Dense(jordan.transpose())
               : f.uniform(0, 1) < 0.3 ? jordan
                                       : in_random_basis(f, jordan);
    });
}

TEST_CASE("eig converges where the usual shifts stall", "[backend]") {
    expect_ok([](Families& f) {
        // Signed permutations, sometimes weakly coupled.
        Dense a = Dense::Identity(f.size(), f.size());
        for (int k = 0; k < f.size(); ++k) {
            a.row(k).swap(a.row(static_cast<int>(f.uniform(k, f.size()))));
            if (f.uniform(0, 1) < 0.3) a.row(k) *= -1;
        }
        if (f.uniform(0, 1) < 0.5) a(f.size() / 2, 0) += std::pow(f.epsilon(), f.uniform(0, 1));
        return a;
    });
    expect_ok([](Families& f) -> Dense {
        return (0.6 * f.gaussian(f.size(), f.size())).real().array().round().cast<Dense::Scalar>();
    });
}

TEST_CASE("eig gives known answers, and not_converged when its sweeps run out") {
    const Matrix<double, 3> cycle{0, 0, 1, 1, 0, 0, 0, 1, 0};
    const auto [values, vectors, status] = eig(cycle);
    const double height = std::sqrt(0.75);
    CHECK(status == Status::ok);
    CHECK(squared_norm(values - Vector<Complex<double>, 3>{
                                    {{-0.5, height}, {-0.5, -height}, {1, 0}}}) < 1e-29);
    CHECK(std::abs(vectors(1, 2).real - std::sqrt(1.0 / 3)) < 1e-15);

    auto cut_short = eig(cycle);
    CHECK(math::eig_of_part(cycle, 3, cut_short.values, cut_short.vectors, 5) ==
          Status::not_converged);
    CHECK(std::isnan(cut_short.values[0].real));
}

}  // namespace sprat::test
