// The rows that both back ends' sweeps have: types, layouts and inputs that nothing was tuned to.
#pragma once

#include "bench/row.hpp"
#include "support/arena.hpp"

namespace sprat::bench {

struct Sweep {
    std::string backend;
    /// Races a batch call on the job's arrays, or on the same items in an arena.
    Measurement (*race_batch)(const Problem&, support::Job, support::Arena*);
    Measurement (*race_trip)(const Problem&);
    /// The count for matrices of a size, or none to leave them out.
    std::size_t (*count_for)(std::string_view operation, ScalarType scalar, int size);

    /// The problems on which each layout, input and interface is tried.
    std::vector<Problem> main_problems() const;
    std::vector<Row> rows(const std::vector<std::string>& files) const;
};

/// Throws unless a run in the arena gave the bits of the dense run in `job`.
void require_same_bits(const support::Arena& arena, support::Job job);

}  // namespace sprat::bench
