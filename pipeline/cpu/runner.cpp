#include "pipeline/runner.hpp"

#include "kernels/cpu/dispatch.hpp"
#include "kernels/cpu/thread_pool.hpp"

namespace sprat::detail::pipeline {
namespace {

/// Computes inside `poll`, as far as the inputs have arrived.
class CpuRunner final : public Runner {
public:
    CpuRunner(const Operation& operation, const SlotPool& pool, const PipelineOptions& options)
        : operation_(operation),
          where_{cpu::start_pool(options.cpu_threads)},
          chosen_(implementation_of(operation).on(where_.instruction_set)),
          memory_(Residents::bytes(operation, options)),
          residents_(operation, options, memory_.data()) {
        // Pages the code in.
        const std::size_t count =
            std::min<std::size_t>(pool.capacity(), chosen_.kernels.team != nullptr ? 4 : 4096);
        cpu::run(where_, operation_, residents_.arguments(chosen_, pool[0], count),
                 pool[0].parameters, 0, count);
    }

    Backend backend() const override { return Backend::cpu; }
    bool is_asynchronous() const override { return false; }

    std::string hardware() const override {
        return std::string(to_string(where_.instruction_set)) + " lanes on " +
               std::to_string(where_.threads) + (where_.threads == 1 ? " thread" : " threads");
    }

    void start(const Slot& slot, std::size_t count) override {
        arguments_ = residents_.arguments(chosen_, slot, count);
        computed_ = 0;
        counts_ = {};
    }

    std::optional<ItemCounts> poll(const Slot& slot, std::size_t count) override {
        const std::size_t filled = slot.header->filled.load(std::memory_order_acquire);
        if (filled > computed_ || count == 0) {
            counts_ += cpu::run(where_, operation_, arguments_, slot.parameters, computed_, filled);
            computed_ = filled;
        }
        return computed_ == count ? std::optional(counts_) : std::nullopt;
    }

    Residents& residents() override { return residents_; }
    void copy(void* target, const void* source, std::size_t bytes) override {
        std::memcpy(target, source, bytes);
    }

private:
    const Operation& operation_;
    Cpu where_;
    const Bound<CpuKernels>& chosen_;
    Pages memory_;
    Residents residents_;
    KernelArguments arguments_{};
    std::size_t computed_ = 0;
    ItemCounts counts_;
};

}  // namespace

std::unique_ptr<Runner> make_cpu_runner(const Operation& operation, const SlotPool& pool,
                                        const PipelineOptions& options) {
    return std::make_unique<CpuRunner>(operation, pool, options);
}

}  // namespace sprat::detail::pipeline
