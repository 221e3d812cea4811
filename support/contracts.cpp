#include "support/contracts.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/SVD>
#include <limits>
#include <sprat/error.hpp>
#include <sprat/ops/catalogue.hpp>

namespace sprat::support {
namespace {

using Reals = Eigen::Matrix<Real, Eigen::Dynamic, 1>;
using Kind = Map::Kind;

constexpr Real wrong = std::numeric_limits<Real>::infinity();

// Functions, not expressions, keep the compile time down.
Wide times(const Wide& a, const Wide& b) { return a.lazyProduct(b); }
Wide adjoint(const Wide& a) { return a.adjoint(); }
Wide identity(Eigen::Index size) { return Wide::Identity(size, size); }
Wide diagonal(const Wide& values) { return values.col(0).asDiagonal(); }
Wide inverse(const Wide& a) { return a.partialPivLu().inverse(); }
Real norm(const Wide& a) { return a.norm(); }
Real distance(const Wide& a, const Wide& b) { return norm(a - b); }
Real skewness(const Wide& q) { return distance(times(adjoint(q), q), identity(q.cols())); }
Real unless(bool holds) { return holds ? 0 : wrong; }

/// A scale in the subnormal range is exempt.
Real relative(const Item& item, Real error, Real scale) {
    return error / std::max(scale, item.tiny);
}

struct Spectrum {
    Reals values;
    Wide vectors;

