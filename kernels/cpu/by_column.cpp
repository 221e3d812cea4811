// Runs a kernel that takes one column of B on each column in turn, a few hundred items at a time.
#include <algorithm>

#include "kernels/cpu/driver.hpp"
#include "kernels/cpu/mover.hpp"

namespace sprat::detail::cpu {
namespace {

template <class Scalar>
class ColumnDriver {
public:
    explicit ColumnDriver(const Task& task) : task_(task), operands_(task.binding.operands) {}

    /// An item fails with the lowest failure code of its columns, and then all of them are NaN.
    ItemCounts run() {
        ItemCounts counts;
        std::array<Status, chunk> preset{};
        std::array<Status, chunk> of_column{};
        for (std::size_t first = task_.begin; first < task_.end; first += chunk) {
            const std::size_t count = std::min(chunk, task_.end - first);
            Status* const status = task_.status + (first - task_.begin);
            if (task_.arguments.has_preset_status) std::copy_n(status, count, preset.begin());
            std::fill_n(status, count, Status::ok);
            KernelArguments narrow = arguments_from(first);
            if (is_a_overwritten()) keep_copy(narrow.operands[0], count);
            for (int column = 0; column < narrow.columns; ++column) {
                of_column = preset;
                drive({task_.operation, task_.binding, task_.kernels, narrow, task_.parameters, 0,
                       count, of_column.data(), nullptr});
                std::transform(status, status + count, of_column.begin(), status, combined);
                for (Access& access : narrow.operands)
                    access.data = static_cast<Scalar*>(access.data) + access.column_step;
            }
            for (std::size_t i = 0; i < count; ++i) {
                if (status[i] == Status::ok) continue;
                blank(first + i);
                add_to_counts(status[i], counts);
            }
        }
        return counts;
    }

private:
    static constexpr std::size_t chunk = 512;

    /// Item `first` becomes item 0.
    KernelArguments arguments_from(std::size_t first) const {
        KernelArguments arguments = task_.arguments;
        for (Access& access : arguments.operands) {
            if (access.indices != nullptr) {
                access.indices += first;
            } else if (access.data != nullptr) {
                access.data = static_cast<Scalar*>(access.data) +
                              static_cast<std::ptrdiff_t>(first) * access.item_step;
                access.extent -= std::min(first, access.extent);
            }
        }
        return arguments;
    }

    bool is_a_overwritten() const {
        for (std::size_t i = 0; i < operands_.size(); ++i) {
            if (operands_[i].role == Role::output &&
                task_.arguments.operands[i].data == task_.arguments.operands[0].data)
                return true;
        }
        return false;
    }

    /// Every column needs all of A, so in place they read a dense copy.
    void keep_copy(Access& a, std::size_t count) {
        const int parts = operands_[0].type.parts();
        Scalar* next = copy_of_a_;
        for (std::ptrdiff_t item = 0; item < static_cast<std::ptrdiff_t>(count); ++item) {
            const Scalar* const source = static_cast<const Scalar*>(a.data) + item * a.item_step;
            for (int row = 0; row < a.entries.rows; ++row) {
                for (int col = 0; col < a.entries.cols; ++col)
                    next = std::copy_n(source + a.entries.offset(row, col), parts, next);
            }
        }
        a.data = copy_of_a_;
        a.entries.col_step = parts;
        a.entries.row_step = parts * a.entries.cols;
        a.item_step = a.entries.row_step * a.entries.rows;
        a.is_dense = a.is_dense || a.is_column_major;
        a.is_column_major = false;
    }

    void blank(std::size_t item) const {
        for (std::size_t i = 0; i < operands_.size(); ++i) {
            const Access& access = task_.arguments.operands[i];
            if (!is_blanked(operands_[i].role) || access.data == nullptr) continue;
            Mover<Scalar> mover;
            mover.plan(access, operands_[i], task_.kernels);
            for (int column = 0; column < task_.arguments.columns; ++column) {
                mover.blank(static_cast<Scalar*>(access.data) +
                            static_cast<std::ptrdiff_t>(item) * access.item_step +
                            column * access.column_step);
            }
        }
    }

    const Task& task_;
    const std::vector<KernelOperand>& operands_;
    Scalar copy_of_a_[chunk * 2 * max_rows_by_column * max_rows_by_column];
};

}  // namespace

ItemCounts drive_by_column(const Task& task) {
    return is_single(task.operation.operands[0].type.scalar) ? ColumnDriver<float>(task).run()
                                                             : ColumnDriver<double>(task).run();
}

}  // namespace sprat::detail::cpu
