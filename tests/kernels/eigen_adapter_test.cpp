#include <Eigen/Dense>
#include <sprat/eigen.hpp>
#include <sprat/sprat.hpp>

#include "tests/support/catch.hpp"

namespace sprat::test {

TEST_CASE("views deduce their layout from Eigen's matrices and from member pointers") {
    struct Body {
        int id = 7;
        Eigen::Matrix4f pose = Eigen::Matrix4f::Random() + 4 * Eigen::Matrix4f::Identity();
        Eigen::Matrix<float, 3, 2, Eigen::RowMajor> b = Eigen::Matrix<float, 3, 2>::Random();
        float log_abs = 0;
        float sign = 0;
    };
    std::vector<Body> bodies(50);
    std::vector<Eigen::Matrix<float, 3, 2>> x(bodies.size());
    std::vector<Status> status(bodies.size());
    const auto corners = view(std::as_const(bodies), &Body::pose).block<0, 0, 3, 3>();
    CHECK(batch::invert_multiply(Cpu{}, corners, view(bodies, &Body::b), view(x), status).failed ==
          0);
    CHECK(batch::log_determinant(Cpu{}, view(bodies, &Body::pose), view(bodies, &Body::sign),
                                 view(bodies, &Body::log_abs), status)
              .failed == 0);
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        const Body& body = bodies[i];
        CHECK((body.pose.topLeftCorner<3, 3>() * x[i]).isApprox(body.b, 1e-5F));
        CHECK(std::abs(body.sign * std::exp(body.log_abs) / body.pose.determinant() - 1) < 1e-5F);
        CHECK(to_eigen(invert(from_eigen(body.pose)).x).isApprox(body.pose.inverse(), 1e-5F));
        CHECK(body.id == 7);
    }
}

}  // namespace sprat::test
