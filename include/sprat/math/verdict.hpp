// The status rules that every algorithm shares.
#pragma once

#include <sprat/math/algebra.hpp>

namespace sprat {

template <class T, int Rows, int Cols>
SPRAT_INLINE math::MaskOf<T> is_finite(const Matrix<T, Rows, Cols>& a) {
    static_assert(math::keeps_ieee_rules<T>,
                  "Sprat cannot detect failures under -ffast-math: compile one-matrix calls and "
                  "custom operations without it");
    math::refuse_fast_math();
    // Zero times a finite number is zero; times anything else it is NaN.
    return math::sum_in_chains<true>(a) == math::RealOf<T>(0);
}

/// Collects an item's status over the lane type T. The first failure stands.
template <class T>
class Verdict {
public:
    using Mask = math::MaskOf<T>;
    using LaneStatus = math::StatusOf<T>;

    SPRAT_INLINE explicit Verdict(LaneStatus status = Status::ok) : status_(status) {}

    SPRAT_INLINE void require(const Mask& condition, Status otherwise) {
        using math::select;
        status_ = select(condition || !is_ok(), status_, LaneStatus(otherwise));
    }

    /// Takes in the status of a further step.
    SPRAT_INLINE void include(const LaneStatus& status) {
        using math::select;
        status_ = select(is_ok(), status, status_);
    }

    SPRAT_INLINE Mask is_ok() const { return status_ == LaneStatus(Status::ok); }
    SPRAT_INLINE LaneStatus status() const { return status_; }

    /// Sets `result` to NaN where the item is not ok.
    template <class Element, int Rows, int Cols>
    SPRAT_INLINE void blank(Matrix<Element, Rows, Cols>& result) const {
        using math::select;
        const Mask keeps = is_ok();
        if constexpr (math::is_spilled<T, Rows * Cols>) {
            if (all(keeps)) return;
        }
        SPRAT_UNROLL
        for (int i = 0; i < math::scalar_count<Matrix<Element, Rows, Cols>>; ++i) {
            auto& scalar = math::scalar_at(result, i);
            scalar = select(keeps, scalar, math::RealOf<T>(math::Limits<T>::nan));
        }
    }

    /// `result` where the item is ok, NaN elsewhere.
    template <class Element, int Rows, int Cols>
    SPRAT_INLINE Matrix<Element, Rows, Cols> or_nan(Matrix<Element, Rows, Cols> result) const {
        blank(result);
        return result;
    }

private:
    LaneStatus status_;
};

/// A matrix, which is NaN unless the status is `ok`.
template <class T, int Rows, int Cols = Rows>
struct Solution {
    Matrix<T, Rows, Cols> x;
    math::StatusOf<T> status;
};

namespace math {

/// Of the entries that `from_lower` reads.
template <class T, int N>
SPRAT_INLINE MaskOf<T> is_lower_finite(const Matrix<T, N>& a) {
    static_assert(keeps_ieee_rules<T>, "Sprat cannot detect failures under -ffast-math");
    refuse_fast_math();
    RealOf<T> total(0);
    SPRAT_UNROLL
    for (int i = 0; i < N; ++i) {
        RealOf<T> sum = real_part(a(i, i)) * RealOf<T>(0);
        SPRAT_UNROLL
        for (int j = 0; j < i; ++j) sum = add_real_product(a(i, j), literal<T>(0), sum);
        total = total + sum;
    }
    return total == RealOf<T>(0);
}

/// Ends an algorithm with one result.
template <class T, int Rows, int Cols>
SPRAT_INLINE Solution<T, Rows, Cols> conclude(Verdict<RealOf<T>> verdict,
                                              const Matrix<T, Rows, Cols>& x) {
    verdict.require(is_finite(x), Status::overflow);
    return {verdict.or_nan(x), verdict.status()};
}

template <class T, int Rows, int Cols, class... Others>
SPRAT_INLINE Verdict<RealOf<T>> check_inputs(const Matrix<T, Rows, Cols>& first,
                                             const Others&... others) {
    Verdict<RealOf<T>> verdict;
    verdict.require((is_finite(first) && ... && is_finite(others)), Status::non_finite);
    return verdict;
}

}  // namespace math
}  // namespace sprat
