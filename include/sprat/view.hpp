// Batches in the user's memory. A view owns nothing, and needs only the alignment of its scalars.
#pragma once

#include <sprat/item.hpp>
#include <sprat/layout.hpp>
#include <sprat/span.hpp>
#include <utility>

namespace sprat {

/// A batch whose item type is known at run time.
struct ArrayView {
    void* data = nullptr;
    /// The items in memory.
    std::size_t extent = 0;
    ItemType type;
    Memory memory = Memory::host;
    Packing packing = Packing::none;
    // In real scalars, since a complex member of a struct need not be a whole entry from the next.
    std::ptrdiff_t item_step = 0;
    std::ptrdiff_t row_step = 0;
    std::ptrdiff_t col_step = 0;
    /// If gathered, item i of the batch is item indices[i] in memory.
    bool is_gathered = false;
    Span<const std::int32_t> indices;

    static ArrayView strided(const void* data, std::size_t count, ItemType type, Memory memory,
                             Strides strides) {
        const int parts = type.parts();
        return {const_cast<void*>(data),
                count,
                type,
                memory,
                Packing::none,
                strides.item * parts,
                strides.row * parts,
                strides.col * parts,
                false,
                {}};
    }
    static ArrayView dense(const void* data, std::size_t count, ItemType type, Memory memory) {
        return strided(data, count, type, memory, Strides::dense(type.rows, type.cols));
    }

    /// The items in the batch.
    std::size_t count() const { return is_gathered ? indices.size() : extent; }

    detail::EntryLayout entries() const {
        return {row_step, col_step, static_cast<std::int16_t>(type.rows),
                static_cast<std::int16_t>(type.cols), packing};
    }

    bool is_dense() const {
        const std::ptrdiff_t parts = type.parts();
        return !is_gathered && packing == Packing::none &&
               item_step == parts * type.rows * type.cols &&
               (type.rows == 1 || row_step == parts * type.cols) &&
               (type.cols == 1 || col_step == parts);
    }
};

/// The run-time forms of `View::block` and `gather`.
ArrayView block_of(ArrayView view, int row, int col, int height, int width);
ArrayView gather(ArrayView source, Span<const std::int32_t> indices);

/// A batch of `Item`, a `Matrix` or `const Matrix`, in any layout.
template <class Item>
class View {
    template <int Rows, int Cols>
    using Reshaped = View<
        std::conditional_t<std::is_const_v<Item>, const Matrix<typename Item::Element, Rows, Cols>,
                           Matrix<typename Item::Element, Rows, Cols>>>;

public:
    explicit View(const ArrayView& array) : array_(array) {}
    template <class Other, class = std::enable_if_t<std::is_same_v<const Other, Item>>>
    View(const View<Other>& other) : array_(other.array()) {}

    const ArrayView& array() const { return array_; }
    std::size_t size() const { return array_.count(); }

