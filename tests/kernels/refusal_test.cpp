#include <cmath>
#include <sprat/sprat.hpp>

#include "tests/support/backend.hpp"
#include "tests/support/catch.hpp"

namespace sprat::test {
namespace {

using Square = Matrix<float, 2>;

struct Arrays {
    std::vector<Square> a = std::vector<Square>(8, {2, 0, 0, 2});
    std::vector<Square> x = std::vector<Square>(8, {7, 7, 7, 7});
    std::vector<Status> status = std::vector<Status>(8, Status::skipped);

    template <class Where, class A, class X>
    void refuses(Where where, A input, X output, const std::string& cause) {
        CHECK_THROWS_WITH(batch::invert(where, input, output, status), mentions(cause));
        CHECK(a[1][0] == 2);
        CHECK(x[1][0] == 7);
        CHECK(status[0] == Status::skipped);
    }
};

}  // namespace

TEST_CASE_METHOD(Arrays, "a bad batch call names its cause and writes nothing") {
    refuses(Cpu{}, view(a.data(), 7, Memory::host), view(x),
            "'a' has 7 items but the status array has 8");
    refuses(Cpu{}, view(a), view(x.data(), 8, Memory::device), "'x' is in device memory");
    refuses(Cpu{}, view(static_cast<Square*>(nullptr), 8, Memory::host), view(x), "null pointer");
    refuses(Cpu{0}, view(a), view(x), "threads must be 1 to 1024, not 0");
    refuses(Cpu{}, view(a), view<2, 2>(x[0].elements, 8, Memory::host, {2, 2, 1}),
            "overlaps itself");
    refuses(Cpu{}, view(a), view<2, 2>(a[0].elements, 8, Memory::host, {4, 1, 2}),
            "'x' overlaps 'a'");
    const std::vector<std::int32_t> indices(8);
    refuses(Cpu{}, gather(view(a), indices), view(a), "'x' overlaps 'a'");
    refuses(Cpu{}, gather(view(a), {indices.data(), 8, Memory::device}), view(x), "device memory");
    CHECK_THROWS_WITH(gather(gather(view(a), indices), indices), mentions("gathered again"));
    CHECK_THROWS_WITH(batch::eigh_map(Cpu{}, view(a), Map::replace(1, 2, 3), view(x), status),
                      mentions("one finite value for each"));
    CHECK_THROWS_WITH(batch::eigh_map(Cpu{}, view(a), Map::floor(NAN), view(x), status),
                      mentions("floor"));
    CHECK_THROWS_WITH(batch::pseudo_invert(Cpu{}, view(a), view(x), status, Cutoff(-1)),
                      mentions("cut-off"));
    if (!has_gpu()) refuses(Cuda{}, view(a), view(x), "CUDA");
}

TEST_CASE("an output shifted against its input is refused, but members of one struct are not") {
    struct Track {
        Square covariance{2, 0, 0, 2};
        float weight = 3;
        Square information{};
    };
    std::vector<Track> tracks(9);
    std::vector<Status> status(8);
    const auto member = [&](float* first) { return view<2, 2>(first, 8, Memory::host, {9, 2, 1}); };
    const auto covariances = member(tracks[0].covariance.elements);
    CHECK_THROWS_WITH(
        batch::invert(Cpu{}, covariances, member(tracks[1].covariance.elements), status),
        mentions("overlaps"));
    CHECK_THROWS_WITH(batch::invert(Cpu{}, covariances, member(&tracks[0].covariance[3]), status),
                      mentions("overlaps"));
    CHECK(
        batch::invert(Cpu{}, covariances, member(tracks[0].information.elements), status).failed ==
        0);
    CHECK(tracks[7].information[3] == 0.5F);
    CHECK(tracks[7].weight == 3);
}

TEST_CASE_METHOD(Arrays, "run-time shapes are checked against the operation") {
    constexpr ScalarType f32 = ScalarType::float32;
    CHECK_THROWS_WITH(find_operation("inverse", {}),
                      mentions("there are invert, invert_multiply, "));
    CHECK_THROWS_WITH(find_operation("eigh", {{f32, 3, 2}}), mentions("cannot take 3x2 float32"));
    CHECK_THROWS_WITH(find_operation("invert_multiply", {{f32, 3, 3}, {f32, 3, 65}}),
                      mentions("in sizes 1 to 64"));
    const std::vector<ArrayView> views{view(a).array(), view(x).array()};
    CHECK_THROWS_WITH(batch::run(Cpu{}, find_operation("invert", {{f32, 3, 3}}), views, status),
                      mentions("is 2x2 float32 but must be 3x3 float32"));
}

}  // namespace sprat::test
