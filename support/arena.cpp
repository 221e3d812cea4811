#include "support/arena.hpp"

#include <cmath>
#include <utility>

namespace sprat::support {
namespace {

constexpr std::byte guard{0x5a};

Status gather_status(std::size_t item) {
    return item % 17 == 5 ? Status::skipped : item % 29 == 7 ? Status::bad_index : Status::ok;
}

void copy_item(const ArrayView& from, const ArrayView& to, std::size_t item) {
    for (int row = 0; row < from.type.rows; ++row) {
        for (int col = 0; col < from.type.cols; ++col)
            set_entry(to, item, row, col, get_entry(from, item, row, col));
    }
}

void copy_items(const ArrayView& from, const ArrayView& to) {
    for (std::size_t item = 0; item < from.count(); ++item) {
        if ((from.is_gathered || to.is_gathered) && gather_status(item) != Status::ok) continue;
        copy_item(from, to, item);
    }
}

ArrayView arranged(const Operation& operation, std::size_t index, Layout layout, std::byte* room,
                   std::ptrdiff_t count) {
    const ItemType type = operation.operands[index].type;
    const std::ptrdiff_t size = std::ptrdiff_t{type.rows} * type.cols;
    Strides strides = Strides::dense(type.rows, type.cols);
    if (layout == Layout::column_major) strides = Strides::column_major(type.rows, type.cols);
    if (layout == Layout::padded) strides = {(type.cols + 1) * (type.rows + 1), type.cols + 1, 1};
    if (layout == Layout::planar) strides = Strides::planar(count + 1, type.cols);
    if (layout == Layout::reversed) strides.item = -size, room += (count - 1) * type.bytes();
    if (layout == Layout::shifted) room += type.part_bytes();
    ArrayView view = ArrayView::strided(room, count, type, Memory::host, strides);
    if (layout == Layout::member) view.item_step += 3;
    if ((layout == Layout::packed_lower || layout == Layout::packed_upper) &&
        type.rows == type.cols && !implementation_of(operation).goes_by_column(index)) {
        view.packing = layout == Layout::packed_lower ? Packing::lower : Packing::upper;
        view.item_step = type.parts() * type.rows * (type.rows + 1) / 2;
    }
    return view;
}

}  // namespace

Arena::Arena(const Job& job, Layout kind) : layout(kind) {
    const std::vector<Operand>& operands = job.operation().operands;
    const std::size_t count = job.count();
    const auto room = [&](std::size_t item_bytes) {
        return (item_bytes * 4 * (count + 1) / 256 + 2) * 256;
    };
    std::size_t total = 256 + room(sizeof(Status)) + room(sizeof(std::int32_t));
    for (const Operand& operand : operands) total += room(operand.type.bytes());
    bytes.assign(total, guard);
    std::byte* next = bytes.data() + 256;
    const auto take = [&](std::size_t item_bytes) {
        return std::exchange(next, next + room(item_bytes));
    };

    status = {reinterpret_cast<Status*>(take(sizeof(Status)) + 1), count, Memory::host};
    const Span<std::int32_t> indices(reinterpret_cast<std::int32_t*>(take(sizeof(std::int32_t))),
                                     count, Memory::host);
    for (std::size_t item = 0; item < count; ++item) {
        const std::int32_t bad = item % 3 == 0   ? -2
                                 : item % 3 == 1 ? INT32_MAX
                                                 : static_cast<std::int32_t>(count);
        const Status why = gather_status(item);
        indices[item] = why == Status::ok        ? static_cast<std::int32_t>(count - 1 - item)
                        : why == Status::skipped ? -1
                                                 : bad;
    }

    const std::size_t last_input = entry_named(job.operation().name).inputs.size() - 1;
    for (const Operand& operand : operands) {
        views.push_back(arranged(job.operation(), views.size(), layout, take(operand.type.bytes()),
                                 static_cast<std::ptrdiff_t>(count)));
        if (layout == Layout::gathered && operand.role == Role::input)
            views.back() = gather(views.back(), indices);
    }
    if (layout == Layout::one_for_all) views[last_input].item_step = 0;
    if (layout == Layout::in_place && views.back().type == views[last_input].type)
        views.back() = views[last_input];
    for (std::size_t i = 0; i <= last_input; ++i) copy_items(job.operand(i), views[i]);
}

void Arena::load_inputs(const Job& job) const {
    for (std::size_t i = 0; i < views.size(); ++i) {
        if (is_read(job.operation().operands[i].role)) copy_items(views[i], job.operand(i));
    }
}

void Arena::store_results(const Job& job) {
    for (std::size_t i = 0; i < views.size(); ++i) {
        if (is_stored(job.operation().operands[i].role)) copy_items(job.operand(i), views[i]);
    }
    std::copy(job.status().begin(), job.status().end(), status.begin());
}

void leave_out_unmatched(const Job& before, Job& after) {
    for (std::size_t item = 0; item < before.count(); ++item) {
        if (gather_status(item) == Status::ok) continue;
        after.status()[item] = gather_status(item);
        for (std::size_t i = 0; i < before.operation().operands.size(); ++i) {
            const Operand& operand = before.operation().operands[i];
            if (operand.role == Role::state) copy_item(before.operand(i), after.operand(i), item);
            for (int entry = 0;
                 operand.role == Role::output && entry < operand.type.rows * operand.type.cols;
                 ++entry) {
                set_entry(after.operand(i), item, entry / operand.type.cols,
                          entry % operand.type.cols, {NAN, NAN});
            }
        }
    }
}

}  // namespace sprat::support
