#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace sprat {

enum class Memory : std::uint8_t { host, device };

/// `size()` items that follow each other in memory.
template <class Item>
class Span {
public:
    Span() = default;
    constexpr Span(Item* data, std::size_t size, Memory memory)
        : data_(data), size_(size), memory_(memory) {}

    /// The items of a `std::vector`, a `std::array`, an array or another `Span`.
    template <class Container,
              class = std::enable_if_t<std::is_convertible_v<
                  std::remove_pointer_t<decltype(std::data(std::declval<Container&>()))> (*)[],
                  Item (*)[]>>>
    Span(Container&& items) : Span(std::data(items), std::size(items), memory_of(items)) {}

    Item* data() const { return data_; }
    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    Memory memory() const { return memory_; }

    // For host memory only.
    Item& operator[](std::size_t index) const { return data_[index]; }
    Item* begin() const { return data_; }
    Item* end() const { return data_ + size_; }

private:
    template <class Other>
    static Memory memory_of(const Span<Other>& items) {
        return items.memory();
    }
    template <class Container>
    static Memory memory_of(const Container& /*unused*/) {
        return Memory::host;
    }

    Item* data_ = nullptr;
    std::size_t size_ = 0;
    Memory memory_ = Memory::host;
};

}  // namespace sprat
