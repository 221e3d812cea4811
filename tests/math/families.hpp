// Seeded matrices of the kinds that break shortcuts.
#pragma once

#include <Eigen/Core>
#include <functional>
#include <random>

#include "tests/support/target.hpp"

namespace sprat::test {

/// Real in a family of a real type.
using Dense = Eigen::MatrixXcd;

class Families {
public:
    Families(ScalarType scalar, int size);

    int size() const { return size_; }
    ScalarType scalar() const { return scalar_; }
    double epsilon() const { return is_single(scalar_) ? 0x1p-23 : 0x1p-52; }
    /// Near either end of the exponent range, with room for an inverse.
    double extreme() const { return is_single(scalar_) ? 1e30 : 1e290; }

    /// For operations whose check is slow.
    void use_few_items() { count_ = (count_ + 5) / 6; }

    double uniform(double low, double high);
    Dense gaussian(int rows, int cols);
    Dense small_integers(int rows, int cols);
    Dense unitary(int size);
    Dense unitary() { return unitary(size_); }
    /// Values whose ratio is up to the 1e-3/ε that must be accepted, in clusters or spread out, at
    /// any scale.
    Eigen::VectorXd hard_spectrum();
    Dense hermitian(const Eigen::VectorXd& values);
    /// A well-conditioned correlation matrix, with entries of widely different size.
    Dense correlation();
    /// Standard deviations up to 10^±decades.
    Eigen::VectorXd units(double decades);
    Dense covariance_in_mixed_units();
    /// Of low rank exactly, even in floating point.
    Dense singular_covariance();

    /// A job whose A comes from `make`, and whose B is A times a Gaussian matrix.
    support::Job job(std::string_view operation, int columns, const std::function<Dense()>& make);
    /// That job after a run whose results were within the contract.
    support::Job solved(const Target& target, std::string_view operation, int columns,
                        const std::function<Dense()>& make);

private:
    ScalarType scalar_;
    int size_;
    std::size_t count_;
    std::mt19937 random_{2027};
};

/// Calls `check` for every target and scalar type, every size up to 8 and some larger.
void for_each_family(const std::function<void(const Target&, Families&)>& check);

// Functions, not expressions, keep the compile time down.
Dense times(const Dense& a, const Dense& b);
Dense diagonal(const Eigen::VectorXd& values);

/// Checks a finished job. The worst error of each operation is printed when the program ends.
void check_contract(const support::Job& job);

Dense item_of(const ArrayView& view, std::size_t item);
void set_item(const ArrayView& view, std::size_t item, const Dense& value);
bool all_have(const support::Job& job, Status status);
std::size_t count_status(const support::Job& job, Status status);

}  // namespace sprat::test
