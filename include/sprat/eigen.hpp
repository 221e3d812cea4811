// Optional: lets views take Eigen's fixed-size matrices, from Eigen 3.4 or 5.
#pragma once

#include <Eigen/Core>
#include <sprat/view.hpp>

namespace sprat {

template <class Number, int Rows, int Cols, int Options>
struct ItemTraits<Eigen::Matrix<Number, Rows, Cols, Options, Rows, Cols>> {
    static_assert(Rows > 0 && Cols > 0, "Sprat views only Eigen's fixed-size matrices");
    using Item = Matrix<ElementFor<Number>, Rows, Cols>;
    static constexpr bool is_column_major = (Options & Eigen::RowMajor) == 0;
};

// Both work in device code where Eigen does. A `std::complex` is an array of its two parts, which
// is the only access to it that device code has.

template <class Derived>
EIGEN_DEVICE_FUNC auto from_eigen(const Eigen::MatrixBase<Derived>& source) {
    using Number = typename Derived::Scalar;
    using Result =
        Matrix<ElementFor<Number>, Derived::RowsAtCompileTime, Derived::ColsAtCompileTime>;
    using Real = math::RealOf<ElementFor<Number>>;
    constexpr int parts = math::scalar_count<Result> / Result::size;
    const Eigen::Matrix<Number, Result::rows, Result::cols> plain = source;
    Result result;
    for (int i = 0; i < math::scalar_count<Result>; ++i) {
        const Number& entry = plain(i / parts / Result::cols, i / parts % Result::cols);
        math::scalar_at(result, i) = reinterpret_cast<const Real*>(&entry)[i % parts];
    }
    return result;
}

template <class Element, int Rows, int Cols>
EIGEN_DEVICE_FUNC auto to_eigen(const Matrix<Element, Rows, Cols>& source) {
    using Real = math::RealOf<Element>;
    constexpr int parts = math::is_complex<Element> ? 2 : 1;
    Eigen::Matrix<std::conditional_t<parts == 2, std::complex<Real>, Real>, Rows, Cols> result;
    for (int i = 0; i < Rows * Cols * parts; ++i) {
        reinterpret_cast<Real*>(&result(i / parts / Cols, i / parts % Cols))[i % parts] =
            math::scalar_at(source, i);
    }
    return result;
}

}  // namespace sprat
