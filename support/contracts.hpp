// What each operation promises of one item.
#pragma once

#include <Eigen/Core>
#include <sprat/math/eigh_map.hpp>
#include <sprat/math/pseudo_invert.hpp>
#include <vector>

namespace sprat::support {

using Real = long double;
using Wide = Eigen::Matrix<std::complex<Real>, Eigen::Dynamic, Eigen::Dynamic>;

/// One item's inputs and outputs, and the limits of the type that they were computed in.
struct Item {
    Wide a;
    Wide b;
    std::vector<Wide> outputs;
    const void* setting;
    Real epsilon;
    Real tiny;
    Real largest;

    const Map& map() const { return *static_cast<const Map*>(setting); }
    const Cutoff& cutoff() const { return *static_cast<const Cutoff*>(setting); }
};

struct Contract {
    double bound;
    /// Of an item that is ok; the contract allows bound·n·ε.
    Real (*residual)(const Item&);
    /// Whether finite inputs may give this failure.
    bool (*warrants)(const Item&, Status);
    /// If not null, it makes A the matrix that the operation works with.
    void (*interpret)(Item&) = nullptr;
};

/// For the operation of this number in the catalogue. Throws `Error` for a filter, which has none.
const Contract& contract_of(int number);

}  // namespace sprat::support
