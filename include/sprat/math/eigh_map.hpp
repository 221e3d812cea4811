// X = V·f(Λ)·Vᴴ, for Hermitian A = VΛVᴴ (Higham, "Functions of Matrices", 2008, section 4.5).
#pragma once

#include <sprat/math/eigh.hpp>

namespace sprat {

/// A built-in function of the eigenvalues.
struct Map {
    enum class Kind { sqrt, inverse_sqrt, log, exp, floor, floor_invert, replace };
    static constexpr int max_spectrum = 64;

    Kind kind = Kind::sqrt;
    double absolute_floor = 0;
    double relative_floor = 0;
    double spectrum[max_spectrum] = {};
    int spectrum_size = 0;

    SPRAT_INLINE static Map sqrt() { return {Kind::sqrt}; }
    SPRAT_INLINE static Map inverse_sqrt() { return {Kind::inverse_sqrt}; }
    SPRAT_INLINE static Map log() { return {Kind::log}; }
    SPRAT_INLINE static Map exp() { return {Kind::exp}; }
    /// max(λ, absolute, relative·max|λ|).
    SPRAT_INLINE static Map floor(double absolute, double relative = 0) {
        return {Kind::floor, absolute, relative};
    }
    /// The reciprocal of `floor`.
    SPRAT_INLINE static Map floor_invert(double absolute, double relative = 0) {
        return {Kind::floor_invert, absolute, relative};
    }
    /// These values instead of the eigenvalues, smallest eigenvalue's first.
    template <class... Values>
    SPRAT_INLINE static Map replace(Values... values) {
        return {Kind::replace, 0, 0, {static_cast<double>(values)...}, sizeof...(values)};
    }

    /// Whether a negative eigenvalue is `not_positive_definite`.
    SPRAT_INLINE bool needs_semidefinite() const {
        return kind == Kind::sqrt || kind == Kind::inverse_sqrt || kind == Kind::log;
    }
    /// Whether an eigenvalue of zero is `singular`, unless a floor raises it.
    SPRAT_INLINE bool needs_nonzero() const {
        return kind == Kind::inverse_sqrt || kind == Kind::log || kind == Kind::floor_invert;
    }
};

namespace math {

/// Whether `value`, in place of eigenvalue k, is more than the rounding error of A in that
/// direction.
template <class T, int N>
SPRAT_INLINE MaskOf<T> is_clear_of_zero(const Matrix<T, N>& a, const Matrix<T, N>& vectors, int k,
                                        int size, RealOf<T> value) {
    using Real = RealOf<T>;
    Real variance(0);
    SPRAT_UNROLL
    for (int i = 0; i < N; ++i) {
        variance =
            multiply_add(squared_magnitude(vectors(i, k)), abs(real_part(a(i, i))), variance);
    }
    return value > variance * Real(rounding_margin * size * Limits<T>::epsilon);
}

/// A built-in map, for one spectrum of `size` values. Every lane takes the same branch.
template <class Real>
class SpectrumMap {
    using Kind = Map::Kind;

public:
    /// `largest` is max|λ|.
    SPRAT_INLINE SpectrumMap(const Map& map, int size, Real largest)
        : map_(map),
          size_(size),
          negligible_(largest * Real(rounding_margin * size * Limits<Real>::epsilon)),
          floor_(max(literal<Real>(map.absolute_floor),
                     largest * literal<Real>(map.relative_floor))) {}

    SPRAT_INLINE void require_domain(Real lowest, Verdict<Real>& verdict) const {
        if (map_.needs_semidefinite())
            verdict.require(lowest >= -negligible_, Status::not_positive_definite);
        if (map_.kind == Kind::replace)
            verdict.require(MaskOf<Real>(map_.spectrum_size == size_), Status::bad_index);
    }

    SPRAT_INLINE MaskOf<Real> is_floored() const {
        return MaskOf<Real>(map_.kind == Kind::floor_invert) && floor_ > Real(0);
    }
    SPRAT_INLINE Real negligible() const { return negligible_; }

    /// `place` counts from the smallest value.
    SPRAT_INLINE Real operator()(Real value, int place) const {
        switch (map_.kind) {
            case Kind::sqrt: return sqrt(max(value, Real(0)));
            case Kind::inverse_sqrt: return reciprocal(sqrt(value));
            case Kind::log: return log(value);
            case Kind::exp: return exp(value);
            case Kind::floor: return max(value, floor_);
            case Kind::floor_invert: return reciprocal(max(value, floor_));
            case Kind::replace: return literal<Real>(map_.spectrum[place]);
        }
        return Real(Limits<Real>::nan);
    }

private:
    const Map& map_;
    int size_;
    Real negligible_;
    Real floor_;
};

/// f(Λ) for a built-in map, over the first `size` values.
template <class T, int N>
SPRAT_INLINE Vector<RealOf<T>, N> map_values(const Matrix<T, N>& a,
                                             const Eigendecomposition<T, N>& parts, int size,
                                             const Map& map, Verdict<RealOf<T>>& verdict) {
    using Real = RealOf<T>;
    const SpectrumMap<Real> f(map, size, largest_magnitude(parts.values));
    f.require_domain(parts.values[0], verdict);
    Vector<Real, N> mapped = zeros<Real, N, 1>();
    SPRAT_UNROLL
    for (int k = 0; k < N; ++k) {
        if (k >= size) continue;
        if (map.needs_nonzero()) {
            verdict.require(
                f.is_floored() || is_clear_of_zero(a, parts.vectors, k, size, parts.values[k]),
                Status::singular);
        }
        mapped[k] = f(parts.values[k], k);
    }
    return mapped;
}

template <class T, int N>
SPRAT_INLINE Solution<T, N> apply_map(const Matrix<T, N>& a, const Eigendecomposition<T, N>& parts,
                                      int size, const Map& map) {
    Verdict<RealOf<T>> verdict(parts.status);
    const auto mapped = map_values(a, parts, size, map, verdict);
    return conclude(verdict,
                    hermitian_product(scaled_columns(parts.vectors, mapped), parts.vectors));
}

/// `function` takes one eigenvalue. If it returns a complex number, the result is complex.
template <class T, int N, class Function>
SPRAT_INLINE auto apply_map(const Matrix<T, N>& /*a*/, const Eigendecomposition<T, N>& parts,
                            int /*size*/, const Function& function) {
    Vector<decltype(function(parts.values[0])), N> mapped;
    SPRAT_UNROLL
    for (int k = 0; k < N; ++k) mapped[k] = function(parts.values[k]);
    const Verdict<RealOf<T>> verdict(parts.status);
    if constexpr (is_complex<typename decltype(mapped)::Element>) {
        const auto vectors = cast<ComplexOf<T>>(parts.vectors);
        return conclude(verdict, scaled_columns(vectors, mapped) * adjoint(vectors));
    } else {
        return conclude(verdict,
                        hermitian_product(scaled_columns(parts.vectors, mapped), parts.vectors));
    }
}

}  // namespace math

/// X = V·f(Λ)·Vᴴ, where f is a `Map` or the user's function of one eigenvalue. Fails as `eigh`
/// does, and with `overflow` where f is not finite. Outside their domains, `Map`s give
/// `not_positive_definite` or `singular`.
template <class T, int N, int Cols, class Function>
SPRAT_INLINE auto eigh_map(const Matrix<T, N, Cols>& a, const Function& f) {
    return math::apply_map(a, eigh(a), N, f);
}

}  // namespace sprat
