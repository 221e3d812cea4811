#pragma once

#include <sprat/sprat.hpp>

/// One Gauss-Newton step of generalised ICP, summed over the matches. The sum is [H g; gᵀ cost] for
/// a small rotation and translation applied after the pose.
struct GicpStep {
    using Point = sprat::Vector<float, 3>;
    using Covariance = sprat::Matrix<float, 3>;
    using Signature =
        sprat::Signature<sprat::Resident<Point>, sprat::Resident<Covariance>, sprat::Indexed<Point>,
                         sprat::Indexed<Covariance>, sprat::Sum<sprat::Matrix<float, 7>>>;

    sprat::Matrix<float, 3> rotation;
    Point translation;

    template <class T>
    SPRAT_INLINE auto operator()(const sprat::Vector<T, 3>& source,
                                 const sprat::Matrix<T, 3>& source_covariance,
                                 const sprat::Vector<T, 3>& target,
                                 const sprat::Matrix<T, 3>& target_covariance,
                                 sprat::Matrix<T, 7>& sum) const {
        const auto r = sprat::cast<T>(rotation);
        const auto moved = r * source + sprat::cast<T>(translation);
        sprat::Matrix<T, 3, 7> terms;  // The Jacobian, then the residual.
        sprat::set_block<0, 0>(terms, sprat::skew(moved));
        sprat::set_block<0, 3>(terms, -sprat::identity<T, 3>());
        sprat::set_block<0, 6>(terms, target - moved);
        const auto [white, status] =
            sprat::whiten(target_covariance + sprat::sandwich(r, source_covariance), terms);
        sum = sprat::transpose(white) * white;
        return status;
    }
};