    /// The Height×Width part at (Row, Col) of each item. Throws `Error` for a packed view.
    template <int Row, int Col, int Height, int Width>
    Reshaped<Height, Width> block() const {
        static_assert(
            Row >= 0 && Col >= 0 && Row + Height <= Item::rows && Col + Width <= Item::cols,
            "block<Row, Col, Height, Width> reaches outside the matrix");
        return Reshaped<Height, Width>(block_of(array_, Row, Col, Height, Width));
    }

private:
    ArrayView array_;
};

namespace detail {

template <class Like, class Item>
using ConstLike = std::conditional_t<std::is_const_v<Like>, const Item, Item>;

/// Items of a user's type, `step_bytes` apart.
template <class Stored>
auto view_of(Stored* first, std::size_t count, Memory memory, std::size_t step_bytes) {
    using Traits = ItemTraits<std::remove_const_t<Stored>>;
    using Item = typename Traits::Item;
    constexpr ItemType type = item_type_of<Item>();
    static_assert(sizeof(Stored) >= type.bytes());
    ArrayView array =
        ArrayView::strided(first, count, type, memory,
                           Traits::is_column_major ? Strides::column_major(type.rows, type.cols)
                                                   : Strides::dense(type.rows, type.cols));
    array.item_step = static_cast<std::ptrdiff_t>(step_bytes / type.part_bytes());
    return View<ConstLike<Stored, Item>>(array);
}

/// False for an argument of this type whose items end with the statement. A span only refers to its
/// items, and shows that by being trivial to copy and giving the same access when it is const.
template <class Container, class Plain = std::remove_cv_t<std::remove_reference_t<Container>>>
inline constexpr bool outlives_statement =
    std::is_lvalue_reference_v<Container> ||
    (std::is_trivially_copyable_v<Plain> &&
     std::is_same_v<decltype(std::data(std::declval<Plain&>())),
                    decltype(std::data(std::declval<const Plain&>()))>);

template <class Container>
auto lasting_span_of(Container&& items) {
    static_assert(outlives_statement<Container>,
                  "a view would outlive this temporary container: give the container a name");
    return Span<std::remove_pointer_t<decltype(std::data(items))>>(items);
}

}  // namespace detail

/// `count` matrices or numbers, in host or in GPU memory.
template <class Stored>
auto view(Stored* items, std::size_t count, Memory memory) {
    return detail::view_of(items, count, memory, sizeof(Stored));
}

/// The matrices or numbers of a `std::vector`, a `std::array`, an array or a `Span`.
template <class Container>
auto view(Container&& items) {
    const auto span = detail::lasting_span_of(std::forward<Container>(items));
    return view(span.data(), span.size(), span.memory());
}

/// One member of each struct in a container or a `Span`.
template <class Container, class Member, class Struct>
auto view(Container&& structs, Member Struct::* member) {
    const auto span = detail::lasting_span_of(std::forward<Container>(structs));
    static_assert(alignof(Struct) >= alignof(math::ScalarOf<ElementFor<Member>>),
                  "a packed struct would misalign its numbers");
    return detail::view_of(span.empty() ? nullptr : &(span.data()->*member), span.size(),
                           span.memory(), sizeof *span.data());
}

/// `count` matrices of Rows×Cols numbers.
template <int Rows, int Cols, class Number>
auto view(Number* numbers, std::size_t count, Memory memory,
          Strides strides = Strides::dense(Rows, Cols)) {
    using Item = Matrix<ElementFor<Number>, Rows, Cols>;
    return View<detail::ConstLike<Number, Item>>(
        ArrayView::strided(numbers, count, item_type_of<Item>(), memory, strides));
}

/// `count` Hermitian N×N matrices that store one triangle, `item_stride` numbers apart. As an
/// output, it takes that triangle of the result.
template <int N, class Number>
auto packed_view(Number* numbers, std::size_t count, Memory memory, Packing packing,
                 std::ptrdiff_t item_stride = N * (N + 1) / 2) {
    auto full = view<N, N>(numbers, count, memory, {item_stride, N, 1});
    ArrayView array = full.array();
    array.packing = packing;
    return decltype(full)(array);
}

/// The same value for each of `count` items.
template <class Stored>
auto one_for_all(Stored&& value, std::size_t count, Memory memory = Memory::host) {
    static_assert(std::is_lvalue_reference_v<Stored>,
                  "a view would outlive this temporary value: give the value a name");
    return detail::view_of(&std::as_const(value), count, memory, 0);
}

/// Item i is source[indices[i]]. An index of −1 gives that item the status `skipped`, and any other
/// outside the source gives `bad_index`. Throws `Error` if the source is itself gathered.
template <class Item>
View<const Item> gather(const View<Item>& source, Span<const std::int32_t> indices) {
    return View<const Item>(gather(source.array(), indices));
}

/// The same for any container of indices.
template <class Item, class Indices>
View<const Item> gather(const View<Item>& source, Indices&& indices) {
    return View<const Item>(
        gather(source.array(), detail::lasting_span_of(std::forward<Indices>(indices))));
}

}  // namespace sprat
