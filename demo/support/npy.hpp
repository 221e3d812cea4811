// NumPy's .npy files.
#pragma once

#include <filesystem>
#include <sprat/view.hpp>
#include <vector>

namespace sprat::demo {

using Shape = std::vector<std::size_t>;

/// In C order and this machine's byte order.
struct NpyArray {
    ScalarType scalar = ScalarType::float32;
    Shape shape;
    std::vector<std::byte> bytes;

    void widen_to_double();
};

/// Reads format versions 1 to 3 in either order and byte order. Integers become float64, and
/// float16 becomes float32. Throws `Error`, naming the file and the cause.
NpyArray read_npy(const std::filesystem::path& path);

/// `descr` is NumPy's code for the type, such as "<f4". Throws `Error` if the file is incomplete.
void write_npy(const std::filesystem::path& path, const char* descr, const Shape& shape,
               const void* data, std::size_t bytes);

const char* npy_descr(ScalarType scalar);

/// As Python prints a tuple.
std::string to_string(const Shape& shape);

}  // namespace sprat::demo
