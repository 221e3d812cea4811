#pragma once

#include <functional>
#include <optional>
#include <sprat/batch.hpp>

#include "support/arena.hpp"

namespace sprat::test {

using support::Arena, support::Layout, support::all_layouts;

/// SPRAT_TEST_QUICK asks for fewer and smaller matrices, as emulators and sanitizers need.
bool is_quick();

/// One way to make a batch call: an instruction set, or the GPU.
class Target {
public:
    explicit Target(InstructionSet set) : set_(set) {}
    Target() : is_gpu_(true) {}

    std::string name() const { return is_gpu_ ? "cuda" : to_string(set_); }
    void run(support::Job& job) const;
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
std::optional<support::Job> make_job(std::string_view operation, ScalarType scalar,
                                     support::Sizes sizes, std::size_t count);

std::vector<ScalarType> scalar_types();

/// Calls `check` with a random job at the size of each kernel that the library has, at sizes that
/// are padded, and at widths that go by column.
void for_each_kernel(std::size_t count, const std::function<void(support::Job&)>& check);

bool has_state(const support::Job& job);

/// Whether `count` items have the same status and the same output bits in both jobs.
bool same_results(const support::Job& a, std::size_t first_a, const support::Job& b,
                  std::size_t first_b, std::size_t count);

/// Makes some items singular, some not finite and some too large for a quick method.
void add_hard_items(const support::Job& job);

}  // namespace sprat::test
