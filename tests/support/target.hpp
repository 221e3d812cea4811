#pragma once

#include <functional>
#include <sprat/batch.hpp>

#include "demo/support/job.hpp"

namespace sprat::test {

/// One way to make a batch call: an instruction set, or the GPU.
class Target {
public:
    explicit Target(InstructionSet set) : set_(set) {}
    Target() : is_gpu_(true) {}

    std::string name() const { return is_gpu_ ? "cuda" : to_string(set_); }
    void run(demo::Job& job) const;
    /// For views that all point into `arena`, which the GPU gets a whole copy of.
    void run(const Operation& operation, std::vector<ArrayView> views, Span<Status> status,
             Span<std::byte> arena) const;

private:
    InstructionSet set_ = InstructionSet::baseline;
    bool is_gpu_ = false;
};

/// Every instruction set of this machine, or the GPU.
std::vector<Target> targets();

/// Calls `check` with a random job for every built-in kernel, and for some widths that go by
/// column.
void for_each_kernel(std::size_t count, const std::function<void(demo::Job&)>& check);

/// Whether `count` items have the same status and the same output bits in both jobs.
bool same_results(const demo::Job& a, std::size_t first_a, const demo::Job& b, std::size_t first_b,
                  std::size_t count);

double get(const ArrayView& view, std::size_t item, int row, int col);
void set(const ArrayView& view, std::size_t item, int row, int col, double value);

/// Makes some items singular, some not finite and some too large for a quick method.
void add_hard_items(const demo::Job& job);

}  // namespace sprat::test