    explicit Spectrum(const Wide& a) {
        const Eigen::SelfAdjointEigenSolver<Wide> solver(a);
        values = solver.eigenvalues();
        vectors = solver.eigenvectors();
    }
    Real largest() const { return values.cwiseAbs().maxCoeff(); }
    Wide with(const Reals& mapped) const {
        return times(times(vectors, diagonal(mapped.cast<Wide::Scalar>())), adjoint(vectors));
    }
};

bool is_near_overflow(const Item& item, Real size) { return !(size < item.largest / 16); }
bool is_near_singular(const Item& item) {
    return !(norm(item.a) * norm(inverse(item.a)) * item.epsilon < 1e-3L);
}

bool is_near_semidefinite(const Item& item) {
    const Spectrum spectrum(item.a);
    return spectrum.values[0] <= 1e3L * item.epsilon * spectrum.largest();
}

bool only_overflows(const Item& item, Status status) {
    return status == Status::overflow &&
           is_near_overflow(item, norm(item.a) * std::max<Real>(norm(item.b), 1));
}

bool solve_warrants(const Item& item, Status status) {
    if (status == Status::singular) return is_near_singular(item);
    return status == Status::overflow &&
           is_near_overflow(item, norm(inverse(item.a)) * (item.b.size() > 0 ? norm(item.b) : 1));
}

bool cholesky_warrants(const Item& item, Status status) {
    if (status == Status::not_positive_definite) return is_near_semidefinite(item);
    return status == Status::overflow &&
           is_near_overflow(item, norm(inverse(item.a)) * norm(item.b) * norm(item.b));
}

Real invert(const Item& item) {
    const Wide& x = item.outputs[0];
    const Wide one = identity(x.rows());
    return std::min(distance(times(item.a, x), one), distance(times(x, item.a), one)) /
           (norm(item.a) * std::max(norm(x), item.tiny));
}

Real invert_multiply(const Item& item) {
    const Wide& x = item.outputs[0];
    return distance(times(item.a, x), item.b) / (norm(item.a) * std::max(norm(x), item.tiny));
}

/// Row by row, so that it holds in any units.
Real solve_triangular(const Item& item) {
    const Wide& x = item.outputs[0];
    const Wide residuals = times(item.a, x) - item.b;
    Real worst = 0;
    for (Eigen::Index row = 0; row < x.rows(); ++row)
        worst = std::max(worst, norm(residuals.row(row)) /
                                    (norm(item.a.row(row)) * std::max(norm(x), item.tiny)));
    return worst;
}

bool triangle_warrants(const Item& item, Status status) {
    if (item.a.diagonal().cwiseAbs().minCoeff() == 0) return status == Status::singular;
    return status == Status::overflow &&
           is_near_overflow(item, norm(inverse(item.a)) * std::max(norm(item.a), norm(item.b)));
}

Real multiply(const Item& item) {
    return relative(item, distance(times(item.a, item.b), item.outputs[0]),
                    norm(item.a) * norm(item.b));
}

Real log_determinant(const Item& item) {
    // Scaled so that no product of the pivots leaves the range. Partial pivots could grow.
    const Real scale = norm(item.a);
    const std::complex<Real> determinant = Wide(item.a / scale).fullPivLu().determinant();
    const Real log_abs = std::log(std::abs(determinant)) + item.a.rows() * std::log(scale);
    // The determinant of a matrix within rounding of a singular one is only known to be small.
    const Real condition = scale * norm(inverse(item.a));
    if (determinant == Real(0) || !std::isfinite(condition))
        return std::exp(item.outputs[1](0).real() - item.a.rows() * std::log(scale));
    const Real error = std::abs(item.outputs[0](0) - determinant / std::abs(determinant)) +
                       std::abs(item.outputs[1](0) - log_abs);
    return error / (condition + std::abs(log_abs));
}

Real cholesky(const Item& item) {
    const Wide& l = item.outputs[0];
    return relative(item, distance(times(l, adjoint(l)), item.a), norm(item.a)) +
           unless(l.isLowerTriangular(0) && l.diagonal().real().minCoeff() > 0 &&
                  l.diagonal().imag().isZero(0));
}

Real mahalanobis_squared(const Item& item) {
    // With a unit diagonal, or the reference would fail for mixed units.
    const Wide scale = diagonal(item.a.diagonal().cwiseSqrt().cwiseInverse());
    const Wide x =
        times(scale, times(scale, times(item.a, scale)).partialPivLu().solve(times(scale, item.b)));
    return relative(item, distance(times(adjoint(item.b), x), item.outputs[0]),
                    norm(item.a) * norm(x) * norm(x));
}

Real ascending(const Wide& values) {
    const Reals real = values.col(0).real();
    return unless(std::is_sorted(real.begin(), real.end()));
}

Real eigh(const Item& item) {
    const Wide& values = item.outputs[0];
    const Wide& v = item.outputs[1];
    return std::max(
               relative(item, distance(times(item.a, v), times(v, diagonal(values))), norm(item.a)),
               skewness(v)) +
           ascending(values);
}

Real eigvalsh(const Item& item) {
    const Wide exact = Spectrum(item.a).values.cast<Wide::Scalar>();
    return relative(item, distance(item.outputs[0], exact), norm(item.a)) +
           ascending(item.outputs[0]);
}

Real smallest_eigenvector(const Item& item) {
    const Wide& v = item.outputs[0];
    return std::max(
        relative(item, distance(times(item.a, v), v * Spectrum(item.a).values[0]), norm(item.a)),
        skewness(v));
}

/// f(Λ), and how fast f(A) can change with A.
std::pair<Reals, Real> mapped_values(const Map& map, const Spectrum& spectrum) {
    const Reals& values = spectrum.values;
    const Real floor = std::max<Real>(map.absolute_floor, map.relative_floor * spectrum.largest());
    const Reals floored = values.cwiseMax(floor);
    switch (map.kind) {
        case Kind::inverse_sqrt:
            return {values.cwiseSqrt().cwiseInverse(), 1 / (values[0] * std::sqrt(values[0]))};
        case Kind::log: return {values.array().log(), 1 / values[0]};
        case Kind::exp: return {values.array().exp(), std::exp(values.maxCoeff())};
        case Kind::floor_invert: return {floored.cwiseInverse(), 1 / (floored[0] * floored[0])};
        case Kind::replace: {
            const Reals replaced =
                Eigen::Map<const Eigen::VectorXd>(map.spectrum, values.size()).cast<Real>();
            Real slope = 0;
            for (Eigen::Index i = 1; i < values.size(); ++i) {
                if (replaced[i] != replaced[i - 1])
                    slope = std::max(slope, std::abs(replaced[i] - replaced[i - 1]) /
                                                (values[i] - values[i - 1]));
            }
            return {replaced, std::min(slope, 1e2000L)};
        }
        default: return {floored, 1};
    }
}

Real eigh_map(const Item& item) {
    const Wide& x = item.outputs[0];
    if (item.map().kind == Kind::sqrt) {
        return std::max(relative(item, distance(times(x, x), item.a), 2 * norm(item.a)),
                        relative(item, -Spectrum(x).values[0], norm(x)));
    }
    const Spectrum spectrum(item.a);
    // Past this condition the bound on an inverse or a logarithm says nothing, and the reference
    // fails.
    if (item.map().needs_semidefinite() && spectrum.values[0] < item.epsilon * spectrum.largest())
        return 0;
    const auto [mapped, slope] = mapped_values(item.map(), spectrum);
    return relative(item, distance(x, spectrum.with(mapped)), mapped.norm() + slope * norm(item.a));
}

bool map_warrants(const Item& item, Status status) {
    const Spectrum spectrum(item.a);
    const Kind kind = item.map().kind;
    if (status == Status::not_positive_definite)
        return item.map().needs_semidefinite() && spectrum.values[0] < 0;
    if (status == Status::singular) return kind != Kind::sqrt && is_near_semidefinite(item);
    return only_overflows(item, status) ||
           (status == Status::overflow &&
            is_near_overflow(item, mapped_values(item.map(), spectrum).first.norm()));
}

Real eigh_transform(const Item& item) {
    const Wide& v = item.outputs[1];
    return std::max(eigh(item),
                    relative(item, distance(times(adjoint(v), times(item.b, v)), item.outputs[2]),
                             norm(item.b)));
}

Real eig(const Item& item) {
    const Wide& values = item.outputs[0];
    const Wide& v = item.outputs[1];
    const Real residual = std::max(distance(times(item.a, v), times(v, diagonal(values))),
                                   std::abs(item.a.trace() - values.sum()));
    return std::max(relative(item, residual, norm(item.a)),
                    (v.colwise().norm().array() - 1).abs().maxCoeff());
}

Real descending(const Wide& values) {
    return ascending(values.reverse()) + unless(values.real().minCoeff() >= 0);
}

Real svd(const Item& item) {
    const Wide& u = item.outputs[0];
    const Wide& values = item.outputs[1];
    const Wide& vh = item.outputs[2];
    const Wide product =
        times(times(u.leftCols(values.size()), diagonal(values)), vh.topRows(values.size()));
    return std::max({relative(item, distance(product, item.a), norm(item.a)), skewness(u),
                     skewness(adjoint(vh))}) +
           descending(values);
}

/// Of A padded to a square.
struct Singular {
    Reals values;
    Wide u;
    Wide v;

