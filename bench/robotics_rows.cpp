// Compiled as a user's file with custom operations would be: for this machine's lanes, by nvcc.
#include <random>

#include "bench/peers/robotics.hpp"
#include "bench/row.hpp"
#include "support/gicp_step.hpp"

namespace sprat::bench {
namespace {

Measurement measure_kalman(const Problem& problem, const FilterLoops::Variants& eigen) {
    const support::Job start = problem.generate();
    support::Job ours = start;
    support::Job theirs = start;
    const std::vector<ArrayView> operands = ours.operands();
    std::vector<void*> pointers;
    for (const ArrayView& view : theirs.operands()) pointers.push_back(view.data);
    const auto from_start = [&](support::Job& job, const auto& work) {
        job.store_results(start, 0, 0, start.count());
        return time_us(work);
    };
    std::vector<Contender> peers;
    for (const FilterLoops::Loop loop : eigen) {
        peers.push_back({"the same formula in an Eigen loop", [&, loop] {
                             return from_start(theirs,
                                               [&] { loop(pointers.data(), problem.count); });
                         }});
    }
    const auto call = [&] { batch::run(Cpu{}, ours.operation(), operands, ours.status()); };
    Measurement result = race([&] { return from_start(ours, call); }, peers);
    verify_same_filters(ours, theirs);
    result.limit_us = host_copy_us(ours);
    return result;
}

/// Two clouds, and matches that are near in memory as in space, with one in twenty missing.
class Clouds {
public:
    explicit Clouds(std::size_t count)
        : data_(support::generate_job("mahalanobis_squared", ScalarType::float32, {3}, 2 * count)),
          matches_(count) {
        std::mt19937 random(1);
        for (std::size_t i = 0; i < count; ++i)
            matches_[i] =
                random() % 20 == 0 ? -1 : static_cast<std::int32_t>((i + random() % 200) % count);
    }

    View<const GicpStep::Point> points(std::size_t cloud) const {
        return View<const GicpStep::Point>(part(1, cloud));
    }
    View<const GicpStep::Covariance> covariances(std::size_t cloud) const {
        return View<const GicpStep::Covariance>(part(0, cloud));
    }
    const std::vector<std::int32_t>& matches() const { return matches_; }

    /// Races against Eigen, which must come to the same sum. The pose is new on every call.
    Measurement race_eigen(const std::function<double(const GicpStep&)>& sprat,
                           const Matrix<double, 7>& sum) const {
        GicpStep step{{0.8F, -0.6F, 0, 0.6F, 0.8F, 0, 0, 0, 1}, {0, 0.2F, 0.3F}};
        const auto floats = [&](std::size_t operand, std::size_t cloud) {
            return static_cast<const float*>(part(operand, cloud).data);
        };
        const GicpArrays arrays{step.rotation.elements, step.translation.elements,
                                floats(1, 0),           floats(0, 0),
                                floats(1, 1),           floats(0, 1),
                                matches_.data(),        matches_.size()};
        Matrix<double, 7> expected{};
        const auto move_and_run = [&] {
            step.translation[0] += 1e-5F;
            return sprat(step);
        };
        Measurement result = race(
            move_and_run, {{"the same formula in an Eigen loop", [&] {
                                return time_us([&] { eigen_gicp_sum(arrays, expected.elements); });
                            }}});
        if (!(squared_norm(sum - expected) < 1e-8 * squared_norm(expected)))
            throw Error("Sprat and Eigen disagree");
        return result;
    }

private:
    ArrayView part(std::size_t operand, std::size_t cloud) const {
        return data_.operand(operand, cloud * matches_.size(), matches_.size());
    }

    support::Job data_;
    std::vector<std::int32_t> matches_;
};

Measurement measure_gicp_batch(const Problem& problem) {
    const Clouds clouds(problem.count);
    Matrix<double, 7> sum{};
    std::vector<Status> status(problem.count);
    const auto call = [&](const GicpStep& step) {
        batch::apply(Cpu{}, step, clouds.points(0), clouds.covariances(0),
                     gather(clouds.points(1), clouds.matches()),
                     gather(clouds.covariances(1), clouds.matches()), view(&sum, 1, Memory::host),
                     status);
    };
    return clouds.race_eigen([&](const GicpStep& step) { return time_us([&] { call(step); }); },
                             sum);
}

Measurement measure_gicp_trip(const Problem& problem) {
    const Clouds clouds(problem.count);
    PipelineOptions options;
    options.capacity = problem.count;
    options.backend = Backend::cuda;
    options.spin = true;
    Matrix<double, 7> sum{};
    TimePoint read;
    Pipeline pipeline(GicpStep{}, options, [&](const Result<GicpStep>& result) {
        sum = result.sum();
        read = Clock::now();
    });
    require(pipeline.upload<0>(clouds.points(0)));
    require(pipeline.upload<1>(clouds.covariances(0)));
    require(pipeline.upload<2>(clouds.points(1)));
    require(pipeline.upload<3>(clouds.covariances(1)));
    const auto trip = [&](const GicpStep& step) {
        const TimePoint begun = Clock::now();
        require(pipeline.submit(step, clouds.matches()));
        require(pipeline.flush());
        return microseconds(begun, read);
    };
    return against_one_core(clouds.race_eigen(trip, sum));
}

}  // namespace

std::vector<Row> robotics_rows() {
    const Problem gicp{"gicp_sum", ScalarType::float32, 3, 16'000};
    std::vector<Row> rows{make_row("cpu/batch", gicp, measure_gicp_batch)};
    for (const FilterLoops& filter : eigen_filters()) {
        const auto add = [&](const char* operation, int other, const FilterLoops::Variants& eigen) {
            rows.push_back(
                make_row("cpu/batch", {operation, filter.scalar, filter.state_size, 4000, other},
                         [=](const Problem& problem) { return measure_kalman(problem, eigen); }));
        };
        add("kalman_predict", filter.state_size, filter.predict);
        add("kalman_update", filter.measurement_size, filter.update);
    }
    if (detail::cuda::has_gpu()) rows.push_back(make_row("cuda/trip", gicp, measure_gicp_trip));
    return rows;
}

}  // namespace sprat::bench
