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

template <class Derived>
auto from_eigen(const Eigen::MatrixBase<Derived>& source) {
    using Number = typename Derived::Scalar;
    constexpr int rows = Derived::RowsAtCompileTime;
    constexpr int cols = Derived::ColsAtCompileTime;
    const Eigen::Matrix<Number, rows, cols> plain = source;
    Matrix<ElementFor<Number>, rows, cols> result;
    for (int i = 0; i < rows * cols; ++i) {
        const Number entry = plain(i / cols, i % cols);
        if constexpr (std::is_floating_point_v<Number>) {
            result[i] = entry;
        } else {
            result[i] = {entry.real(), entry.imag()};
        }
    }
    return result;
}

template <class Element, int Rows, int Cols>
auto to_eigen(const Matrix<Element, Rows, Cols>& source) {
    using Number =
        std::conditional_t<math::is_complex<Element>, std::complex<math::RealOf<Element>>, Element>;
    Eigen::Matrix<Number, Rows, Cols> result;
    for (int i = 0; i < Rows * Cols; ++i) {
        if constexpr (math::is_complex<Element>) {
            result(i / Cols, i % Cols) = {source[i].real, source[i].imag};
        } else {
            result(i / Cols, i % Cols) = source[i];
        }
    }
    return result;
}

}  // namespace sprat
