// Operations as a user would write them.
#pragma once

#include <sprat/sprat.hpp>

namespace sprat::test {

/// Sums w·r·rᵀ and w, where w = exp(−scale·rᵀC⁻¹r); a residual past the gate is skipped.
struct Weigh {
    using Signature =
        sprat::Signature<In<Matrix<float, 3>>, In<Vector<float, 3>>, Out<Vector<float, 1>>,
                         Sum<Matrix<float, 3>>, Sum<Vector<float, 1>>>;
    float scale = 0.5F;
    float gate = 10;

    template <class T>
    SPRAT_INLINE auto operator()(const Matrix<T, 3>& c, const Vector<T, 3>& r, Vector<T, 1>& weight,
                                 Matrix<T, 3>& scatter, Vector<T, 1>& total) const {
        const auto [distance, status] = mahalanobis_squared(c, r);
        Verdict<T> verdict(status);
        verdict.require(distance < gate, Status::skipped);
        weight[0] = sprat::exp(-scale * distance);
        scatter = r * transpose(r) * weight[0];
        total = weight;
        return verdict.status();
    }
};

/// position += dt·(own speed + the indexed wind) / mass. It never fails by itself.
struct Drift {
    using Pair = Vector<double, 2>;
    using Signature = sprat::Signature<State<Pair>, Resident<Pair>, Indexed<Pair>,
                                       In<Vector<double, 1>>, Out<Pair>, Sum<Pair>>;
    double dt = 1;

    template <class T>
    SPRAT_INLINE void operator()(Vector<T, 2>& position, const Vector<T, 2>& speed,
                                 const Vector<T, 2>& wind, const Vector<T, 1>& mass,
                                 Vector<T, 2>& copy, Vector<T, 2>& total) const {
        position = position + (speed + wind) * (dt / mass[0]);
        copy = position;
        total = position;
    }
};

/// Nothing comes with a frame but its count.
struct Double {
    using Signature = sprat::Signature<State<Vector<float, 1>>>;

    template <class T>
    SPRAT_INLINE void operator()(Vector<T, 1>& x) const {
        x[0] += x[0];
    }
};

/// With `eigh_map`, the propagator exp(−iHt).
struct Evolve {
    double time;

    template <class T>
    SPRAT_INLINE Complex<T> operator()(T energy) const {
        return {sprat::cos(energy * time), -sprat::sin(energy * time)};
    }
};

struct ClampAndSquare {
    float limit;

    template <class T>
    SPRAT_INLINE T operator()(T value) const {
        const T clamped = sprat::select(value > limit, T(limit), value);
        return clamped * clamped;
    }
};

}  // namespace sprat::test
