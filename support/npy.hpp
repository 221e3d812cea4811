// NumPy's .npy files.
#pragma once

#include <filesystem>
#include <sprat/view.hpp>
#include <vector>

namespace sprat::support {

using Shape = std::vector<std::size_t>;

/// In C order and this machine's byte order.
struct NpyArray {
    ScalarType scalar = ScalarType::float32;
    Shape shape;
    std::vector<std::byte> bytes;

    /// To a type that holds all its values.
    void promote(ScalarType wider);
};

/// Reads format versions 1 to 3 in either order and byte order. Integers become float64, and
/// float16 becomes float32. Throws `Error`, naming the file and the cause.
NpyArray read_npy(const std::filesystem::path& path);

/// Writes an array that `is_result_file` will recognise.
/// `descr` is NumPy's code for the type, such as "<f4". Throws `Error` if the file is incomplete.
void write_result_file(const std::filesystem::path& path, const char* descr, const Shape& shape,
                       const void* data, std::size_t bytes);

/// Whether this is a file that `write_result_file` wrote, and not a link to one.
bool is_result_file(const std::filesystem::path& path);

/// Rows of finite real numbers.
struct Table {
    std::size_t columns;
    std::vector<double> values;

    std::size_t rows() const { return values.size() / columns; }
    const double* row(std::size_t index) const { return &values[index * columns]; }
};

/// Throws `Error` unless the file has rows whose first `columns` numbers are all finite.
Table read_table(const std::filesystem::path& path, std::size_t columns);
void write_table(const std::filesystem::path& path, const Table& table);

const char* npy_descr(ScalarType scalar);

/// As Python prints a tuple.
std::string to_string(const Shape& shape);

}  // namespace sprat::support
