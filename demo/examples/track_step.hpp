#pragma once

#include <sprat/sprat.hpp>

/// One report for one track: predict to its time, then take in its position.
struct TrackStep {
    using Estimate = sprat::Vector<float, 4>;  // x, y, and their speeds.
    using Covariance = sprat::Matrix<float, 4>;
    using Report = sprat::Vector<float, 3>;  // Seconds since the track's last report, x, y.
    using Signature =
        sprat::Signature<sprat::State<Estimate>, sprat::State<Covariance>, sprat::In<Report>,
                         sprat::Out<Estimate>, sprat::Out<Covariance>>;

    float acceleration_density = 0.05F;  // m²/s³
    float position_variance = 25;        // m²

    template <class T>
    SPRAT_INLINE auto operator()(sprat::Vector<T, 4>& x, sprat::Matrix<T, 4>& p,
                                 const sprat::Vector<T, 3>& report, sprat::Vector<T, 4>& x_out,
                                 sprat::Matrix<T, 4>& p_out) const {
        const T dt = report[0];
        auto motion = sprat::identity<T, 4>();
        auto noise = sprat::zeros<T, 4>();
        SPRAT_UNROLL
        for (int axis = 0; axis < 2; ++axis) {
            motion(axis, axis + 2) = dt;
            noise(axis, axis) = dt * dt * dt / 3;
            noise(axis + 2, axis) = dt * dt / 2;
            noise(axis + 2, axis + 2) = dt;
        }
        sprat::Verdict<T> verdict(
            sprat::kalman_predict(x, p, motion, noise * acceleration_density));
        verdict.include(sprat::kalman_update(x, p, sprat::block<1, 0, 2, 1>(report),
                                             sprat::identity<T, 2, 4>(),
                                             sprat::identity<T, 2>() * position_variance));
        x_out = x;
        p_out = p;
        return verdict.status();
    }
};
