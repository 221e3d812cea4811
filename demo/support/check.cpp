#include "demo/support/check.hpp"

#include <Eigen/LU>
#include <limits>

namespace sprat::demo {
namespace {

using Real = long double;
using Wide = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic>;

constexpr Real wrong = std::numeric_limits<Real>::infinity();

struct Precision {
    Real epsilon;
    Real tiny;
    Real largest;

    template <class Scalar>
    static Precision of() {
        using Limits = std::numeric_limits<Scalar>;
        return {Limits::epsilon(), Limits::min(), Limits::max()};
    }
};

Wide widened(const ArrayView& view, std::size_t item) {
    Wide result(view.type.rows, view.type.cols);
    for (int row = 0; row < view.type.rows; ++row) {
        for (int col = 0; col < view.type.cols; ++col) {
            const std::ptrdiff_t index = static_cast<std::ptrdiff_t>(item) * view.strides.item +
                                         row * view.strides.row + col * view.strides.col;
            result(row, col) = view.type.scalar == ScalarType::float32
                                   ? static_cast<const float*>(view.data)[index]
                                   : static_cast<const double*>(view.data)[index];
        }
    }
    return result;
}

Real relative(const Wide& error, Real scale) {
    const Real size = error.norm();
    return size == 0 ? 0 : size / scale;
}

/// One item's operands.
struct Problem {
    std::string_view operation;
    std::vector<Wide> inputs;
    std::vector<Wide> outputs;
    Precision precision;

    const Wide& a() const { return inputs[0]; }
    Wide identity() const { return Wide::Identity(a().rows(), a().rows()); }
    Wide right_side() const { return inputs.size() > 1 ? inputs[1] : identity(); }

    Real residual() const {
        const Wide& x = outputs.back();
        if (operation == "eigh") {
            const Wide& values = outputs[0];
            if (!std::is_sorted(values.data(), values.data() + values.size())) return wrong;
            return std::max(relative(a() * x - x * values.col(0).asDiagonal(),
                                     std::max(a().norm(), precision.tiny)),
                            (x.transpose() * x - identity()).norm());
        }
        const Real scale = a().norm() * std::max(x.norm(), precision.tiny);
        const Real from_right = relative(a() * x - right_side(), scale);
        return operation == "invert" ? std::min(from_right, relative(x * a() - identity(), scale))
                                     : from_right;
    }

    bool warrants(Status status) const {
        const bool is_finite = std::all_of(inputs.begin(), inputs.end(),
                                           [](const Wide& input) { return input.allFinite(); });
        if (!is_finite) return status == Status::non_finite;
        const Real near_overflow = precision.largest / 16;
        if (operation == "eigh") return status == Status::overflow && a().norm() > near_overflow;
        const Wide inverse = a().partialPivLu().inverse();
        if (status == Status::singular) {
            return !(a().norm() * inverse.norm() * precision.epsilon < 1e-3L);
        }
        return status == Status::overflow && !((inverse * right_side()).norm() < near_overflow);
    }

    Real error(Status status) const {
        for (const Wide& output : outputs) {
            if (status == Status::ok ? !output.allFinite() : !output.array().isNaN().all()) {
                return wrong;
            }
        }
        if (status != Status::ok) return warrants(status) ? 0 : wrong;
        const Real result = residual() / (static_cast<Real>(a().rows()) * precision.epsilon);
        return std::isnan(result) ? wrong : result;
    }
};

}  // namespace

double item_error(std::string_view operation, const std::vector<ArrayView>& operands,
                  std::size_t item, Status status) {
    const bool is_float = operands[0].type.scalar == ScalarType::float32;
    Problem problem{operation, {}, {}, is_float ? Precision::of<float>() : Precision::of<double>()};
    for (const ArrayView& view : operands) {
        const bool is_input = static_cast<int>(problem.inputs.size()) < input_count(operation);
        (is_input ? problem.inputs : problem.outputs).push_back(widened(view, item));
    }
    if (operation == "eigh") problem.inputs[0] = Wide(problem.a().selfadjointView<Eigen::Lower>());
    return static_cast<double>(problem.error(status));
}

double worst_error(std::string_view operation, const std::vector<ArrayView>& operands,
                   Span<const Status> status, std::size_t step) {
    double worst = 0;
    for (std::size_t item = 0; item < status.size(); item += step) {
        worst = std::max(worst, item_error(operation, operands, item, status[item]));
    }
    return worst;
}

double error_bound(std::string_view operation) { return operation == "eigh" ? 10 : 2; }

}  // namespace sprat::demo
