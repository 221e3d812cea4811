#include "demo/support/check.hpp"

#include <cstring>
#include <limits>
#include <sprat/ops/builtin.hpp>

#include "demo/support/contracts.hpp"

namespace sprat::demo {
namespace {

constexpr double wrong = std::numeric_limits<double>::infinity();

Wide widened(const ArrayView& view, std::size_t index) {
    Wide result(view.type.rows, view.type.cols);
    for (int row = 0; row < view.type.rows; ++row) {
        for (int col = 0; col < view.type.cols; ++col)
            result(row, col) = get_entry(view, index, row, col);
    }
    return result;
}

template <class Scalar>
Item empty_item(const ops::MapParameters& parameters) {
    using Limits = std::numeric_limits<Scalar>;
    return {{},
            {},
            {},
            parameters.map,
            parameters.sizes.cutoff,
            Limits::epsilon(),
            Limits::min(),
            Limits::max()};
}

double error_of(const Contract& contract, const Item& item, Status status) {
    for (const Wide& output : item.outputs) {
        if (status == Status::ok ? !output.allFinite() : !output.real().array().isNaN().all())
            return wrong;
    }
    if (!item.a.allFinite() || !item.b.allFinite()) return status == Status::non_finite ? 0 : wrong;
    if (status != Status::ok) return contract.warrants(item, status) ? 0 : wrong;
    const Real error =
        contract.residual(item) / (std::max(item.a.rows(), item.a.cols()) * item.epsilon);
    return std::isnan(error) ? wrong : static_cast<double>(error);
}

}  // namespace

double worst_error(const Operation& operation, const std::vector<ArrayView>& operands,
                   Span<const Status> status, std::size_t step) {
    const Contract& contract = contract_of(operation.name);
    const std::size_t inputs = input_forms(operation.name).size();
    ops::MapParameters parameters;
    std::memcpy(static_cast<void*>(&parameters), operation.parameters.data(),
                operation.parameters.size());
    Item item = is_single(operands[0].type.scalar) ? empty_item<float>(parameters)
                                                   : empty_item<double>(parameters);
    item.outputs.resize(operands.size() - inputs);

    double worst = 0;
    for (std::size_t index = 0; index < status.size(); index += step) {
        item.a = widened(operands[0], index);
        if (inputs > 1) item.b = widened(operands[1], index);
        for (std::size_t i = inputs; i < operands.size(); ++i)
            item.outputs[i - inputs] = widened(operands[i], index);
        for (Eigen::Index row = 0; contract.reads_lower_triangle && row < item.a.rows(); ++row) {
            item.a(row, row).imag(0);
            for (Eigen::Index col = 0; col < row; ++col)
                item.a(col, row) = std::conj(item.a(row, col));
        }
        worst = std::max(worst, error_of(contract, item, status[index]));
    }
    return worst;
}

double error_bound(std::string_view operation) { return contract_of(operation).bound; }

}  // namespace sprat::demo
