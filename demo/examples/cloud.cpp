#include "demo/examples/cloud.hpp"

#include <nanoflann.hpp>
#include <random>

#include "support/npy.hpp"

Points read_points(const std::string& path) {
    const sprat::support::Table table = sprat::support::read_table(path, 3);
    Points points(table.rows());
    for (std::size_t i = 0; i < points.size(); ++i)
        points[i] = Eigen::Vector3d(table.row(i)).cast<float>();
    return points;
}

Points generate_scan(const Eigen::Isometry3d& pose, unsigned seed) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> uniform(-1, 1);
    std::normal_distribution<double> noise(0, 0.005);
    Points points(16000);
    for (std::size_t i = 0; i < points.size(); ++i) {
        Eigen::Vector3d on_cube(uniform(random), uniform(random), uniform(random));
        on_cube[static_cast<int>(i % 3)] = std::copysign(1 + noise(random) / 4, uniform(random));
        const Eigen::Vector3d place =
            i % 7 == 0 ? Eigen::Vector3d(on_cube + Eigen::Vector3d(2, 1, -0.5))
                       : Eigen::Vector3d(on_cube.cwiseProduct(Eigen::Vector3d(6, 4, 1.5)));
        points[i] = (pose.inverse() * place).cast<float>();
    }
    return points;
}

void write_clouds(const std::string& path, const Points& target, const Points& source,
                  const Eigen::Isometry3d& pose) {
    sprat::support::Table table{4, {}};
    for (const int cloud : {0, 1, 2}) {
        for (const Eigen::Vector3f& point : cloud == 0 ? target : source) {
            const Eigen::Vector3d place =
                cloud == 2 ? pose * point.cast<double>() : Eigen::Vector3d(point.cast<double>());
            table.values.insert(table.values.end(),
                                {static_cast<double>(cloud), place.x(), place.y(), place.z()});
        }
    }
    sprat::support::write_table(path, table);
}

struct Neighbours::Tree {
    const Points& points;
    nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Tree>, Tree, 3> index{
        3, *this};

    explicit Tree(const Points& cloud) : points(cloud) {}
    std::size_t kdtree_get_point_count() const { return points.size(); }
    float kdtree_get_pt(std::size_t i, int axis) const { return points[i][axis]; }
    template <class Box>
    bool kdtree_get_bbox(Box& /*unused*/) const {
        return false;
    }
};

Neighbours::Neighbours(const Points& points)
    : points_(points), tree_(std::make_unique<Tree>(points)) {}
Neighbours::~Neighbours() = default;

std::int32_t Neighbours::nearest(const Eigen::Vector3f& place, float gate) const {
    std::uint32_t index = 0;
    float squared_distance = 0;
    const bool is_found = tree_->index.knnSearch(place.data(), 1, &index, &squared_distance) == 1;
    return is_found && squared_distance <= gate * gate ? static_cast<std::int32_t>(index) : -1;
}

std::vector<Eigen::Matrix3f> Neighbours::covariances(int count) const {
    std::vector<Eigen::Matrix3f> result(points_.size());
    std::vector<std::uint32_t> near(count);
    std::vector<float> squared_distances(count);
    for (std::size_t i = 0; i < points_.size(); ++i) {
        near.resize(tree_->index.knnSearch(points_[i].data(), count, near.data(),
                                           squared_distances.data()));
        const auto size = static_cast<float>(near.size());
        // Centred before summing: far from the origin, E[xxᵀ] − E[x]E[x]ᵀ cancels to noise.
        Eigen::Vector3f mean = Eigen::Vector3f::Zero();
        for (const std::uint32_t j : near) mean += (points_[j] - points_[i]) / size;
        result[i].setZero();
        for (const std::uint32_t j : near) {
            const Eigen::Vector3f offset = points_[j] - points_[i] - mean;
            result[i] += offset * offset.transpose() / size;
        }
        near.resize(count);
    }
    return result;
}
