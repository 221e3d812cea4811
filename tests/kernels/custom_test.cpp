// Compiled by nvcc where there is one, as a user's file with custom operations would be.
#include <cmath>
#include <numeric>

#include "tests/kernels/custom_operations.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/target.hpp"

namespace sprat::test {
namespace {

/// Weigh's operands in one block of memory.
class Weighing {
public:
    struct Item {
        Matrix<float, 3> covariance;
        Vector<float, 3> residual;
        float weight;
    };
    struct Sums {
        Matrix<double, 3> scatter;
        double weight;
    };

    explicit Weighing(std::size_t count)
        : count_(count), bytes_(sizeof(Sums) + count * (sizeof(Item) + 1) + 1) {
        sums() = {{7}, 7};
        for (std::size_t i = 0; i < count; ++i) {
            const auto x = static_cast<float>(i % 97) / 16;
            items()[i] = {{i % 31 == 9 ? -1.0F : 2.0F, 0, 0, 0, 1, 0, 0, 0, 4},
                          {x, i % 53 == 20 ? NAN : 1, 2},
                          7};
        }
    }

    Sums& sums() { return *reinterpret_cast<Sums*>(bytes_.data()); }
    Span<Item> items() { return {reinterpret_cast<Item*>(&sums() + 1), count_, Memory::host}; }
    Span<Status> status() {
        return {reinterpret_cast<Status*>(items().end()), count_, Memory::host};
    }
    const std::vector<std::byte>& bytes() const { return bytes_; }

    template <class Call>
    ItemCounts run(Call call) {
        return call(view(items(), &Item::covariance), view(items(), &Item::residual),
                    view(items(), &Item::weight), view(&sums().scatter, 1, Memory::host),
                    view(&sums().weight, 1, Memory::host));
    }

