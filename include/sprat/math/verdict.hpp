// The status rules that every algorithm shares.
#pragma once

#include <sprat/math/matrix.hpp>

namespace sprat::math {

template <class T, int Rows, int Cols>
SPRAT_INLINE MaskOf<T> is_finite(const Matrix<T, Rows, Cols>& a) {
    static_assert(keeps_ieee_rules<T>,
                  "Sprat's one-matrix calls cannot detect failures under -ffast-math: compile this "
                  "file without it, or use the batch calls");
    // Zero times a finite number is zero; times anything else it is NaN.
    return dot(a, filled<T, Rows, Cols>(T(0))) == T(0);
}

/// The first failure of an item stands.
template <class T>
class Verdict {
public:
    SPRAT_INLINE Verdict() : status_(Status::ok) {}

    SPRAT_INLINE void require(const MaskOf<T>& condition, Status otherwise) {
        status_ = select(condition || !is_ok(), status_, StatusOf<T>(otherwise));
    }

    SPRAT_INLINE MaskOf<T> is_ok() const { return status_ == StatusOf<T>(Status::ok); }
    SPRAT_INLINE StatusOf<T> status() const { return status_; }

    /// `result` where the item is ok, NaN elsewhere.
    template <int Rows, int Cols>
    SPRAT_INLINE Matrix<T, Rows, Cols> or_nan(const Matrix<T, Rows, Cols>& result) const {
        return select(is_ok(), result, filled<T, Rows, Cols>(T(Limits<T>::nan)));
    }

private:
    StatusOf<T> status_;
};

}  // namespace sprat::math
