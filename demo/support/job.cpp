#include "demo/support/job.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace sprat::demo {
namespace {

void set_entry(const ArrayView& dense, std::size_t index, double value) {
    if (dense.type.scalar == ScalarType::float32) {
        static_cast<float*>(dense.data)[index] = static_cast<float>(value);
    } else {
        static_cast<double*>(dense.data)[index] = value;
    }
}

/// GGᵀ/n + I/4 for Gaussian G.
void fill_covariances(const ArrayView& dense, std::mt19937& random) {
    const std::size_t n = dense.type.rows;
    std::normal_distribution<double> gaussian;
    std::vector<double> g(n * n);
    for (std::size_t item = 0; item < dense.count; ++item) {
        std::generate(g.begin(), g.end(), [&] { return gaussian(random); });
        for (std::size_t i = 0; i < n * n; ++i) {
            const double* const row = &g[i / n * n];
            const double sum = std::inner_product(row, row + n, &g[i % n * n], 0.0);
            set_entry(dense, item * n * n + i,
                      sum / static_cast<double>(n) + (i / n == i % n ? 0.25 : 0));
        }
    }
}

void fill_gaussian(const ArrayView& dense, std::mt19937& random) {
    std::normal_distribution<double> gaussian;
    for (std::size_t i = 0; i < dense.count * dense.type.rows * dense.type.cols; ++i) {
        set_entry(dense, i, gaussian(random));
    }
}

}  // namespace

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
    std::vector<ArrayView> views;
    for (std::size_t i = 0; i < arrays_.size(); ++i) views.push_back(operand(i));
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
        if (operation_.operands[i].role == Role::input) copy(i, source.operand(i), from, to, count);
    }
}

Job Job::repeated(std::size_t count) const {
    Job result(operation_, count);
    for (std::size_t first = 0; first < count; first += this->count()) {
        result.store_inputs(*this, 0, first, std::min(this->count(), count - first));
    }
    return result;
}

int input_count(std::string_view operation) { return operation == "invert_multiply" ? 2 : 1; }

Job generate_job(std::string_view operation, ScalarType scalar, int size, int columns,
                 std::size_t count, unsigned seed) {
    std::vector<ItemType> types{{scalar, size, size}, {scalar, size, columns}};
    types.resize(input_count(operation));
    Job job(find_operation(operation, types), count);
    std::mt19937 random(seed);
    fill_covariances(job.operand(0), random);
    if (types.size() > 1) fill_gaussian(job.operand(1), random);
    return job;
}

}  // namespace sprat::demo