    explicit Singular(const Wide& a) {
        const Eigen::Index size = std::max(a.rows(), a.cols());
        Wide square = Wide::Zero(size, size);
        square.topLeftCorner(a.rows(), a.cols()) = a;
        const Eigen::JacobiSVD<Wide, Eigen::NoQRPreconditioner> solver(
            square, Eigen::ComputeFullU | Eigen::ComputeFullV);
        values = solver.singularValues();
        u = solver.matrixU().topRows(a.rows());
        v = solver.matrixV().topRows(a.cols());
    }

    Eigen::Index rank(Real share) const { return (values.array() > share * values[0]).count(); }

    Wide pseudo_inverse(Eigen::Index rank) const {
        Reals inverted = Reals::Zero(values.size());
        inverted.head(rank) = values.head(rank).cwiseInverse();
        return times(times(v, diagonal(inverted.cast<Wide::Scalar>())), adjoint(u));
    }
};

Real svdvals(const Item& item) {
    const Wide exact = Singular(item.a).values.head(item.outputs[0].size()).cast<Wide::Scalar>();
    return relative(item, distance(item.outputs[0], exact), norm(item.a)) +
           descending(item.outputs[0]);
}

Real polar(const Item& item) {
    const Wide& u = item.outputs[0];
    const Wide& p = item.outputs[1];
    return std::max(
        {relative(item, distance(times(u, p), item.a), 2 * norm(item.a)),
         skewness(u.rows() >= u.cols() ? u : adjoint(u)) / 2,
         relative(item, std::max(distance(p, adjoint(p)), -Spectrum(p).values[0]), norm(p))});
}

Real nearest_rotation(const Item& item) {
    // At the optimum RᵀA is symmetric, and no two of its eigenvalues have a negative sum.
    const Wide& r = item.outputs[0];
    const Wide stretch = times(adjoint(r), item.a);
    const Real deficit = r.rows() > 1 ? -Spectrum(stretch).values.head(2).sum() : 0;
    return std::max(skewness(r) / 2,
                    relative(item, std::max(distance(stretch, adjoint(stretch)) / 2, deficit),
                             norm(item.a))) +
           unless(r.partialPivLu().determinant().real() > 0);
}

/// With rows of one length and columns of one length, which takes the units out (Sinkhorn).
Wide without_units(Wide a) {
    for (int round = 0; round < 60; ++round) {
        for (Eigen::Index row = 0; row < a.rows(); ++row) a.row(row).normalize();
        a.transposeInPlace();
    }
    return a;
}

/// The least and the most that are right: rounding may put a value near the cut-off on either side.
std::pair<Eigen::Index, Eigen::Index> possible_ranks(const Item& item) {
    const Real rounding = std::max(item.a.rows(), item.a.cols()) * item.epsilon;
    if (item.cutoff().is_set) {
        const Singular singular(item.a);
        return {singular.rank(item.cutoff().relative + 8 * rounding),
                singular.rank(std::max<Real>(item.cutoff().relative - 8 * rounding, 0))};
    }
    const Singular singular(without_units(item.a));
    return {singular.rank(8 * rounding), singular.rank(item.epsilon / 8)};
}

Real least_squares(const Item& item) {
    const Singular singular(item.a);
    const Wide b = item.b.size() > 0 ? item.b : identity(item.a.rows());
    const auto [fewest, most] = possible_ranks(item);
    Real least = wrong;
    for (Eigen::Index rank = fewest; rank <= most; ++rank) {
        if (item.outputs.size() > 1 && item.outputs[1](0).real() != static_cast<Real>(rank))
            continue;
        const Wide inverse = singular.pseudo_inverse(rank);
        Real sensitivity = norm(inverse) * norm(inverse) * norm(item.a) * norm(b);
        // A cut between two close values is itself sensitive.
        if (rank > 0 && rank < singular.values.size())
            sensitivity /= 1 - singular.values[rank] / singular.values[rank - 1];
        least = std::min(least,
                         relative(item, distance(item.outputs[0], times(inverse, b)), sensitivity));
    }
    return least;
}

bool least_squares_warrants(const Item& item, Status status) {
    const Real size = norm(Singular(item.a).pseudo_inverse(possible_ranks(item).second));
    return status == Status::overflow &&
           is_near_overflow(item, size * (item.b.size() > 0 ? norm(item.b) : 1));
}

bool never(const Item& /*item*/, Status /*status*/) { return false; }

// An operation of the catalogue that is missing here does not compile. Tests hold the filters to
// one in double instead.
namespace all = detail::catalogue;
// NOLINTBEGIN(readability-named-parameter)
Contract of(all::Invert) { return {2, invert, solve_warrants}; }
Contract of(all::InvertMultiply) { return {2, invert_multiply, solve_warrants}; }
Contract of(all::SolveTriangular) {
    return {2, solve_triangular, triangle_warrants, [](Item& item) {
                const auto triangle = *static_cast<const Triangle*>(item.setting);
                item.a = triangle.is_upper ? Wide(item.a.triangularView<Eigen::Upper>())
                                           : Wide(item.a.triangularView<Eigen::Lower>());
                if (triangle.is_adjoint) item.a.adjointInPlace();
            }};
}
Contract of(all::Multiply) { return {2, multiply, only_overflows}; }
Contract of(all::LogDeterminant) { return {2, log_determinant, solve_warrants}; }
Contract of(all::Cholesky) { return {2, cholesky, cholesky_warrants}; }
Contract of(all::MahalanobisSquared) { return {4, mahalanobis_squared, cholesky_warrants}; }
Contract of(all::Eigh) { return {10, eigh, only_overflows}; }
Contract of(all::Eigvalsh) { return {10, eigvalsh, only_overflows}; }
Contract of(all::SmallestEigenvector) { return {10, smallest_eigenvector, only_overflows}; }
Contract of(all::EighMap<>) { return {10, eigh_map, map_warrants}; }
Contract of(all::EighTransform) { return {10, eigh_transform, only_overflows}; }
Contract of(all::Eig) { return {10, eig, only_overflows}; }
Contract of(all::SvdFull) { return {20, svd, only_overflows}; }
Contract of(all::Svdvals) { return {20, svdvals, only_overflows}; }
Contract of(all::Polar) { return {10, polar, only_overflows}; }
Contract of(all::NearestRotation) { return {10, nearest_rotation, never}; }
Contract of(all::PseudoInvert) { return {10, least_squares, least_squares_warrants}; }
Contract of(all::PseudoInvertWithRank) { return {10, least_squares, least_squares_warrants}; }
Contract of(all::LeastSquares) { return {10, least_squares, least_squares_warrants}; }
Contract of(all::LeastSquaresWithRank) { return {10, least_squares, least_squares_warrants}; }
Contract of(all::KalmanPredict) { return {}; }
Contract of(all::KalmanUpdate) { return {}; }
// NOLINTEND(readability-named-parameter)

template <class... Definitions>
std::vector<Contract> contracts_of(detail::List<Definitions...> /*unused*/) {
    return {of(Definitions{})...};
}

}  // namespace

const Contract& contract_of(int number) {
    static const std::vector<Contract> contracts = contracts_of(all::All{});
    if (contracts.at(number).residual == nullptr) throw Error("there is no check for a filter");
    return contracts[number];
}

}  // namespace sprat::support
