#include "kernels/cpu/dispatch.hpp"
#include "pipeline/runner.hpp"

namespace sprat::pipeline {
namespace {

/// Computes inside `poll`, as far as the inputs have arrived.
class CpuRunner final : public Runner {
public:
    CpuRunner(const Operation& operation, const SlotPool& pool, int threads)
        : operation_(operation), where_{threads} {
        // Pages the code in, and starts OpenMP's threads.
        const std::size_t count = std::min(pool.capacity(), warm_up_items);
        cpu::run(where_, operation_, pool[0].arguments(operation_, count), 0, count);
    }

    Backend backend() const override { return Backend::cpu; }
    bool is_asynchronous() const override { return false; }

    std::string hardware() const override {
        return std::string(to_string(where_.instruction_set)) + " lanes on " +
               std::to_string(where_.threads) + (where_.threads == 1 ? " thread" : " threads");
    }

    void start(const Slot& slot, std::size_t count) override {
        arguments_ = slot.arguments(operation_, count);
        computed_ = 0;
        failed_ = 0;
    }

    std::optional<std::size_t> poll(const Slot& slot, std::size_t count) override {
        const std::size_t filled = slot.filled->load(std::memory_order_acquire);
        if (filled > computed_) {
            failed_ += cpu::run(where_, operation_, arguments_, computed_, filled);
            computed_ = filled;
        }
        return computed_ == count ? std::optional(failed_) : std::nullopt;
    }

private:
    static constexpr std::size_t warm_up_items = 4096;

    const Operation& operation_;
    Cpu where_;
    KernelArguments arguments_{};
    std::size_t computed_ = 0;
    std::size_t failed_ = 0;
};

}  // namespace

std::unique_ptr<Runner> make_cpu_runner(const Operation& operation, const SlotPool& pool,
                                        const PipelineOptions& options) {
    return std::make_unique<CpuRunner>(operation, pool, options.cpu_threads);
}

}  // namespace sprat::pipeline
