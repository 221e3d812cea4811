// Every built-in operation. The registry, the program, Python and the tests all work from this
// list.
//
// Each file here has an operation's definition, its type in `ops` and its call in `batch`, with
// those of its close variants. The one-matrix call of the same name states the contract.
#pragma once

#include <sprat/ops/cholesky.hpp>
#include <sprat/ops/eig.hpp>
#include <sprat/ops/eigh.hpp>
#include <sprat/ops/eigh_map.hpp>
#include <sprat/ops/eigh_transform.hpp>
#include <sprat/ops/invert.hpp>
#include <sprat/ops/invert_multiply.hpp>
#include <sprat/ops/kalman.hpp>
#include <sprat/ops/least_squares.hpp>
#include <sprat/ops/log_determinant.hpp>
#include <sprat/ops/multiply.hpp>
#include <sprat/ops/polar.hpp>
#include <sprat/ops/pseudo_invert.hpp>
#include <sprat/ops/solve_triangular.hpp>
#include <sprat/ops/svd.hpp>

namespace sprat::detail::catalogue {

using All =
    List<Invert, InvertMultiply, SolveTriangular, Multiply, LogDeterminant, Cholesky,
         MahalanobisSquared, Eigh, Eigvalsh, SmallestEigenvector, EighMap<>, EighTransform, Eig,
         Svd, SvdFull, Svdvals, Polar, NearestRotation, PseudoInvert, PseudoInvertWithRank,
         LeastSquares, LeastSquaresWithRank, KalmanPredict, KalmanUpdate>;

template <class Wanted, class... Others>
constexpr int place_in(List<Wanted, Others...> /*unused*/) {
    return 0;
}
template <class Wanted, class First, class... Others,
          class = std::enable_if_t<!std::is_same_v<Wanted, First>>>
constexpr int place_in(List<First, Others...> /*unused*/) {
    return 1 + place_in<Wanted>(List<Others...>{});
}

/// A definition's place in the list. It does not compile for one that is missing there.
template <class Definition>
inline constexpr int number_of = place_in<Definition>(All{});

}  // namespace sprat::detail::catalogue
