// Chooses the instruction set, and spreads a batch over threads.
#include "kernels/cpu/dispatch.hpp"

#include <algorithm>
#include <sprat/detail/cpu/tuning.hpp>
#include <utility>

#include "kernels/arguments.hpp"
#include "kernels/cpu/awaitable_int.hpp"
#include "kernels/cpu/default_floating_point.hpp"
#include "kernels/cpu/driver.hpp"
#include "kernels/cpu/thread_pool.hpp"
#include "kernels/cpu/work_stack.hpp"
#include "kernels/parameters.hpp"

namespace sprat {
namespace detail::cpu {
namespace {

// Sums add up these chunks in order, however many threads there are.
constexpr std::size_t sum_chunk_items = 2048;

ItemCounts run_teams(const Task& task) {
    task.kernels.team(task.arguments, task.parameters, task.begin, task.end);
    ItemCounts counts;
    for (std::size_t i = 0; i < task.end - task.begin; ++i) add_to_counts(task.status[i], counts);
    return counts;
}

/// Runs the part [begin, end) of a task on this thread.
ItemCounts run_part(Task task, std::size_t begin, std::size_t end, double* sums = nullptr) {
    task.status += begin - task.begin;
    task.begin = begin;
    task.end = end;
    task.sums = sums;
    const DefaultFloatingPoint mode;
    if (task.kernels.team != nullptr) return run_teams(task);
    return task.arguments.columns == 1 ? drive(task) : drive_by_column(task);
}

ItemCounts run_shared(const Task& task, int threads) {
    const std::size_t share_items = task.kernels.team != nullptr ? Tuning::team_share_items
                                    : task.binding.operands[0].type.rows > max_lane_size
                                        ? task.kernels.compute_pack
                                        : Tuning::lane_share_items;
    const std::size_t shares = (task.end - task.begin + share_items - 1) / share_items;
    if (threads == 1 || shares <= 1) return run_part(task, task.begin, task.end);
    const std::size_t pieces = std::min(shares, threads * Tuning::pieces_per_thread);
    const auto start_of = [&](std::size_t piece) {
        return std::min(task.end, task.begin + shares * piece / pieces * share_items);
    };
    std::atomic<std::size_t> next_piece{0};
    std::atomic<std::uint64_t> failed{0};
    std::atomic<std::uint64_t> skipped{0};
    share_work(static_cast<int>(std::min<std::size_t>(threads, pieces)), [&] {
        ItemCounts counts;
        for (std::size_t piece = next_piece++; piece < pieces; piece = next_piece++)
            counts += run_part(task, start_of(piece), start_of(piece + 1));
        failed += counts.failed;
        skipped += counts.skipped;
    });
    return {failed, skipped};
}

void store_sums(const Task& task, const double* totals) {
    for (std::size_t i = 0; i < task.operation.operands.size(); ++i) {
        const Operand& operand = task.operation.operands[i];
        if (operand.role != Role::sum) continue;
        const Access& sum = task.arguments.operands[i];
        const int parts = operand.type.parts();
        for (int row = 0; row < operand.type.rows; ++row) {
            for (int col = 0; col < operand.type.cols; ++col, totals += parts) {
                if (sum.entries.is_mirrored(row, col)) continue;
                std::copy_n(totals, parts,
                            static_cast<double*>(sum.data) + sum.entries.offset(row, col));
            }
        }
    }
}

/// A thread computes a chunk, and adds it to the totals once all earlier chunks are in them.
ItemCounts run_with_sums(const Task& task, int threads) {
    struct Chunk {
        std::array<double, max_sum_scalars> sums;
        ItemCounts counts;
    };
    const int scalars = sum_scalars(task.operation);
    const auto chunks =
        static_cast<int>((task.end - task.begin + sum_chunk_items - 1) / sum_chunk_items);
    Chunk total;
    std::fill_n(total.sums.begin(), scalars, 0.0);
    std::atomic<int> next_chunk{0};
    AwaitableInt added_chunks;
    share_work(std::min(threads, chunks), [&] {
        const DefaultFloatingPoint mode;
        Chunk chunk;
        for (int index = next_chunk++; index < chunks; index = next_chunk++) {
            const std::size_t first = task.begin + index * sum_chunk_items;
            chunk.counts = run_part(task, first, std::min(task.end, first + sum_chunk_items),
                                    chunk.sums.data());
            added_chunks.await([=](int added) { return added == index; });
            total.counts += chunk.counts;
            for (int i = 0; i < scalars; ++i) total.sums[i] += chunk.sums[i];
            added_chunks.store(index + 1);
            added_chunks.wake();
        }
    });
    store_sums(task, total.sums.data());
    return total.counts;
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

ItemCounts run(const Cpu& where, const Operation& operation, const KernelArguments& arguments,
               const void* parameters, std::size_t begin, std::size_t end) {
    const Bound<CpuKernels>& chosen = implementation_of(operation).on(where.instruction_set);
    const Task task{operation, chosen, chosen.kernels,           arguments, parameters,
                    begin,     end,    arguments.status + begin, nullptr};
    ItemCounts counts;
    on_work_stack([&] {
        counts = operation.has(Role::sum) ? run_with_sums(task, where.threads)
                                          : run_shared(task, where.threads);
    });
    return counts;
}

}  // namespace detail::cpu

InstructionSet best_instruction_set() {
    static const InstructionSet best = detail::cpu::detect_instruction_set();
#if defined(SPRAT_WIDEST_SET)
    return std::min(best, InstructionSet::SPRAT_WIDEST_SET);
#else
    return best;
#endif
}

ItemCounts batch::run(Cpu where, const Operation& operation, Span<const ArrayView> operands,
                      Span<Status> status, const void* parameters) {
    using namespace detail;
    cpu::check_settings(where);
    check_arguments(operation, operands, status);
    const auto require_host = [&](Memory memory, const char* name) {
        if (memory == Memory::host) return;
        throw Error(operand_label(operation, name) +
                    " is in device memory, which the CPU cannot reach; use sprat::Cuda");
    };
    for (std::size_t i = 0; i < operands.size(); ++i) {
        require_host(operands[i].memory, operation.operands[i].name);
        require_host(operands[i].indices.memory(), operation.operands[i].name);
    }
    require_host(status.memory(), "status");
    const Binding& binding = implementation_of(operation).on(where.instruction_set);
    return cpu::run(where, operation, make_arguments(binding, operands, status),
                    parameters_for(operation, parameters), 0, status.size());
}

}  // namespace sprat
