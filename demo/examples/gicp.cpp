// Aligns two point clouds by generalised ICP. The clouds stay on the back end; each iteration sends
// the pose and the matches, and gets one sum back.
//
//   sprat-gicp [--backend B] [--out CLOUDS.npy] [SOURCE.npy TARGET.npy]
#include <Eigen/Cholesky>
#include <cstdio>
#include <sprat/eigen.hpp>

#include "demo/examples/cloud.hpp"
#include "demo/examples/example.hpp"
#include "support/gicp_step.hpp"

namespace {

constexpr int neighbour_count = 20;
constexpr float gate_metres = 0.5F;
constexpr int max_iterations = 50;

/// Adds the time since its last use to a total.
struct Stopwatch {
    sprat::TimePoint last = sprat::Clock::now();
    void charge(double& total_ms) {
        total_ms += milliseconds(sprat::Clock::now() - std::exchange(last, sprat::Clock::now()));
    }
};

int align(const ExampleSettings& settings) {
    const bool is_generated = settings.inputs.empty();
    const Eigen::Isometry3d truth =
        Eigen::Translation3d(0.3, -0.2, 0.05) * Eigen::AngleAxisd(0.05, Eigen::Vector3d::UnitZ());
    const Points source = is_generated ? generate_scan(truth, 1) : read_points(settings.inputs[0]);
    const Points target = is_generated ? generate_scan(Eigen::Isometry3d::Identity(), 2)
                                       : read_points(settings.inputs[1]);
    sprat::PipelineOptions options;
    options.capacity = source.size();
    options.indexed_capacity = target.size();
    options.backend = settings.backend;
    sprat::Pipeline pipeline(GicpStep{}, options);

    Stopwatch watch;
    double search_ms = 0;
    double prepare_ms = 0;
    double step_ms = 0;
    const Neighbours in_target(target);
    std::vector<Eigen::Matrix3f> source_covariances =
        Neighbours(source).covariances(neighbour_count);
    std::vector<Eigen::Matrix3f> target_covariances = in_target.covariances(neighbour_count);
    watch.charge(search_ms);

    // Every point becomes a thin disc in its local plane.
    for (auto* covariances : {&source_covariances, &target_covariances}) {
        std::vector<sprat::Status> status(covariances->size());
        sprat::batch::eigh_map(sprat::Cpu{}, sprat::view(*covariances),
                               sprat::Map::replace(0.001, 1, 1), sprat::view(*covariances), status);
    }
    require(pipeline.upload<0>(sprat::view(source)));
    require(pipeline.upload<1>(sprat::view(source_covariances)));
    require(pipeline.upload<2>(sprat::view(target)));
    require(pipeline.upload<3>(sprat::view(target_covariances)));
    watch.charge(prepare_ms);

    Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
    std::vector<std::int32_t> matches(source.size());
    int iterations = 0;
    bool has_converged = false;
    for (; !has_converged && iterations < max_iterations; ++iterations) {
        const Eigen::Isometry3f guess = pose.cast<float>();
        for (std::size_t i = 0; i < source.size(); ++i)
            matches[i] = in_target.nearest(guess * source[i], gate_metres);
        watch.charge(search_ms);

        const auto result = pipeline.process(
            {sprat::from_eigen(guess.linear()), sprat::from_eigen(guess.translation())}, matches);
        require(result.reply());
        const Eigen::Matrix<double, 7, 7> sum = sprat::to_eigen(result.sum());
        const Eigen::LLT<Eigen::Matrix<double, 6, 6>> normal(sum.topLeftCorner<6, 6>());
        if (!sum.allFinite() || normal.info() != Eigen::Success)
            throw sprat::Error("too few points match to fix a pose");
        const Eigen::Matrix<double, 6, 1> step = normal.solve(-sum.topRightCorner<6, 1>());
        pose = Eigen::Translation3d(step.tail<3>()) *
               Eigen::AngleAxisd(step.head<3>().norm(), step.head<3>().normalized()) * pose;
        has_converged = step.head<3>().norm() < 1e-4 && step.tail<3>().norm() < 1e-3;
        watch.charge(step_ms);
    }

    std::printf("%s: %s after %d iterations\n", pipeline.backend_reason().c_str(),
                has_converged ? "converged" : "NOT converged", iterations);
    std::printf(
        "%.1f ms in all: %.1f in neighbour search and covariances, %.1f in discs and uploads, %.1f "
        "in sums and solves\n",
        search_ms + prepare_ms + step_ms, search_ms, prepare_ms, step_ms);
    for (int row = 0; row < 4; ++row)
        std::printf("%12.8f %12.8f %12.8f %12.8f\n", pose(row, 0), pose(row, 1), pose(row, 2),
                    pose(row, 3));
    if (!settings.out.empty()) write_clouds(settings.out, target, source, pose);
    return has_converged ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
    return run_example(argc, argv,
                       "Generalised ICP. Inputs: the source's and the target's rows of x, y, z",
                       {2}, align);
}
