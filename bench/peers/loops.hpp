// Sprat's operations as a user would write them over a library's decompositions.
#pragma once

#include <Eigen/Core>
#include <memory>

#include "bench/peers/cpu.hpp"

namespace sprat::bench {

template <class Solvers>
class Loops {
    using Scalar = typename Solvers::Scalar;
    using Real = typename Solvers::Real;
    using Square = typename Solvers::Square;
    using SquareMap = typename Solvers::SquareMap;
    using ValuesMap = typename Solvers::ValuesMap;
    using ColumnMap = Eigen::Map<typename Solvers::Column>;
    using NumberMap = Eigen::Map<typename Solvers::Number>;
    using RealNumberMap = Eigen::Map<typename Solvers::RealNumber>;

public:
    explicit Loops(int size)
        : size_(size),
          solvers_(size),
          u_(Square::Zero(size, size)),
          vh_(u_),
          scaled_(u_),
          values_(Solvers::Values::Zero(size)),
          column_(Solvers::Column::Zero(size)) {}

    /// A peer that calls the member `Step` on each item.
    template <auto Step>
    static CpuPeer peer(int size) {
        return {Solvers::name,
                [loops = std::make_shared<Loops>(size)](void* const* operands, std::size_t count) {
                    loops->template run<Step>(Step, operands, count);
                }};
    }

    static CpuPeer peer(std::string_view operation, int size) {
        if (operation == "invert") return peer<&Loops::invert>(size);
        if (operation == "invert_multiply") return peer<&Loops::solve>(size);
        if (operation == "solve_triangular") return peer<&Loops::solve_triangular>(size);
        if (operation == "multiply") return peer<&Loops::multiply>(size);
        if (operation == "log_determinant") return peer<&Loops::log_determinant>(size);
        if (operation == "cholesky") return peer<&Loops::cholesky>(size);
        if (operation == "mahalanobis_squared") return peer<&Loops::mahalanobis>(size);
        if (operation == "svd" || operation == "svd_full") return peer<&Loops::svd>(size);
        if (operation == "svdvals") return peer<&Loops::svdvals>(size);
        if (operation == "polar") return peer<&Loops::polar>(size);
        if (operation == "pseudo_invert") return peer<&Loops::pseudo_invert>(size);
        if (operation == "least_squares") return peer<&Loops::least_squares>(size);
        if constexpr (std::is_floating_point_v<Scalar>) {
            if (operation == "nearest_rotation") return peer<&Loops::nearest_rotation>(size);
        }
        if constexpr (Solvers::has_eig) {
            if (operation == "eig") return peer<&Loops::eig>(size);
        }
        return hermitian_peer(operation, size);
    }

    /// For the operations that Eigen's `inverse()`, `determinant()` and `computeDirect()` serve.
    static CpuPeer closed_form_peer(std::string_view operation, int size) {
        if (operation == "invert") return peer<&Loops::invert>(size);
        if (operation == "invert_multiply") return peer<&Loops::solve>(size);
        if (operation == "log_determinant") return peer<&Loops::log_of_determinant>(size);
        if (operation == "mahalanobis_squared") return peer<&Loops::mahalanobis_by_inverse>(size);
        if constexpr (Solvers::has_eigh) return hermitian_peer(operation, size);
        return {};
    }

    void invert(SquareMap a, SquareMap x) { solvers_.invert(a, x); }
    void solve(SquareMap a, SquareMap b, SquareMap x) { solvers_.solve(a, b, x); }
    void eigh(SquareMap a, ValuesMap values, SquareMap v) { solvers_.eigh(a, values, v); }
    void svd(SquareMap a, SquareMap u, ValuesMap values, SquareMap vh) {
        solvers_.svd(a, u, values, vh);
    }

private:
    static CpuPeer hermitian_peer(std::string_view operation, int size) {
        if (operation == "eigh") return peer<&Loops::eigh>(size);
        if (operation == "eigvalsh") return peer<&Loops::eigvalsh>(size);
        if (operation == "smallest_eigenvector") return peer<&Loops::smallest_eigenvector>(size);
        if (operation == "eigh_map") return peer<&Loops::square_root>(size);
        if (operation == "eigh_transform") return peer<&Loops::eigh_transform>(size);
        return {};
    }

    void multiply(SquareMap a, SquareMap b, SquareMap x) { x.noalias() = a * b; }
    void solve_triangular(SquareMap a, SquareMap b, SquareMap x) {
        const auto lower = a.template triangularView<Eigen::Lower>();
        if constexpr (Square::RowsAtCompileTime == Eigen::Dynamic) {
            x = lower.solve(b);
        } else {
            // Eigen unrolls a solve only for a vector.
            for (int col = 0; col < x.cols(); ++col) x.col(col) = lower.solve(b.col(col));
        }
    }
    void cholesky(SquareMap a, SquareMap l) { solvers_.cholesky(a, l); }
    void eigvalsh(SquareMap a, ValuesMap values) { solvers_.eigvalsh(a, values); }
    void svdvals(SquareMap a, ValuesMap values) { solvers_.svdvals(a, values); }
    void eig(SquareMap a, Eigen::Map<typename Solvers::ComplexColumn> values,
             Eigen::Map<typename Solvers::ComplexSquare> vectors) {
        solvers_.eig(a, values, vectors);
    }

