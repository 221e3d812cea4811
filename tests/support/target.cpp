#include "tests/support/target.hpp"

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <set>

#include "kernels/compiled.hpp"
#include "kernels/names.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/catch.hpp"

#if defined(SPRAT_WITH_CUDA)
#include "support/device_job.hpp"
#endif

namespace sprat::test {
namespace {

void add_compiled_sizes(const detail::CatalogueEntry& entry, ScalarType scalar,
                        std::vector<support::Sizes>& sizes) {
    const auto add = [&](const auto& parts) {
        for (const auto part : parts) {
            for (const auto& row : part != nullptr ? part() : decltype(part())()) {
                if (row.operation == entry.number || row.operation == entry.superset)
                    sizes.push_back(row.sizes);
            }
        }
    };
    const detail::FamilyKernels& kernels = detail::kernels_for(scalar, entry.number);
    if (backend() == Backend::cuda) return add(kernels.gpu);
    for (int set = 0; set <= static_cast<int>(best_instruction_set()); ++set) add(kernels.cpu[set]);
}

}  // namespace

bool is_quick() { return std::getenv("SPRAT_TEST_QUICK") != nullptr; }

void Target::run(support::Job& job) const {
    if (!is_gpu_) {
        const std::vector<ArrayView> operands = job.operands();
        const ItemCounts counts = batch::run(Cpu{1, set_}, job.operation(), operands, job.status());
        const auto ok = std::count(job.status().begin(), job.status().end(), Status::ok);
        REQUIRE(counts.failed + ok == job.count());
        return;
    }
#if defined(SPRAT_WITH_CUDA)
    const support::DeviceJob device(job);
    batch::run(Cuda{}, job.operation(), device.operands(), device.status());
    device.download(job);
#endif
}

ItemCounts Target::run(const Operation& operation, std::vector<ArrayView> views,
                       Span<Status> status, [[maybe_unused]] Span<std::byte> arena) const {
    if (!is_gpu_) return batch::run(Cpu{1, set_}, operation, views, status);
    ItemCounts counts;
#if defined(SPRAT_WITH_CUDA)
    const support::DeviceCopy copy(arena);
    const std::size_t scratch_size = batch::scratch_size(operation);
    const support::DeviceMemory scratch =
        support::allocate_on_device(scratch_size * sizeof(double));
    const support::DeviceMemory device_counts = support::allocate_on_device(sizeof counts);
    cudaMemset(scratch.get(), 0xff, scratch_size * sizeof(double));
    support::copy_bytes(device_counts.get(), &counts, sizeof counts);
    batch::run(Cuda{nullptr,
                    {reinterpret_cast<double*>(scratch.get()), scratch_size, Memory::device},
                    reinterpret_cast<ItemCounts*>(device_counts.get())},
               operation, copy.moved(std::move(views)), copy.moved(status));
    copy.download();
    support::copy_bytes(&counts, device_counts.get(), sizeof counts);
#endif
    return counts;
}

std::vector<Target> targets() {
    if (backend() == Backend::cuda) return {Target()};
    std::vector<Target> all;
    for (int set = 0; set <= static_cast<int>(best_instruction_set()); ++set) {
        all.emplace_back(static_cast<InstructionSet>(set));
    }
    return all;
}

std::vector<ScalarType> scalar_types() { return detail::values_of<ScalarType>(); }

std::optional<support::Job> make_job(std::string_view operation, ScalarType scalar,
                                     support::Sizes sizes, std::size_t count) {
    if (!support::exists(operation, scalar, sizes.n)) return std::nullopt;
    support::Job job = support::generate_job(operation, scalar, sizes, count);
    if (support::entry_named(operation).takes_map) set_map(job.operation(), Map::inverse_sqrt());
    return job;
}

void for_each_kernel(std::size_t count, const std::function<void(support::Job&)>& check) {
    const std::vector<support::Sizes> other_sizes =
        is_quick() ? std::vector<support::Sizes>{{3}, {5, 8, 2}, {10, 9, 3}}
                   : std::vector<support::Sizes>{{1},       {5},       {2, 3, 1},  {3, 2, 1},
                                                 {5, 7, 2}, {3, 3, 5}, {2, 2, 64}, {10, 9, 3}};
    for (const detail::CatalogueEntry& entry : detail::catalogue_entries()) {
        const std::string_view operation = entry.name;
        for (const ScalarType scalar : scalar_types()) {
            std::vector<support::Sizes> all_sizes = other_sizes;
            if (!is_quick()) add_compiled_sizes(entry, scalar, all_sizes);
            std::set<std::string> seen;
            for (const support::Sizes& sizes : all_sizes) {
                std::optional<support::Job> job = make_job(operation, scalar, sizes, 0);
                if (!job) continue;
                std::string types;
                for (const Operand& operand : job->operation().operands)
                    types += ", " + to_string(operand.type);
                if (!seen.insert(types).second) continue;
                INFO(operation << types);
                job = make_job(operation, scalar, sizes, count);
                if (job) check(*job);
            }
        }
    }
}

bool has_state(const support::Job& job) { return job.operation().has(Role::state); }

bool same_results(const support::Job& a, std::size_t first_a, const support::Job& b,
                  std::size_t first_b, std::size_t count) {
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

void add_hard_items(const support::Job& job) {
    const ArrayView a = job.operand(0);
    const ArrayView last_input =
        job.operand(support::entry_named(job.operation().name).inputs.size() - 1);
    const double huge = is_single(a.type.scalar) ? 1e30 : 1e280;
    for (std::size_t item = 0; item < job.count(); ++item) {
        for (int i = 0; i < a.type.rows * a.type.cols; ++i) {
            const int row = i / a.type.cols;
            const int col = i % a.type.cols;
            if (item % 7 == 3) support::set_entry(a, item, row, col, 0);
            if (item % 5 == 1)
                support::set_entry(a, item, row, col, support::get_entry(a, item, row, col) * huge);
            if (item % 13 == 2 && row != col) support::set_entry(a, item, row, col, -0.0);
        }
        if (item % 11 == 4)
            support::set_entry(last_input, item, last_input.type.rows - 1, last_input.type.cols - 1,
                               NAN);
    }
}

}  // namespace sprat::test
