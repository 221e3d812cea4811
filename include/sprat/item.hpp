// What one item of a batch is.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <sprat/math/matrix.hpp>
#include <string>
#include <type_traits>

namespace sprat {

enum class ScalarType : std::uint8_t { float32, float64, complex64, complex128 };

constexpr bool is_complex(ScalarType type) {
    return type == ScalarType::complex64 || type == ScalarType::complex128;
}
constexpr bool is_single(ScalarType type) {
    return type == ScalarType::float32 || type == ScalarType::complex64;
}
constexpr ScalarType scalar_type(bool single, bool complex) {
    if (complex) return single ? ScalarType::complex64 : ScalarType::complex128;
    return single ? ScalarType::float32 : ScalarType::float64;
}

/// The type and shape of one item, known at run time.
struct ItemType {
    ScalarType scalar = ScalarType::float32;
    int rows = 0;
    int cols = 0;

    /// The real numbers in one entry, and the size of each.
    constexpr int parts() const { return is_complex(scalar) ? 2 : 1; }
    constexpr std::size_t part_bytes() const { return is_single(scalar) ? 4 : 8; }
    constexpr std::size_t entry_bytes() const { return part_bytes() * parts(); }
    constexpr std::size_t bytes() const { return entry_bytes() * rows * cols; }
    constexpr bool operator==(const ItemType& other) const {
        return scalar == other.scalar && rows == other.rows && cols == other.cols;
    }
    constexpr bool operator!=(const ItemType& other) const { return !(*this == other); }
};

/// Such as "3x3 float32".
std::string to_string(const ItemType& type);
/// The enumerator's name; null for a value that has none.
const char* to_string(ScalarType type);
const char* to_string(Status status);

template <class Item>
constexpr ItemType item_type_of() {
    using Element = typename Item::Element;
    using Scalar = math::ScalarOf<Element>;
    static_assert(std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>,
                  "Sprat computes in float or double, real or complex");
    return {scalar_type(std::is_same_v<Scalar, float>, math::is_complex<Element>), Item::rows,
            Item::cols};
}

/// How a view reads a user's type: as which `Matrix`, and in which order. Specialise it for a type
/// that is nothing but an array of numbers.
template <class T, class = void>
struct ItemTraits;

template <class Element, int Rows, int Cols>
struct ItemTraits<Matrix<Element, Rows, Cols>> {
    using Item = Matrix<Element, Rows, Cols>;
    static constexpr bool is_column_major = false;
};
template <class Real>
struct ItemTraits<Real, std::enable_if_t<std::is_floating_point_v<Real>>>
    : ItemTraits<Matrix<Real, 1>> {};
template <class Real>
struct ItemTraits<Complex<Real>> : ItemTraits<Matrix<Complex<Real>, 1>> {};
template <class Real>
struct ItemTraits<std::complex<Real>> : ItemTraits<Complex<Real>> {};

/// The entry type for a user's number type.
template <class Number>
using ElementFor = typename ItemTraits<std::remove_const_t<Number>>::Item::Element;

template <class Number, std::size_t Size>
struct ItemTraits<Number[Size], std::enable_if_t<!std::is_array_v<Number>>>
    : ItemTraits<Vector<ElementFor<Number>, Size>> {};
template <class Number, std::size_t Rows, std::size_t Cols>
struct ItemTraits<Number[Rows][Cols]> : ItemTraits<Matrix<ElementFor<Number>, Rows, Cols>> {};

}  // namespace sprat
