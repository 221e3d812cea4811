#include "tests/math/families.hpp"

#include "tests/support/catch.hpp"

namespace sprat::test {
namespace {

void set_item(const ArrayView& view, std::size_t item, const Dense& value) {
    for (int row = 0; row < value.rows(); ++row) {
        for (int col = 0; col < value.cols(); ++col) set(view, item, row, col, value(row, col));
    }
}

}  // namespace

double Families::uniform(double low, double high) {
    return std::uniform_real_distribution<double>(low, high)(random_);
}

Dense Families::gaussian(int rows, int cols) {
    std::normal_distribution<double> normal;
    return Dense::NullaryExpr(rows, cols, [&] { return normal(random_); });
}

Dense Families::small_integers(int rows, int cols) {
    return (6 * gaussian(rows, cols)).array().round();
}

Dense Families::orthogonal() { return gaussian(size_, size_).householderQr().householderQ(); }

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

Dense Families::symmetric(const Eigen::VectorXd& values) {
    const Dense q = orthogonal();
    return q * values.asDiagonal() * q.transpose();
}

Dense Families::correlation() {
    const Dense entries = Dense::NullaryExpr(size_, size_, [&] {
        return uniform(-0.8, 0.8) / size_ *
               (uniform(0, 1) < 0.5 ? 1 : std::pow(1e-9, uniform(0, 1)));
    });
    Dense result = entries.selfadjointView<Eigen::Lower>();
    result.diagonal().setOnes();
    return result;
}

Eigen::VectorXd Families::units(double decades) {
    return Eigen::VectorXd::NullaryExpr(size_,
                                        [&] { return std::pow(10, uniform(-decades, decades)); });
}

demo::Job Families::job(std::string_view operation, int columns,
                        const std::function<Dense()>& make) {
    constexpr std::size_t count = 1001;
    demo::Job result = demo::generate_job(operation, scalar_, size_, columns, count);
    for (std::size_t item = 0; item < count; ++item) {
        const Dense a = make();
        set_item(result.operand(0), item, a);
        if (demo::input_count(operation) > 1) {
            set_item(result.operand(1), item, a * gaussian(size_, columns));
        }
    }
    return result;
}

void for_each_family(const std::function<void(const Target&, Families&)>& check) {
    for (const Target& target : targets()) {
        for (const ScalarType scalar : {ScalarType::float32, ScalarType::float64}) {
            for (const int size : {2, 3, 4}) {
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
            return get(view, item, static_cast<int>(row), static_cast<int>(col));
        });
}

std::size_t count_status(const demo::Job& job, Status status) {
    return std::count(job.status().begin(), job.status().end(), status);
}

}  // namespace sprat::test
