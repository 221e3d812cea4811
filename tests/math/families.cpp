#include "tests/math/families.hpp"

#include <Eigen/QR>
#include <cstdio>
#include <map>

#include "support/check.hpp"
#include "tests/support/catch.hpp"

namespace sprat::test {

Dense times(const Dense& a, const Dense& b) { return a.lazyProduct(b); }
Dense diagonal(const Eigen::VectorXd& values) { return values.cast<Dense::Scalar>().asDiagonal(); }

Families::Families(ScalarType scalar, int size) : scalar_(scalar), size_(size) {
    count_ = size <= 4 ? 401 : size <= 8 ? 67 : 2 + 1500 / size / size;
    if (is_complex(scalar)) count_ /= 2;
    if (is_quick()) count_ = count_ / 24 + 1;
}

double Families::uniform(double low, double high) {
    return std::uniform_real_distribution<double>(low, high)(random_);
}

Dense Families::gaussian(int rows, int cols) {
    std::normal_distribution<double> normal;
    return Dense::NullaryExpr(rows, cols, [&] {
        return Dense::Scalar{normal(random_), is_complex(scalar_) ? normal(random_) : 0};
    });
}

Dense Families::small_integers(int rows, int cols) {
    return gaussian(rows, cols).unaryExpr([](Dense::Scalar x) {
        return Dense::Scalar{std::round(6 * x.real()), std::round(6 * x.imag())};
    });
}

Dense Families::unitary(int size) { return gaussian(size, size).householderQr().householderQ(); }

Eigen::VectorXd Families::hard_spectrum() {
    const double smallest =
        std::pow(2e3 * size_ * epsilon(), uniform(0, 1) < 0.5 ? 1 : uniform(0, 1));
    const double cluster_width = std::pow(epsilon(), uniform(0, 1.2));
    const double scale = uniform(0, 1) < 0.5 ? 1 : std::pow(extreme(), uniform(-1, 1));
    return Eigen::VectorXd::NullaryExpr(size_, [&] {
        const double place = std::clamp(uniform(-1, 2), 0.0, 1.0);
        return scale * std::pow(smallest, place) * (1 + cluster_width * uniform(0, 1));
    });
}

Dense Families::hermitian(const Eigen::VectorXd& values) {
    const Dense q = unitary();
    return times(times(q, diagonal(values)), q.adjoint());
}

Dense Families::correlation() {
    Dense result = Dense::Identity(size_, size_);
    for (int row = 0; row < size_; ++row) {
        for (int col = 0; col < row; ++col) {
            const Dense::Scalar direction = gaussian(1, 1)(0);
            const double size =
                uniform(0, 0.8) / size_ * (uniform(0, 1) < 0.5 ? 1 : std::pow(1e-9, uniform(0, 1)));
            result(row, col) = direction / std::abs(direction) * size;
            result(col, row) = std::conj(result(row, col));
        }
    }
    return result;
}

Eigen::VectorXd Families::units(double decades) {
    return Eigen::VectorXd::NullaryExpr(size_,
                                        [&] { return std::pow(10, uniform(-decades, decades)); });
}

Dense Families::covariance_in_mixed_units() {
    const Dense deviations = diagonal(units(uniform(0, 7)));
    return times(times(deviations, correlation()), deviations);
}

Dense Families::singular_covariance() {
    if (size_ == 1) return Dense::Zero(1, 1);
    const Dense factor = small_integers(size_, static_cast<int>(uniform(1, size_)));
    return times(factor, factor.adjoint());
}

support::Job Families::job(std::string_view operation, int columns,
                           const std::function<Dense()>& make) {
    const Dense first = make();
    support::Job result = support::generate_job(
        operation, scalar_,
        {static_cast<int>(first.cols()), static_cast<int>(first.rows()), columns}, count_);
    for (std::size_t item = 0; item < count_; ++item) {
        const Dense a = make();
        set_item(result.operand(0), item, a);
        if (support::entry_named(operation).inputs.size() > 1) {
            set_item(result.operand(1), item,
                     times(a, gaussian(static_cast<int>(a.cols()), columns)));
        }
    }
    return result;
}

support::Job Families::solved(const Target& target, std::string_view operation, int columns,
                              const std::function<Dense()>& make) {
    INFO(operation << ", " << columns << " columns");
    support::Job result = job(operation, columns, make);
    target.run(result);
    check_contract(result);
    return result;
}

void check_contract(const support::Job& job) {
    struct Record : std::map<std::string, double> {
        ~Record() {
            for (const auto& [operation, error] : *this)
                std::printf("worst error of %s: %.2f\n", operation.c_str(), error);
        }
    };
    static Record record;
    const double error = support::worst_error(job);
    record[job.operation().name] = std::max(record[job.operation().name], error);
    CHECK(error <= support::error_bound(job.operation().name));
}

void for_each_family(const std::function<void(const Target&, Families&)>& check) {
    for (const Target& target : targets()) {
        for (const ScalarType scalar : scalar_types()) {
            for (const int size : {1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 19, 28, 34, max_size}) {
                // Checking the largest takes long.
                if (size > 9 && is_quick()) continue;
                if ((size == 28 || size == max_size) && target.name() != targets().back().name())
                    continue;
                INFO(target.name() << " " << to_string(ItemType{scalar, size, size}));
                Families families(scalar, size);
                check(target, families);
            }
        }
    }
}

Dense item_of(const ArrayView& view, std::size_t item) {
    return Dense::NullaryExpr(
        view.type.rows, view.type.cols, [&](Eigen::Index row, Eigen::Index col) {
            return support::get_entry(view, item, static_cast<int>(row), static_cast<int>(col));
        });
}

void set_item(const ArrayView& view, std::size_t item, const Dense& value) {
    for (int row = 0; row < value.rows(); ++row) {
        for (int col = 0; col < value.cols(); ++col)
            support::set_entry(view, item, row, col, value(row, col));
    }
}

std::size_t count_status(const support::Job& job, Status status) {
    return std::count(job.status().begin(), job.status().end(), status);
}

bool all_have(const support::Job& job, Status status) {
    return count_status(job, status) == job.count();
}

}  // namespace sprat::test