    ItemCounts run_on_backend(const Weigh& op) {
        return run([&](auto... views) {
            return targets().back().run(operation_of(op), {views.array()...}, status(), bytes_);
        });
    }

private:
    std::size_t count_;
    std::vector<std::byte> bytes_;
};

}  // namespace

TEST_CASE("a sum is right, and leaves out and counts what failed or was skipped", "[backend]") {
    const std::size_t count = GENERATE(0, 1, 127, 4000, 140'000);
    Weighing weighing(count);
    const ItemCounts counts = weighing.run_on_backend({0.25F, 12});

    ItemCounts expected;
    double weight = 0;
    double scatter = 0;
    bool items_are_right = true;
    for (std::size_t i = 0; i < count; ++i) {
        const auto& [covariance, r, its_weight] = weighing.items()[i];
        const double distance = r[0] * r[0] / 2.0 + 2;
        const Status status = i % 53 == 20     ? Status::non_finite
                              : i % 31 == 9    ? Status::not_positive_definite
                              : distance >= 12 ? Status::skipped
                                               : Status::ok;
        items_are_right &=
            weighing.status()[i] == status &&
            (status == Status::ok ? std::abs(its_weight - std::exp(-distance / 4)) < 1e-6
                                  : std::isnan(its_weight));
        if (status != Status::ok) {
            ++(status == Status::skipped ? expected.skipped : expected.failed);
            continue;
        }
        weight += its_weight;
        scatter += 2.0 * r[0] * its_weight;
    }
    CHECK(items_are_right);
    CHECK(counts.failed == expected.failed);
    CHECK(counts.skipped == expected.skipped);
    CHECK(std::abs(weighing.sums().weight - weight) <=
          1e-13 * weight);  // Far past what float could add.
    CHECK(std::abs(weighing.sums().scatter(0, 2) - scatter) <= 1e-7 * scatter);

    Weighing again(count);
    again.run_on_backend({0.25F, 12});
    CHECK((again.bytes() == weighing.bytes()));
}

TEST_CASE("a sum has the same bits with any number of threads") {
    const auto with = [](int threads) {
        Weighing weighing(20'001);
        weighing.run([&](auto... views) {
            return batch::apply(Cpu{threads}, Weigh{}, views..., weighing.status());
        });
        return weighing.bytes();
    };
    CHECK((with(3) == with(1)));
    CHECK((with(16) == with(1)));
}

TEST_CASE("eigh_map takes the user's own function", "[backend]") {
    using Op = ops::EighMap<float, 3, ClampAndSquare>;
    const std::vector<Matrix<float, 3>> a{{2, 1, 0, 1, 2, 0, 0, 0, -1},
                                          {}};  // Eigenvalues −1, 1 and 3.
    Pipeline pipeline(Op({2}), options_for_backend(2));
    const auto result = pipeline.process(view(a));
    CHECK(squared_norm(result.output()[0] - Matrix<float, 3>{2.5, 1.5, 0, 1.5, 2.5, 0, 0, 0, 1}) <
          1e-10F);
    CHECK(squared_norm(result.output()[1]) == 0);
    CHECK(squared_norm(eigh_map(a[0], ClampAndSquare{2}).x - result.output()[0]) < 1e-10F);
}

TEST_CASE("a complex function of the eigenvalues gives exp(-iHt)", "[backend]") {
    // Pauli's σy turns a state by the angle t.
    using Number = std::complex<double>;
    const std::array<Number, 4> hamiltonian{0, Number(0, -1), Number(0, 1), 0};
    Pipeline pipeline(ops::EighMap<Complex<double>, 2, Evolve>({0.3}), options_for_backend(1));
    const auto result = pipeline.process(view<2, 2>(hamiltonian.data(), 1, Memory::host));
    const Matrix<double, 2> turn{std::cos(0.3), -std::sin(0.3), std::sin(0.3), std::cos(0.3)};
    CHECK(squared_norm(result.output()[0] - cast<Complex<double>>(turn)) < 1e-29);
    const Complex<double> of_real = eigh_map(Matrix<double, 2>{0, 1, 1, 0}, Evolve{0.3}).x(0, 1);
    CHECK(std::abs(Number(of_real.real, of_real.imag) - Number(0, -std::sin(0.3))) < 1e-15);
}

TEMPLATE_TEST_CASE("a large matrix takes the user's function too", "[backend]", double,
                   Complex<double>) {
    // On a ring, the amplitude to move k places is (−i)ᵏJₖ(2t), but for going the long way round.
    constexpr int size = 30;
    std::vector<Matrix<TestType, size>> ring(2, zeros<TestType, size>());
    for (int i = 0; i < size; ++i) ring[0](i, (i + 1) % size) = ring[0]((i + 1) % size, i) = 1;
    ring[1](3, 2) = NAN;
    Pipeline pipeline(ops::EighMap<TestType, size, Evolve>({0.5}), options_for_backend(2));
    const auto result = pipeline.process(view(ring));
    const auto moved = [&](int k) { return result.output()[0](7, 7 + k); };
    CHECK(math::squared_magnitude(moved(0) - Complex(0.7651976865579666, 0.0)) < 1e-28);
    CHECK(math::squared_magnitude(moved(1) - Complex(0.0, -0.4400505857449335)) < 1e-28);
    CHECK(math::squared_magnitude(moved(-2) - Complex(-0.1149034849319005, 0.0)) < 1e-28);
    CHECK(result.status()[1] == Status::non_finite);
    CHECK(std::isnan(result.output()[1](0, 0).imag));
}

TEST_CASE("state, resident and indexed data stay between frames, beside per-frame parameters",
          "[backend]") {
    using Pair = Drift::Pair;
    PipelineOptions options = options_for_backend(5);
    options.indexed_capacity = 2;
    Pipeline pipeline(Drift{}, options);
    const Pair origin{0, 0};
    const Pair speed{1, 0};
    const std::vector<Pair> winds{{0, 10}, {0, 20}};
    const std::vector<double> masses{1, 2, 0, 1, 1};
    const std::vector<std::int32_t> indices{1, 0, 0, -1, 2};
    CHECK(pipeline.process(view(masses), indices).failed_items == 5);  // Nothing is uploaded yet.
    REQUIRE(pipeline.upload<0>(one_for_all(origin, 5)) == Reply::ok);
    REQUIRE(pipeline.upload<1>(one_for_all(speed, 5)) == Reply::ok);
    REQUIRE(pipeline.upload<2>(view(winds)) == Reply::ok);
    {
        const auto result = pipeline.process(Drift{4}, view(masses), indices);
        CHECK(std::vector(result.status().begin(), result.status().end()) ==
              std::vector{Status::ok, Status::ok, Status::overflow, Status::skipped,
                          Status::bad_index});
        CHECK((result.failed_items == 2 && result.skipped_items == 1));
        CHECK(squared_norm(result.output()[1] - Pair{2, 20}) == 0);
        CHECK(std::isnan(result.output()[3][0]));
        CHECK(squared_norm(result.sum() - Pair{6, 100}) == 0);
    }

    Frame<Drift> frame = pipeline.acquire(3);
    std::fill(frame.indices().begin(), frame.indices().end(), 0);
    std::fill(frame.input().begin(), frame.input().end(), Vector<double, 1>{1});
    frame.input()[2][0] = NAN;
    frame.skip(0);
    REQUIRE(frame.submit() == Reply::ok);
    const auto polled = pipeline.poll(forever);
    CHECK(polled.status()[2] == Status::non_finite);
    CHECK(squared_norm(pipeline.process(view(masses.data(), 0, Memory::host), {}).sum()) == 0);

    std::vector<double> planes(10);
    CHECK(pipeline.stop() == Reply::ok);
    CHECK(pipeline.download(view<2, 1>(planes.data(), 5, Memory::host, Strides::planar(5, 1))) ==
          Reply::ok);
    CHECK(planes == std::vector<double>{4, 3, 0, 0, 0, 80, 30, 0, 0, 0});
}

TEST_CASE("uploads and read-backs take their place among the frames", "[backend]") {
    constexpr std::size_t count = 40'000;
    PipelineOptions options = options_for_backend(count);
    options.depth = 4;
    Pipeline pipeline(Double{}, options, [](const auto&) {});
    std::vector<float> values(count);
    for (int round = 1; round <= 20; ++round) {
        const auto start = static_cast<float>(round);
        const float other = -1;
        REQUIRE(pipeline.upload(one_for_all(start, count)) == Reply::ok);
        for (int frame = 0; frame < 3; ++frame) REQUIRE(pipeline.submit(count) == Reply::ok);
        REQUIRE(pipeline.upload(one_for_all(other, 1), 7) == Reply::ok);
        REQUIRE(pipeline.submit(count - 1) == Reply::ok);
        REQUIRE(pipeline.download(view(values)) == Reply::ok);
        REQUIRE(pipeline.submit(count) == Reply::ok);
        CHECK((values[0] == 16 * start && values[7] == -2 && values[count - 2] == 16 * start &&
               values[count - 1] == 8 * start));
    }
}

TEST_CASE("a transfer or a setting that would lose state is refused", "[backend]") {
    PipelineOptions options = options_for_backend(4);
    Pipeline pipeline(Double{}, options);
    std::vector<float> values(5);
    const auto first = [&](std::size_t count) { return view(values.data(), count, Memory::host); };
    CHECK(pipeline.upload(first(5)) == Reply::over_capacity);
    CHECK(pipeline.upload(first(2), SIZE_MAX) == Reply::over_capacity);
    CHECK(pipeline.upload(view(values.data(), 2, Memory::device)) == Reply::not_host_memory);
    CHECK(pipeline.upload(first(2)) == Reply::ok);
    CHECK(pipeline.upload(first(1), 3) == Reply::out_of_range);
    CHECK(pipeline.download(first(3)) == Reply::out_of_range);
    CHECK(pipeline.upload(first(1), 2) == Reply::ok);
    CHECK(pipeline.download(first(3)) == Reply::ok);

    options.drop_overdue = true;
    CHECK_THROWS_WITH(Pipeline(Double{}, options), mentions("updates state"));
    options.drop_overdue = false;
    options.depth = 3;
    options.when_full = WhenFull::drop_oldest;
    CHECK_THROWS_WITH(Pipeline(Double{}, options), mentions("updates state"));
}

}  // namespace sprat::test
