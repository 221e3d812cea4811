#pragma once

#include <functional>
#include <optional>
#include <sprat/batch.hpp>

#include "demo/support/job.hpp"

namespace sprat::test {

/// SPRAT_TEST_QUICK asks for fewer and smaller matrices, as emulators and sanitizers need.
bool is_quick();

/// One way to make a batch call: an instruction set, or the GPU.
class Target {
public:
    explicit Target(InstructionSet set) : set_(set) {}
    Target() : is_gpu_(true) {}

    std::string name() const { return is_gpu_ ? "cuda" : to_string(set_); }
    void run(demo::Job& job) const;
    /// For views and indices that all point into `arena`, which the GPU gets a whole copy of.
    /// The GPU gives counts only for an operation with sums.
    ItemCounts run(const Operation& operation, std::vector<ArrayView> views, Span<Status> status,
                   Span<std::byte> arena) const;

private:
    InstructionSet set_ = InstructionSet::baseline;
    bool is_gpu_ = false;
};

/// Every instruction set of this machine, or the GPU.
std::vector<Target> targets();

/// A random job, with a map for `eigh_map`; nothing if the operation lacks that type.
std::optional<demo::Job> make_job(std::string_view operation, ScalarType scalar, demo::Sizes sizes,
                                  std::size_t count);

std::vector<ScalarType> scalar_types();

/// Calls `check` with a random job for every built-in kernel, for sizes that are padded, and for
/// widths that go by column.
void for_each_kernel(std::size_t count, const std::function<void(demo::Job&)>& check);

bool has_state(const demo::Job& job);

/// Whether `count` items have the same status and the same output bits in both jobs.
bool same_results(const demo::Job& a, std::size_t first_a, const demo::Job& b, std::size_t first_b,
                  std::size_t count);

/// Makes some items singular, some not finite and some too large for a quick method.
void add_hard_items(const demo::Job& job);

}  // namespace sprat::test
