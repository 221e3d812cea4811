#include "support/job.hpp"

#include <algorithm>

namespace sprat::support {
namespace {

using Number = std::complex<double>;

std::ptrdiff_t offset_of(const ArrayView& view, std::size_t item, int row, int col) {
    const std::size_t place = view.is_gathered ? view.indices[item] : item;
    return static_cast<std::ptrdiff_t>(place) * view.item_step + view.entries().offset(row, col);
}

}  // namespace

void fill(const ArrayView& view, bool is_covariance, std::mt19937& random) {
    const int rows = view.type.rows;
    const int cols = view.type.cols;
    std::normal_distribution<double> gaussian;
    std::vector<Number> g(static_cast<std::size_t>(rows * cols));
    for (std::size_t item = 0; item < view.count(); ++item) {
        for (Number& entry : g)
            entry = {gaussian(random), is_complex(view.type.scalar) ? gaussian(random) : 0};
        for (int i = 0; i < rows * cols; ++i) {
            const int row = i / cols;
            const int col = i % cols;
            Number entry = is_covariance ? (row == col ? 0.25 : 0) : g[i];
            for (int k = 0; is_covariance && k < cols; ++k) {
                entry +=
                    g[row * cols + k] * std::conj(g[col * cols + k]) / static_cast<double>(cols);
            }
            set_entry(view, item, row, col, entry);
        }
    }
}

Job::Job(Operation operation, std::size_t count, std::vector<std::vector<std::byte>> inputs)
    : operation_(std::move(operation)), arrays_(std::move(inputs)), status_(count) {
    arrays_.resize(operation_.operands.size());
    for (std::size_t i = 0; i < arrays_.size(); ++i) {
        arrays_[i].resize(count * operation_.operands[i].type.bytes());
    }
}

ArrayView Job::operand(std::size_t index, std::size_t first, std::size_t count) const {
    const ItemType type = operation_.operands[index].type;
    return ArrayView::dense(arrays_[index].data() + first * type.bytes(), count, type,
                            Memory::host);
}

std::vector<ArrayView> Job::operands() const {
    std::vector<ArrayView> views(arrays_.size());
    for (std::size_t i = 0; i < views.size(); ++i) views[i] = operand(i);
    return views;
}

void Job::inputs(std::size_t first, std::size_t count, std::vector<ArrayView>& views) const {
    views.clear();
    for (std::size_t i = 0; i < arrays_.size(); ++i) {
        if (operation_.operands[i].role == Role::input) views.push_back(operand(i, first, count));
    }
}

void Job::copy(std::size_t index, const ArrayView& source, std::size_t from, std::size_t to,
               std::size_t count) {
    const std::size_t bytes = source.type.bytes();
    std::copy_n(static_cast<const std::byte*>(source.data) + from * bytes, count * bytes,
                arrays_[index].data() + to * bytes);
}

void Job::store_inputs(const Job& source, std::size_t from, std::size_t to, std::size_t count) {
    for (std::size_t i = 0; i < arrays_.size(); ++i) {
        if (is_read(operation_.operands[i].role)) copy(i, source.operand(i), from, to, count);
    }
}

Job Job::repeated(std::size_t count) const {
    Job result(operation_, count);
    for (std::size_t first = 0; first < count; first += this->count()) {
        result.store_inputs(*this, 0, first, std::min(this->count(), count - first));
    }
    return result;
}

Job generate_job(std::string_view operation, ScalarType scalar, Sizes sizes, std::size_t count) {
    const detail::CatalogueEntry& entry = entry_named(operation);
    const std::vector<Operand> operands = entry.operands_for(scalar, sizes);
    std::vector<ItemType> types(entry.inputs.size());
    for (std::size_t i = 0; i < types.size(); ++i) types[i] = operands[i].type;
    Job job(find_operation(operation, types), count);
    std::mt19937 random(1);
    for (std::size_t i = 0; i < types.size(); ++i) {
        const detail::Structure structure = entry.inputs[i].structure;
        fill(job.operand(i), structure.is_hermitian || structure.has_unit_padding, random);
    }
    return job;
}

Number get_entry(const ArrayView& view, std::size_t item, int row, int col) {
    const auto part = [&](int which) -> double {
        const std::ptrdiff_t offset = offset_of(view, item, row, col) + which;
        return is_single(view.type.scalar) ? static_cast<const float*>(view.data)[offset]
                                           : static_cast<const double*>(view.data)[offset];
    };
    const Number stored(part(0), is_complex(view.type.scalar) ? part(1) : 0);
    return view.entries().is_mirrored(row, col) ? std::conj(stored) : stored;
}

void set_entry(const ArrayView& view, std::size_t item, int row, int col, Number value) {
    for (int part = 0; part < view.type.parts() && !view.entries().is_mirrored(row, col); ++part) {
        const std::ptrdiff_t offset = offset_of(view, item, row, col) + part;
        const double scalar = part == 0 ? value.real() : value.imag();
        if (is_single(view.type.scalar)) {
            static_cast<float*>(view.data)[offset] = static_cast<float>(scalar);
        } else {
            static_cast<double*>(view.data)[offset] = scalar;
        }
    }
}

}  // namespace sprat::support
