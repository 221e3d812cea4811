// What both back ends' lists of compiled operations are made of. A call gets the smallest kernel
// that its operands fit in, or else a team.
#pragma once

#include <sprat/operation.hpp>
#include <sprat/ops.hpp>

namespace sprat::builtins {

template <class... Ops>
struct List {};

template <class... A, class... B>
constexpr List<A..., B...> operator+(List<A...> /*unused*/, List<B...> /*unused*/) {
    return {};
}

template <class... Lists>
using Joined = decltype((Lists{} + ...));

template <class Real, class... Ops>
using IfFloat = std::conditional_t<std::is_same_v<Real, float>, List<Ops...>, List<>>;

template <class Element, int N>
using Solves =
    List<ops::Invert<Element, N>, ops::InvertMultiply<Element, N, 1>,
         ops::InvertMultiply<Element, N>, ops::Cholesky<Element, N>, ops::Eigh<Element, N>>;

template <class Element, int N>
using WithVectors = List<ops::Multiply<Element, N, N, 1>, ops::MahalanobisSquared<Element, N>>;

template <class Element, int N>
using Products = Joined<WithVectors<Element, N>, List<ops::Multiply<Element, N>>>;

template <class Element, int N>
using Spectral =
    List<ops::EighMap<Element, N>, ops::EighTransform<Element, N>, ops::SvdFull<Element, N>>;

template <class Element, int N>
using Derived =
    List<ops::LogDeterminant<Element, N>, ops::Eig<Element, N>, ops::Polar<Element, N>,
         ops::PseudoInvertWithRank<Element, N>, ops::LeastSquaresWithRank<Element, N, N, 1>>;

template <class Element, int N>
using Definite = List<ops::Cholesky<Element, N>, ops::MahalanobisSquared<Element, N>>;

template <class Real, int N, int M>
using Filter = List<ops::KalmanPredict<Real, N>, ops::KalmanUpdate<Real, N, M>>;

template <class Element, int N>
using Factorisations = Joined<Solves<Element, N>, Spectral<Element, N>, Derived<Element, N>>;

template <class Element, int N>
using Everything = Joined<Factorisations<Element, N>, Products<Element, N>>;

}  // namespace sprat::builtins
