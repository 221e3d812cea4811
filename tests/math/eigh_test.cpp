#include <Eigen/Cholesky>

#include "tests/math/families.hpp"
#include "tests/support/catch.hpp"

namespace sprat::test {
namespace {

support::Job decomposed(const Target& target, Families& f, const std::function<Dense()>& make) {
    for (const char* part : {"eigvalsh", "smallest_eigenvector"})
        CHECK(all_have(f.solved(target, part, 0, make), Status::ok));
    support::Job job = f.solved(target, "eigh", 0, make);
    CHECK(all_have(job, Status::ok));
    return job;
}

/// Cholesky's verdict on A − σI is accurate in any units, which brackets the smallest eigenvalue.
bool has_smallest_values_to_one_percent(const support::Job& job) {
    for (std::size_t item = 0; item < job.count(); ++item) {
        const Dense a = item_of(job.operand(0), item);
        const double smallest = support::get_entry(job.operand(1), item, 0, 0).real();
        const auto is_definite = [&](double shift) {
            return Dense(a / smallest - shift * Dense::Identity(a.rows(), a.rows())).llt().info() ==
                   Eigen::Success;
        };
        if (!is_definite(0.99) || is_definite(1.01)) return false;
    }
    return true;
}

bool whitens_in_own_units(const Target& target, Families& f) {
    support::Job job = f.job("eigh_map", 0, [&] {
        const Dense deviations = diagonal(f.units(1.5));
        return times(times(deviations, f.correlation()), deviations);
    });
    set_map(job.operation(), Map::inverse_sqrt());
    target.run(job);
    for (std::size_t item = 0; item < job.count(); ++item) {
        const Dense x = item_of(job.operand(1), item);
        if (!times(times(x, item_of(job.operand(0), item)), x).isIdentity(1e4 * f.epsilon()))
            return false;
    }
    return true;
}

Status mapped_status(const Target& target, Families& f, const Map& map,
                     const std::function<Dense()>& make) {
    CAPTURE(map.kind);
    support::Job job = f.job("eigh_map", 0, make);
    set_map(job.operation(), map);
    target.run(job);
    check_contract(job);
    CHECK(all_have(job, job.status()[0]));
    return job.status()[0];
}

}  // namespace

TEST_CASE("eigh is stable for clustered, graded and indefinite spectra at any scale", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        const support::Job job =
            decomposed(target, f, [&] { return f.hermitian(f.hard_spectrum()); });
        CHECK(all_have(f.solved(target, "eigh_transform", f.size(),
                                [&] { return f.hermitian(f.hard_spectrum()); }),
                       Status::ok));
        if (f.size() <= 3) CHECK(has_smallest_values_to_one_percent(job));
        decomposed(target, f, [&] {
            return f.hermitian(
                f.hard_spectrum().cwiseProduct(f.gaussian(f.size(), 1).real().cwiseSign()));
        });
    });
}

TEST_CASE("eigh is stable for low rank, zero diagonals and entries of every size", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        decomposed(target, f, [&] { return f.singular_covariance(); });
        decomposed(target, f, [&]() -> Dense {
            return (0.7 * f.gaussian(f.size(), f.size()))
                .real()
                .array()
                .round()
                .cast<Dense::Scalar>();
        });
        decomposed(target, f, [&]() -> Dense {
            return f.gaussian(f.size(), f.size()).unaryExpr([&](Dense::Scalar x) {
                return x * std::pow(f.extreme(), f.uniform(-1, 1));
            });
        });
    });
}

TEST_CASE("eigh reads only the lower triangle and follows the sign rule", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        const support::Job job = decomposed(target, f, [&] {
            Dense a = f.gaussian(f.size(), f.size());
            a.triangularView<Eigen::StrictlyUpper>().setConstant(NAN);
            return a;
        });
        double worst = 0;
        for (std::size_t item = 0; item < job.count(); ++item) {
            const Dense v = item_of(job.operand(2), item);
            worst = std::max(
                worst,
                (v.cwiseAbs().colwise().maxCoeff() - v.real().colwise().maxCoeff()).maxCoeff());
        }
        CHECK(worst <= (is_complex(f.scalar()) ? 4 * f.epsilon() : 0));
    });
}

TEST_CASE("an eigenvalue too large to represent is an overflow", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        const double largest = is_single(f.scalar()) ? 3e38 : 1.7e308;
        const support::Job job = f.solved(target, "eigh", 0, [&]() -> Dense {
            return Dense::Constant(f.size(), f.size(), largest);
        });
        CHECK(all_have(job, f.size() == 1 ? Status::ok : Status::overflow));
    });
}

TEST_CASE("every map is accurate inside its domain, and says why outside it", "[backend]") {
    for_each_family([](const Target& target, Families& f) {
        const auto status = [&](const Map& map, const std::function<Dense()>& make) {
            return mapped_status(target, f, map, make);
        };
        const auto definite = [&] { return f.hermitian(f.hard_spectrum()); };
        const auto mixed_units = [&] { return f.covariance_in_mixed_units(); };
        const auto singular = [&] { return f.singular_covariance(); };
        const auto indefinite = [&] {
            return f.hermitian(Eigen::VectorXd::LinSpaced(f.size(), 3, -2));
        };
        for (const Map& map : {Map::sqrt(), Map::inverse_sqrt(), Map::log()}) {
            CHECK(status(map, definite) == Status::ok);
            CHECK(status(map, mixed_units) == Status::ok);
            CHECK(status(map, singular) ==
                  (map.kind == Map::Kind::sqrt ? Status::ok : Status::singular));
            CHECK(status(map, indefinite) == Status::not_positive_definite);
        }
        CHECK(whitens_in_own_units(target, f));
        Map replace = Map::replace(0.001, 1, 1, 1, 2, 2, 2, 2);
        replace.spectrum_size = f.size();
        for (const Map& map : {Map::exp(), Map::floor(0.5), Map::floor_invert(0, 0.01), replace}) {
            CHECK(status(map, indefinite) == Status::ok);
        }
        CHECK(status(Map::floor_invert(0.25), singular) == Status::ok);
        CHECK(status(Map::floor_invert(0), singular) == Status::singular);
        CHECK(status(Map::exp(), [&] {
                  return f.hermitian(Eigen::VectorXd::Constant(f.size(), 800));
              }) == Status::overflow);
    });
}

}  // namespace sprat::test
