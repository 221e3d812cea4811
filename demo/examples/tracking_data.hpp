// The tracking example's input, and the check of its output.
#pragma once

#include <array>
#include <string>
#include <vector>

struct Detection {
    double seconds;
    std::size_t track;
    double x;
    double y;
};

/// The filter after one detection.
struct Fix {
    std::array<float, 4> estimate;
    std::array<float, 16> covariance;
};

/// Targets that wander, each seen in nine frames of ten.
std::vector<Detection> generate_detections(std::size_t targets, int frames, double rate);
/// Rows of seconds, track number, x and y; further columns are ignored. The result is in time
/// order.
std::vector<Detection> read_detections(const std::string& path);

struct FilterModel {
    double acceleration_density;
    double position_variance;
    double first_speed_variance;
};

/// Runs the same filter in double with Eigen, prints how the fixes compare, and says if they agree.
bool agrees_with_eigen(const std::vector<Detection>& detections, const std::vector<Fix>& fixes,
                       const FilterModel& model);

/// Writes rows of track number, detected x and y, and estimated x and y.
void write_fixes(const std::string& path, const std::vector<Detection>& detections,
                 const std::vector<Fix>& fixes);
