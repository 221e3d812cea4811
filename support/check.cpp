#include "support/check.hpp"

#include <limits>

#include "support/contracts.hpp"

namespace sprat::support {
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
Item empty_item(const detail::Implementation& operation) {
    using Limits = std::numeric_limits<Scalar>;
    return {{},
            {},
            {},
            operation.parameters.data() + sizeof(detail::Extent),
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
    const Contract& contract = contract_of(entry_named(operation.name).number);
    const detail::Implementation& own = implementation_of(operation);
    const std::size_t inputs = own.entry->inputs.size();
    Item item =
        is_single(operands[0].type.scalar) ? empty_item<float>(own) : empty_item<double>(own);
    item.outputs.resize(operands.size() - inputs);

    double worst = 0;
    for (std::size_t index = 0; index < status.size(); index += step) {
        item.a = widened(operands[0], index);
        if (inputs > 1) item.b = widened(operands[1], index);
        for (std::size_t i = inputs; i < operands.size(); ++i)
            item.outputs[i - inputs] = widened(operands[i], index);
        for (Eigen::Index row = 0;
             own.entry->inputs[0].structure.is_hermitian && row < item.a.rows(); ++row) {
            item.a(row, row).imag(0);
            for (Eigen::Index col = 0; col < row; ++col)
                item.a(col, row) = std::conj(item.a(row, col));
        }
        if (contract.interpret != nullptr) contract.interpret(item);
        worst = std::max(worst, error_of(contract, item, status[index]));
    }
    return worst;
}

double error_bound(std::string_view operation) {
    return contract_of(entry_named(operation).number).bound;
}

}  // namespace sprat::support
