#pragma once

#include <algorithm>
#include <random>

#include "kernels/catalogue.hpp"

namespace sprat::support {

using detail::entry_named;
using detail::Sizes;

/// An operation with dense host arrays for all its operands.
class Job {
public:
    /// Takes over the arrays in `inputs`; any others start as zeros.
    Job(Operation operation, std::size_t count, std::vector<std::vector<std::byte>> inputs = {});

    const Operation& operation() const { return operation_; }
    Operation& operation() { return operation_; }
    std::size_t count() const { return status_.size(); }
    Span<Status> status() { return status_; }
    Span<const Status> status() const { return status_; }

    ArrayView operand(std::size_t index, std::size_t first, std::size_t count) const;
    ArrayView operand(std::size_t index) const { return operand(index, 0, count()); }
    std::vector<ArrayView> operands() const;
    /// The inputs of the items from `first` on, written over `views` so as not to allocate.
    void inputs(std::size_t first, std::size_t count, std::vector<ArrayView>& views) const;

    /// Copies the outputs and statuses of `count` items from anything with `operand` and `status`.
    template <class Source>
    void store_results(const Source& source, std::size_t from, std::size_t to, std::size_t count) {
        for (std::size_t i = 0; i < arrays_.size(); ++i) {
            if (operation_.operands[i].role == Role::input) continue;
            copy(i, source.operand(static_cast<int>(i)), from, to, count);
        }
        std::copy_n(source.status().data() + from, count, status_.data() + to);
    }

    /// Copies the inputs of `count` items from a job with the same operands.
    void store_inputs(const Job& source, std::size_t from, std::size_t to, std::size_t count);

    /// A job of `count` items whose inputs go round and round this one's.
    Job repeated(std::size_t count) const;

private:
    void copy(std::size_t index, const ArrayView& source, std::size_t from, std::size_t to,
              std::size_t count);

    Operation operation_;
    std::vector<std::vector<std::byte>> arrays_;
    std::vector<Status> status_;
};

/// Generating and checking an item cost the cube of its size.
inline std::size_t fewer_if_large(std::size_t items, int size, std::size_t least) {
    return size <= max_lane_size || size > max_size
               ? items
               : std::max(least, items * 64 / size / size / size);
}

/// Whether Sprat has this operation for square matrices of this type and size.
inline bool exists(std::string_view operation, ScalarType scalar, int size) {
    return entry_named(operation).takes(scalar, {size});
}

/// Gives an input Gaussian entries, or else makes each item a covariance, GGᴴ/n + I/4 for Gaussian
/// G.
void fill(const ArrayView& view, bool is_covariance, std::mt19937& random);

/// Well-conditioned covariances for the inputs that must be Hermitian or regular, and Gaussian
/// entries for the others.
Job generate_job(std::string_view operation, ScalarType scalar, Sizes sizes, std::size_t count);

/// Entry (row, col) of an item, in any layout. A real view drops the imaginary part that it is
/// given.
std::complex<double> get_entry(const ArrayView& view, std::size_t item, int row, int col);
void set_entry(const ArrayView& view, std::size_t item, int row, int col,
               std::complex<double> value);

}  // namespace sprat::support
