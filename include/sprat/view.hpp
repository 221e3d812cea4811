// Batches in the user's memory. A view owns nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <sprat/math/matrix.hpp>
#include <string>
#include <type_traits>

namespace sprat {

enum class ScalarType : std::uint8_t { float32, float64 };
enum class Memory : std::uint8_t { host, device };

/// The type and shape of one item, known at run time.
struct ItemType {
    ScalarType scalar = ScalarType::float32;
    int rows = 0;
    int cols = 0;

    constexpr std::size_t scalar_bytes() const { return scalar == ScalarType::float32 ? 4 : 8; }
    constexpr std::size_t bytes() const { return scalar_bytes() * rows * cols; }
    constexpr bool operator==(const ItemType& other) const {
        return scalar == other.scalar && rows == other.rows && cols == other.cols;
    }
    constexpr bool operator!=(const ItemType& other) const { return !(*this == other); }
};

/// Such as "3x3 float32".
std::string to_string(const ItemType& type);
/// The enumerator's name.
const char* to_string(Status status);

template <class Item>
constexpr ItemType item_type_of() {
    using Scalar = typename Item::Element;
    static_assert(std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>,
                  "Sprat computes in float or double");
    return {std::is_same_v<Scalar, float> ? ScalarType::float32 : ScalarType::float64, Item::rows,
            Item::cols};
}

/// Distances in scalars: entry (r, c) of item i is at i·item + r·row + c·col.
struct Strides {
    std::ptrdiff_t item;
    std::ptrdiff_t row;
    std::ptrdiff_t col;

    /// Row-major items, one after another.
    static constexpr Strides dense(int rows, int cols) {
        return {std::ptrdiff_t{rows} * cols, cols, 1};
    }
};

/// A batch whose item type is known at run time.
struct ArrayView {
    void* data = nullptr;
    std::size_t count = 0;
    ItemType type;
    Strides strides{};
    Memory memory = Memory::host;

    static ArrayView dense(const void* data, std::size_t count, ItemType type, Memory memory) {
        return {const_cast<void*>(data), count, type, Strides::dense(type.rows, type.cols), memory};
    }

    bool is_dense() const {
        return strides.item == std::ptrdiff_t{type.rows} * type.cols &&
               (type.rows == 1 || strides.row == type.cols) && (type.cols == 1 || strides.col == 1);
    }
};

/// `size()` items that follow each other in memory.
template <class Item>
class Span {
public:
    Span() = default;
    Span(Item* data, std::size_t size, Memory memory) : data_(data), size_(size), memory_(memory) {}

    /// The items of a `std::vector`, a `std::array` or an array.
    template <class Container, class = std::enable_if_t<std::is_convertible_v<
                                   decltype(std::data(std::declval<Container&>())), Item*>>>
    Span(Container& items) : data_(std::data(items)), size_(std::size(items)) {}
    template <class Other, class = std::enable_if_t<std::is_convertible_v<Other*, Item*>>>
    Span(const Span<Other>& other) : Span(other.data(), other.size(), other.memory()) {}
    template <class Other, class = std::enable_if_t<std::is_convertible_v<Other*, Item*>>>
    Span(Span<Other>& other) : Span(other.data(), other.size(), other.memory()) {}

    Item* data() const { return data_; }
    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    Memory memory() const { return memory_; }

    // For host memory only.
    Item& operator[](std::size_t index) const { return data_[index]; }
    Item* begin() const { return data_; }
    Item* end() const { return data_ + size_; }

private:
    Item* data_ = nullptr;
    std::size_t size_ = 0;
    Memory memory_ = Memory::host;
};

/// A batch of `Item`, a `Matrix` or `const Matrix`, in any layout.
template <class Item>
class View {
public:
    explicit View(const ArrayView& array) : array_(array) {}
    View(Span<Item> items)
        : array_(
              ArrayView::dense(items.data(), items.size(), item_type_of<Item>(), items.memory())) {}
    template <class Other, class = std::enable_if_t<std::is_same_v<const Other, Item>>>
    View(const View<Other>& other) : array_(other.array()) {}

    const ArrayView& array() const { return array_; }
    std::size_t size() const { return array_.count; }

private:
    ArrayView array_;
};

/// The matrices of a `std::vector`, a `std::array`, an array or a `Span`.
template <class Container>
auto view(Container&& items) {
    using Item = std::remove_pointer_t<decltype(std::data(items))>;
    return View<Item>(Span<Item>(items));
}

/// `count` matrices in host or in GPU memory.
template <class Item>
View<Item> view(Item* items, std::size_t count, Memory memory) {
    return Span<Item>(items, count, memory);
}

/// `count` matrices of Rows×Cols scalars in host or in GPU memory.
template <int Rows, int Cols, class Scalar>
auto view(Scalar* scalars, std::size_t count, Memory memory,
          Strides strides = Strides::dense(Rows, Cols)) {
    using Plain = Matrix<std::remove_const_t<Scalar>, Rows, Cols>;
    ArrayView array = ArrayView::dense(scalars, count, item_type_of<Plain>(), memory);
    array.strides = strides;
    return View<std::conditional_t<std::is_const_v<Scalar>, const Plain, Plain>>(array);
}

}  // namespace sprat
