// One item of an operation, by a team.
#pragma once

#include <sprat/cooperative/kalman.hpp>
#include <sprat/cooperative/singular.hpp>
#include <sprat/cooperative/spectral.hpp>
#include <sprat/kernel_arguments.hpp>

namespace sprat::cooperative {

/// `parameters` has the `map` of `eigh_map`, or the `cutoff` of least squares.
template <Family Kind, class T, class Team, class Operands, class Parameters>
SPRAT_INLINE Status run_family(const Workspace<T, Team>& work, [[maybe_unused]] Routine routine,
                               Operands operand, [[maybe_unused]] const Parameters& parameters) {
    static_assert(math::keeps_ieee_rules<T>, "Sprat cannot detect failures under -ffast-math");
    math::refuse_fast_math();
    if constexpr (Kind == Family::lu) return run_lu(work, routine, operand);
    if constexpr (Kind == Family::product) return run_product(work, operand);
    if constexpr (Kind == Family::cholesky) return run_cholesky(work, routine, operand);
    if constexpr (Kind == Family::eigh) return run_eigh(work, routine, operand);
    if constexpr (Kind == Family::eigh_map) return run_eigh_map(work, operand, parameters.map);
    if constexpr (Kind == Family::svd) return run_svd(work, routine, operand, parameters.cutoff);
    if constexpr (Kind == Family::kalman) return run_kalman(work, routine, operand);
}

template <class Real, class Team>
SPRAT_TEAM_STEP void blank(const Team& team, const Stored<Real>& output) {
    const Real nan = Limits<Real>::nan;
    team.for_each(output.rows() * output.cols(), [&](int i) {
        const int row = i / output.cols();
        if (output.is_complex) return output.set(row, i % output.cols(), Complex<Real>(nan, nan));
        output.set(row, i % output.cols(), nan);
    });
}

template <class Team, class Operands>
SPRAT_INLINE void blank_outputs(const Team& team, Operands operand, int inputs, int operands) {
    SPRAT_ROLLED
    for (int i = inputs; i < operands; ++i) blank(team, operand(i));
}

/// Runs item `item` of a batch, and writes its status.
template <Family Kind, class T, class Team, class Parameters>
SPRAT_INLINE Status run_item(const Workspace<T, Team>& work, const KernelArguments& arguments,
                             std::size_t item, const Parameters& parameters) {
    using Real = RealOf<T>;
    const TeamCall& call = arguments.team;
    Status status = arguments.has_marks ? arguments.status[item] : Status::ok;
    SPRAT_ROLLED
    for (int i = 0; i < call.inputs; ++i) {
        if (!arguments.operands[i].is_dense) arguments.operands[i].locate(item, status);
    }
    const auto operand = [&](int i) {
        const Access& access = arguments.operands[i];
        return Stored<Real>{
            static_cast<Real*>(access.data) + access.index_of(item) * access.item_step,
            access.entries, (call.complex_operands >> i & 1) != 0};
    };
    if (status == Status::ok) status = run_family<Kind>(work, call.routine, operand, parameters);
    if (status != Status::ok) blank_outputs(work.team, operand, call.inputs, call.operands);
    work.team.once([&] { arguments.status[item] = status; });
    return status;
}

}  // namespace sprat::cooperative
