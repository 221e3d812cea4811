// Chooses the instruction set, and spreads a batch over threads and columns.
#include "kernels/cpu/dispatch.hpp"

#include <algorithm>
#include <limits>

#include "kernels/arguments.hpp"
#include "kernels/cpu/default_floating_point.hpp"

namespace sprat {
namespace cpu {
namespace {

// Whole tiles for every lane width, and enough work to be worth a thread.
constexpr std::size_t block_items = 192;

/// The arguments for one column of the items from `first` on.
KernelArguments column_of(const Operation& operation, KernelArguments arguments, std::size_t first,
                          int column) {
    for (std::size_t i = 0; i < operation.operands.size(); ++i) {
        Access& access = arguments.operands[i];
        const std::ptrdiff_t scalars =
            static_cast<std::ptrdiff_t>(first) * access.strides.item + column * access.column_step;
        const auto bytes = static_cast<std::ptrdiff_t>(operation.operands[i].type.scalar_bytes());
        access.data = static_cast<std::byte*>(access.data) + scalars * bytes;
    }
    return arguments;
}

template <class Scalar>
void blank_item(const Access& access, const ItemType& type, std::size_t item) {
    Scalar* const entries =
        static_cast<Scalar*>(access.data) + static_cast<std::ptrdiff_t>(item) * access.strides.item;
    for (int row = 0; row < type.rows; ++row) {
        for (int col = 0; col < type.cols; ++col) {
            entries[row * access.strides.row + col * access.strides.col] =
                std::numeric_limits<Scalar>::quiet_NaN();
        }
    }
}

void blank_outputs(const Operation& operation, const KernelArguments& arguments, std::size_t item) {
    for (std::size_t i = 0; i < operation.operands.size(); ++i) {
        const Operand& operand = operation.operands[i];
        if (operand.role != Role::output) continue;
        const bool is_float = operand.type.scalar == ScalarType::float32;
        (is_float ? blank_item<float> : blank_item<double>)(arguments.operands[i], operand.type,
                                                            item);
    }
}

/// An item fails with the lowest failure code of its columns, and then all of them are NaN.
std::size_t run_by_column(CpuKernel kernel, const Operation& operation,
                          const KernelArguments& arguments, std::size_t begin, std::size_t end) {
    std::size_t failed = 0;
    std::array<Status, block_items> of_column{};
    for (std::size_t first = begin; first < end; first += block_items) {
        const std::size_t count = std::min(block_items, end - first);
        Status* const status = arguments.status + first;
        std::fill_n(status, count, Status::ok);
        for (int column = 0; column < arguments.columns; ++column) {
            KernelArguments narrow = column_of(operation, arguments, first, column);
            narrow.status = of_column.data();
            if (kernel(narrow, 0, count) == 0) continue;
            std::transform(status, status + count, of_column.begin(), status, combined);
        }
        for (std::size_t i = 0; i < count; ++i) {
            if (status[i] == Status::ok) continue;
            blank_outputs(operation, arguments, first + i);
            ++failed;
        }
    }
    return failed;
}

std::size_t run_here(CpuKernel kernel, const Operation& operation, const KernelArguments& arguments,
                     std::size_t begin, std::size_t end) {
    const DefaultFloatingPoint mode;
    return arguments.columns == 1 ? kernel(arguments, begin, end)
                                  : run_by_column(kernel, operation, arguments, begin, end);
}

InstructionSet detect_instruction_set() {
#if defined(__x86_64__)
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
        return InstructionSet::baseline;
    }
    const bool has_avx512 =
        __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    return has_avx512 ? InstructionSet::avx512 : InstructionSet::avx2;
#else
    return InstructionSet::baseline;
#endif
}

}  // namespace

void check_settings(const Cpu& where) {
    if (where.threads < 1 || where.threads > max_threads) {
        throw Error("the number of CPU threads must be 1 to " + std::to_string(max_threads) +
                    ", not " + std::to_string(where.threads));
    }
    if (where.instruction_set > best_instruction_set()) {
        throw Error(std::string("this processor lacks ") + to_string(where.instruction_set));
    }
}

std::size_t run(const Cpu& where, const Operation& operation, const KernelArguments& arguments,
                std::size_t begin, std::size_t end) {
    const CpuKernel kernel = operation.cpu[static_cast<std::size_t>(where.instruction_set)];
    const std::size_t blocks = (end - begin + block_items - 1) / block_items;
    if (where.threads == 1 || blocks <= 1)
        return run_here(kernel, operation, arguments, begin, end);

    // Always the whole team: OpenMP would allocate a new one for another size.
    const std::size_t share = (blocks + where.threads - 1) / where.threads * block_items;
    std::size_t failed = 0;
#pragma omp parallel for num_threads(where.threads) schedule(static) reduction(+ : failed)
    for (int part = 0; part < where.threads; ++part) {
        const std::size_t first = std::min(end, begin + part * share);
        failed += run_here(kernel, operation, arguments, first, std::min(end, first + share));
    }
    return failed;
}

}  // namespace cpu

InstructionSet best_instruction_set() {
    static const InstructionSet best = cpu::detect_instruction_set();
    return best;
}

std::size_t batch::run(Cpu where, const Operation& operation, Span<const ArrayView> operands,
                       Span<Status> status) {
    cpu::check_settings(where);
    check_arguments(operation, operands, status);
    const auto require_host = [&](Memory memory, const char* name) {
        if (memory == Memory::host) return;
        throw Error(operand_label(operation, name) +
                    " is in device memory, which the CPU cannot reach; use sprat::Cuda");
    };
    for (std::size_t i = 0; i < operands.size(); ++i) {
        require_host(operands[i].memory, operation.operands[i].name);
    }
    require_host(status.memory(), "status");
    return cpu::run(where, operation, make_arguments(operation, operands, status), 0,
                    status.size());
}

}  // namespace sprat
