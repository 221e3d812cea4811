// What each operation promises of one item.
#pragma once

#include <Eigen/Core>
#include <sprat/math/eigh_map.hpp>
#include <sprat/math/pseudo_invert.hpp>
#include <string_view>
#include <vector>

namespace sprat::demo {

using Real = long double;
using Wide = Eigen::Matrix<std::complex<Real>, Eigen::Dynamic, Eigen::Dynamic>;

/// One item's inputs and outputs, and the limits of the type that they were computed in.
struct Item {
    Wide a;
    Wide b;
    std::vector<Wide> outputs;
    Map map;
    Cutoff cutoff;
    Real epsilon;
    Real tiny;
    Real largest;
};

struct Contract {
    std::string_view operation;
    double bound;
    bool reads_lower_triangle;
    /// Of an item that is ok; the contract allows bound·n·ε.
    Real (*residual)(const Item&);
    /// Whether finite inputs may give this failure.
    bool (*warrants)(const Item&, Status);
};

const Contract& contract_of(std::string_view operation);

}  // namespace sprat::demo