    void log_determinant(SquareMap a, NumberMap sign, RealNumberMap log_abs) {
        const auto [factors, parity] = solvers_.factor(a);
        values_ = factors.diagonal().cwiseAbs();
        sign[0] = factors.diagonal().cwiseQuotient(values_).prod() * static_cast<Real>(parity);
        log_abs[0] = values_.array().log().sum();
    }

    void log_of_determinant(SquareMap a, NumberMap sign, RealNumberMap log_abs) {
        const Scalar determinant = a.determinant();
        sign[0] = determinant / std::abs(determinant);
        log_abs[0] = std::log(std::abs(determinant));
    }

    void mahalanobis_by_inverse(SquareMap a, ColumnMap b, RealNumberMap x) {
        invert(a, map(u_));
        x[0] = std::real(b.dot(u_ * b));
    }

    void mahalanobis(SquareMap a, ColumnMap b, RealNumberMap x) {
        solvers_.cholesky(a, map(u_));
        column_ = u_.template triangularView<Eigen::Lower>().solve(b);
        x[0] = column_.squaredNorm();
    }

    void smallest_eigenvector(SquareMap a, ColumnMap vector) {
        eigh(a, map(values_), map(u_));
        vector = u_.col(0);
    }

    void square_root(SquareMap a, SquareMap x) {
        eigh(a, map(values_), map(u_));
        values_ = values_.cwiseSqrt();
        vh_ = u_.adjoint();
        scaled_ = u_ * values_.asDiagonal();
        multiply(map(scaled_), map(vh_), x);
    }

    void eigh_transform(SquareMap a, SquareMap b, ValuesMap values, SquareMap v, SquareMap x) {
        eigh(a, values, v);
        vh_ = v.adjoint();
        multiply(b, v, map(u_));
        multiply(map(vh_), map(u_), x);
    }

    void polar(SquareMap a, SquareMap u, SquareMap p) {
        svd(a, map(u_), map(values_), map(vh_));
        multiply(map(u_), map(vh_), u);
        scaled_ = vh_.adjoint() * values_.asDiagonal();
        multiply(map(scaled_), map(vh_), p);
    }

    void nearest_rotation(SquareMap a, SquareMap x) {
        svd(a, map(u_), map(values_), map(vh_));
        if (a.determinant() < 0) u_.col(size_ - 1) *= -1;
        multiply(map(u_), map(vh_), x);
    }

    /// Leaves A⁺ as the product of `scaled_` and `u_`.
    void factor_pseudo_inverse(SquareMap a) {
        svd(a, map(u_), map(values_), map(vh_));
        const Real cutoff = values_[0] * size_ * std::numeric_limits<Real>::epsilon();
        values_ = (values_.array() > cutoff).select(values_.cwiseInverse(), 0);
        scaled_ = vh_.adjoint() * values_.asDiagonal();
        u_.adjointInPlace();
    }

    void pseudo_invert(SquareMap a, SquareMap x) {
        factor_pseudo_inverse(a);
        multiply(map(scaled_), map(u_), x);
    }

    void least_squares(SquareMap a, SquareMap b, SquareMap x) {
        factor_pseudo_inverse(a);
        multiply(map(u_), b, map(vh_));
        multiply(map(scaled_), map(vh_), x);
    }

    template <class Item>
    static Eigen::Map<Item> map(Item& item) {
        return {item.data(), item.rows(), item.cols()};
    }

    template <class Mapped>
    Mapped at(void* items, std::size_t i) const {
        const auto extent = [&](int fixed) { return fixed == Eigen::Dynamic ? size_ : fixed; };
        const int rows = extent(Mapped::RowsAtCompileTime);
        const int cols = extent(Mapped::ColsAtCompileTime);
        return {static_cast<typename Mapped::Scalar*>(items) + i * rows * cols, rows, cols};
    }

    template <auto Step, class... Mapped>
    void run(void (Loops::* /*unused*/)(Mapped...), void* const* operands, std::size_t count) {
        run<Step, Mapped...>(std::index_sequence_for<Mapped...>{}, operands, count);
    }

    template <auto Step, class... Mapped, std::size_t... Index>
    void run(std::index_sequence<Index...> /*unused*/, void* const* operands, std::size_t count) {
        const std::array arrays{operands[Index]...};
        for (std::size_t i = 0; i < count; ++i) (this->*Step)(at<Mapped>(arrays[Index], i)...);
    }

    int size_;
    Solvers solvers_;
    Square u_;
    Square vh_;
    Square scaled_;
    typename Solvers::Values values_;
    typename Solvers::Column column_;
};

}  // namespace sprat::bench
