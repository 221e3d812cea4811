#include "demo/examples/tracking_data.hpp"

#include <Eigen/Dense>
#include <cstdio>
#include <map>
#include <random>
#include <utility>

#include "support/npy.hpp"

std::vector<Detection> generate_detections(std::size_t targets, int frames, double rate) {
    std::mt19937 random(1);
    std::normal_distribution<double> gaussian;
    const auto noise = [&] { return Eigen::Array2d(gaussian(random), gaussian(random)); };
    std::vector<Detection> detections;
    std::vector<Eigen::Array2d> places(targets);
    std::vector<Eigen::Array2d> speeds(targets);
    for (int frame = 0; frame < frames; ++frame) {
        for (std::size_t track = 0; track < targets; ++track) {
            if (frame == 0) places[track] = 300 * noise(), speeds[track] = 20 * noise();
            speeds[track] += noise() * std::sqrt(0.05 / rate);
            places[track] += speeds[track] / rate;
            const Eigen::Array2d seen = places[track] + 5 * noise();
            if (random() % 10 != 0) detections.push_back({frame / rate, track, seen[0], seen[1]});
        }
    }
    return detections;
}

std::vector<Detection> read_detections(const std::string& path) {
    const sprat::support::Table table = sprat::support::read_table(path, 4);
    std::map<double, std::size_t> tracks;
    std::vector<Detection> detections(table.rows());
    for (std::size_t i = 0; i < table.rows(); ++i) {
        const double* const row = table.row(i);
        detections[i] = {row[0], tracks.emplace(row[1], tracks.size()).first->second, row[2],
                         row[3]};
    }
    std::stable_sort(detections.begin(), detections.end(),
                     [](const Detection& a, const Detection& b) { return a.seconds < b.seconds; });
    return detections;
}

bool agrees_with_eigen(const std::vector<Detection>& detections, const std::vector<Fix>& fixes,
                       const FilterModel& model) {
    struct Filter {
        double seconds;
        Eigen::Vector4d x;
        Eigen::Matrix4d p;
    };
    const Eigen::Matrix2d one = Eigen::Matrix2d::Identity();
    const Eigen::Matrix<double, 2, 4> h = Eigen::Matrix<double, 2, 4>::Identity();
    const Eigen::Vector4d first_variances(model.position_variance, model.position_variance,
                                          model.first_speed_variance, model.first_speed_variance);
    std::map<std::size_t, Filter> filters;
    double worst_sigmas = 0;
    double worst_covariance = 0;
    std::size_t indefinite = 0;
    for (std::size_t i = 0; i < detections.size(); ++i) {
        const Detection& seen = detections[i];
        auto& [seconds, x, p] = filters
                                    .try_emplace(seen.track, Filter{seen.seconds,
                                                                    {seen.x, seen.y, 0, 0},
                                                                    first_variances.asDiagonal()})
                                    .first->second;
        const double dt = seen.seconds - std::exchange(seconds, seen.seconds);
        Eigen::Matrix4d f;
        Eigen::Matrix4d q;
        f << one, dt * one, 0 * one, one;
        q << dt * dt * dt / 3 * one, dt * dt / 2 * one, dt * dt / 2 * one, dt * one;
        x = f * x;
        p = f * p * f.transpose() + model.acceleration_density * q;
        const Eigen::Matrix<double, 4, 2> gain =
            p * h.transpose() * (h * p * h.transpose() + model.position_variance * one).inverse();
        const Eigen::Matrix4d kept = Eigen::Matrix4d::Identity() - gain * h;
        x += gain * (Eigen::Vector2d(seen.x, seen.y) - h * x);
        p = kept * p * kept.transpose() + model.position_variance * gain * gain.transpose();

        const Eigen::Vector4d sigmas = p.diagonal().cwiseSqrt();
        const Eigen::Matrix4d our_p = Eigen::Matrix4f(fixes[i].covariance.data()).cast<double>();
        const Eigen::Vector4d our_x = Eigen::Vector4f(fixes[i].estimate.data()).cast<double>();
        worst_sigmas =
            std::max(worst_sigmas, (our_x - x).cwiseQuotient(sigmas).cwiseAbs().maxCoeff());
        worst_covariance =
            std::max(worst_covariance,
                     (our_p - p).cwiseQuotient(sigmas * sigmas.transpose()).cwiseAbs().maxCoeff());
        if (!our_p.allFinite() || our_p.llt().info() != Eigen::Success) ++indefinite;
    }
    std::printf(
        "against Eigen in double: estimates within %.2g sigma, covariances within %.2g; %zu "
        "indefinite\n",
        worst_sigmas, worst_covariance, indefinite);
    // A float resolves 0.25 m, or 0.05 sigma, at 4000 km.
    return worst_sigmas < 0.5 && worst_covariance < 1e-3 && indefinite == 0;
}

void write_fixes(const std::string& path, const std::vector<Detection>& detections,
                 const std::vector<Fix>& fixes) {
    sprat::support::Table table{5, {}};
    for (std::size_t i = 0; i < detections.size(); ++i) {
        const Detection& seen = detections[i];
        table.values.insert(table.values.end(), {static_cast<double>(seen.track), seen.x, seen.y,
                                                 fixes[i].estimate[0], fixes[i].estimate[1]});
    }
    sprat::support::write_table(path, table);
}
