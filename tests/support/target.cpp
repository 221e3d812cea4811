#include "tests/support/target.hpp"

#include <cmath>
#include <cstring>

#include "tests/support/backend.hpp"
#include "tests/support/catch.hpp"

#if defined(SPRAT_WITH_CUDA)
#include "demo/support/device_job.hpp"
#endif

namespace sprat::test {
namespace {

std::ptrdiff_t index_of(const ArrayView& view, std::size_t item, int row, int col) {
    return static_cast<std::ptrdiff_t>(item) * view.strides.item + row * view.strides.row +
           col * view.strides.col;
}

}  // namespace

void Target::run(demo::Job& job) const {
    if (!is_gpu_) {
        const std::vector<ArrayView> operands = job.operands();
        const std::size_t failed =
            batch::run(Cpu{1, set_}, job.operation(), operands, job.status());
        const auto ok = std::count(job.status().begin(), job.status().end(), Status::ok);
        REQUIRE(failed + ok == job.count());
        return;
    }
#if defined(SPRAT_WITH_CUDA)
    const demo::DeviceJob device(job);
    batch::run(Cuda{}, job.operation(), device.operands(), device.status());
    device.download(job);
#endif
}

void Target::run(const Operation& operation, std::vector<ArrayView> views, Span<Status> status,
                 [[maybe_unused]] Span<std::byte> arena) const {
    if (!is_gpu_) {
        batch::run(Cpu{1, set_}, operation, views, status);
        return;
    }
#if defined(SPRAT_WITH_CUDA)
    const demo::DeviceMemory copy = demo::allocate_on_device(arena.size());
    const auto moved = [&](void* address) {
        return copy.get() + (static_cast<std::byte*>(address) - arena.data());
    };
    for (ArrayView& view : views) {
        view.data = moved(view.data);
        view.memory = Memory::device;
    }
    demo::copy_bytes(copy.get(), arena.data(), arena.size());
    batch::run(Cuda{}, operation, views,
               {reinterpret_cast<Status*>(moved(status.data())), status.size(), Memory::device});
    demo::copy_bytes(arena.data(), copy.get(), arena.size());
#endif
}

std::vector<Target> targets() {
    if (backend() == Backend::cuda) return {Target()};
    std::vector<Target> all;
    for (int set = 0; set <= static_cast<int>(best_instruction_set()); ++set) {
        all.emplace_back(static_cast<InstructionSet>(set));
    }
    return all;
}

void for_each_kernel(std::size_t count, const std::function<void(demo::Job&)>& check) {
    for (const std::string_view operation : operation_names()) {
        for (const ScalarType scalar : {ScalarType::float32, ScalarType::float64}) {
            for (const int size : {2, 3, 4}) {
                for (const int columns : {size, 1, 5, 64}) {
                    if (columns != size && demo::input_count(operation) == 1) continue;
                    INFO(operation << " " << to_string(ItemType{scalar, size, columns}));
                    demo::Job job = demo::generate_job(operation, scalar, size, columns, count);
                    check(job);
                }
            }
        }
    }
}

bool same_results(const demo::Job& a, std::size_t first_a, const demo::Job& b, std::size_t first_b,
                  std::size_t count) {
    for (std::size_t i = 0; count > 0 && i < a.operation().operands.size(); ++i) {
        const Operand& operand = a.operation().operands[i];
        if (operand.role != Role::input &&
            std::memcmp(a.operand(i, first_a, count).data, b.operand(i, first_b, count).data,
                        count * operand.type.bytes()) != 0) {
            return false;
        }
    }
    return std::equal(a.status().data() + first_a, a.status().data() + first_a + count,
                      b.status().data() + first_b);
}

double get(const ArrayView& view, std::size_t item, int row, int col) {
    const std::ptrdiff_t index = index_of(view, item, row, col);
    return view.type.scalar == ScalarType::float32 ? static_cast<const float*>(view.data)[index]
                                                   : static_cast<const double*>(view.data)[index];
}

void set(const ArrayView& view, std::size_t item, int row, int col, double value) {
    const std::ptrdiff_t index = index_of(view, item, row, col);
    if (view.type.scalar == ScalarType::float32) {
        static_cast<float*>(view.data)[index] = static_cast<float>(value);
    } else {
        static_cast<double*>(view.data)[index] = value;
    }
}

void add_hard_items(const demo::Job& job) {
    const ArrayView a = job.operand(0);
    const ArrayView last_input = job.operand(demo::input_count(job.operation().name) - 1);
    const double huge = a.type.scalar == ScalarType::float32 ? 1e30 : 1e280;
    for (std::size_t item = 0; item < job.count(); ++item) {
        for (int i = 0; i < a.type.rows * a.type.cols; ++i) {
            const int row = i / a.type.cols;
            const int col = i % a.type.cols;
            if (item % 7 == 3) set(a, item, row, col, 0);
            if (item % 5 == 1) set(a, item, row, col, get(a, item, row, col) * huge);
            if (item % 13 == 2 && row != col) set(a, item, row, col, -0.0);
        }
        if (item % 11 == 4) {
            set(last_input, item, last_input.type.rows - 1, last_input.type.cols - 1, NAN);
        }
    }
}

}  // namespace sprat::test
