#pragma once

#include <sprat/pipeline/options.hpp>

#include "pipeline/slot_pool.hpp"

namespace sprat::detail::pipeline {

/// The operands that stay in a back end's memory between frames.
class Residents {
public:
    static std::size_t bytes(const Operation& operation, const PipelineOptions& options);
    /// The most items that one of them holds.
    static std::size_t capacity(const Operand& operand, const PipelineOptions& options);

    Residents(const Operation& operation, const PipelineOptions& options, void* memory);

    /// Dense. Its extent is what has been uploaded, and an item past that gets `bad_index`.
    ArrayView& array(int operand) { return arrays_[operand]; }

    /// These together with the arrays of one frame.
    KernelArguments arguments(const Binding& binding, const Slot& slot, std::size_t count) const;

private:
    const Operation& operation_;
    std::array<ArrayView, max_operands> arrays_;
    std::size_t bytes_ = 0;
};

}  // namespace sprat::detail::pipeline
