// The GICP example's point clouds and neighbour search.
#pragma once

#include <Eigen/Geometry>
#include <memory>
#include <string>
#include <vector>

using Points = std::vector<Eigen::Vector3f>;

/// Rows of x, y and z.
Points read_points(const std::string& path);
/// A scan of a room with a box in it, from a sensor at `pose`.
Points generate_scan(const Eigen::Isometry3d& pose, unsigned seed);
/// Writes rows of cloud number (0 target, 1 source, 2 aligned source), x, y and z.
void write_clouds(const std::string& path, const Points& target, const Points& source,
                  const Eigen::Isometry3d& pose);

/// A k-d tree, by nanoflann. The points must outlive it.
class Neighbours {
public:
    explicit Neighbours(const Points& points);
    ~Neighbours();

    /// The nearest point's index, or −1 if it is further than `gate`.
    std::int32_t nearest(const Eigen::Vector3f& place, float gate) const;
    /// For each point, the covariance of its `count` nearest.
    std::vector<Eigen::Matrix3f> covariances(int count) const;

private:
    struct Tree;
    const Points& points_;
    std::unique_ptr<Tree> tree_;
};
