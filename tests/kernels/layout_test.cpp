// Every layout gives the bits of the dense one, and touches nothing between its entries.
#include <cstring>

#include "tests/support/catch.hpp"
#include "tests/support/target.hpp"

namespace sprat::test {
namespace {

enum class Layout { dense, shifted, column_major, padded, planar, reversed, in_place };

constexpr std::byte guard{0x5a};

Strides strides_of(Layout layout, const ItemType& type, std::ptrdiff_t count) {
    const std::ptrdiff_t size = std::ptrdiff_t{type.rows} * type.cols;
    switch (layout) {
        case Layout::column_major: return {size, 1, type.rows};
        case Layout::padded: return {(type.cols + 1) * type.rows + 3, type.cols + 1, 1};
        case Layout::planar: return {1, count * type.cols, count};
        case Layout::reversed: return {-size, type.cols, 1};
        default: return Strides::dense(type.rows, type.cols);
    }
}

void copy_entries(const ArrayView& from, const ArrayView& to) {
    for (std::size_t item = 0; item < from.count; ++item) {
        for (int row = 0; row < from.type.rows; ++row) {
            for (int col = 0; col < from.type.cols; ++col) {
                set(to, item, row, col, get(from, item, row, col));
            }
        }
    }
}

/// A job's operands in one layout, among guard bytes.
struct Arena {
    std::vector<std::byte> bytes;
    std::vector<ArrayView> views;
    Span<Status> status;

    Arena(const demo::Job& job, Layout layout) : views(job.operands()) {
        const auto count = static_cast<std::ptrdiff_t>(job.count());
        const auto room = [&](const ArrayView& view) {
            return (view.type.bytes() * 4 * count / 256 + 2) * 256;
        };
        std::size_t total = job.count() + 512;
        for (const ArrayView& view : views) total += room(view);
        bytes.assign(total, guard);

        std::byte* next = bytes.data() + 256;
        for (ArrayView& view : views) {
            view.data = next + (layout == Layout::shifted ? view.type.scalar_bytes() : 0) +
                        (layout == Layout::reversed ? (count - 1) * view.type.bytes() : 0);
            view.strides = strides_of(layout, view.type, count);
            next += room(view);
        }
        status = {reinterpret_cast<Status*>(next + 1), job.count(), Memory::host};
        const int inputs = demo::input_count(job.operation().name);
        if (layout == Layout::in_place) views.back() = views[inputs - 1];
        for (int i = 0; i < inputs; ++i) copy_entries(job.operand(i), views[i]);
    }
};

}  // namespace

TEST_CASE("every layout gives the dense result and leaves guard bytes alone", "[backend]") {
    const Layout layout =
        GENERATE(Layout::dense, Layout::shifted, Layout::column_major, Layout::padded,
                 Layout::planar, Layout::reversed, Layout::in_place);
    CAPTURE(layout);
    for_each_kernel(165, [&](demo::Job& job) {
        add_hard_items(job);
        for (const Target& target : targets()) {
            INFO(target.name());
            target.run(job);
            Arena expected(job, layout);
            for (std::size_t i = demo::input_count(job.operation().name); i < expected.views.size();
                 ++i) {
                copy_entries(job.operand(i), expected.views[i]);
            }
            std::copy(job.status().begin(), job.status().end(), expected.status.begin());

            Arena actual(job, layout);
            target.run(job.operation(), actual.views, actual.status, actual.bytes);
            CHECK((actual.bytes == expected.bytes));
        }
    });
}

}  // namespace sprat::test
