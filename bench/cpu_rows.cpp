#include <sprat/batch.hpp>

#include "bench/eigen_peers.hpp"
#include "bench/inputs.hpp"
#include "bench/lapack_peers.hpp"
#include "bench/row.hpp"

namespace sprat::bench {
namespace {

void keep_inputs(const demo::Job& /*job*/) {}

/// Peers are checked before `ChangeInputs`, since some go wrong on hard inputs.
template <bool IsColumnMajor, void (*ChangeInputs)(const demo::Job&) = keep_inputs>
Measurement measure_batch(const Problem& problem) {
    demo::Job ours = problem.generate();
    const std::vector<ArrayView> operands =
        IsColumnMajor ? as_column_major(ours.operands()) : ours.operands();
    const demo::Job theirs = ours;
    std::vector<void*> pointers;
    for (const ArrayView& view : theirs.operands()) pointers.push_back(view.data);
    std::vector<CpuPeer> peers = lapack_peers(problem.operation, problem.scalar, problem.size);
    peers.push_back(eigen_peer(problem.operation, problem.scalar, problem.size));
    std::vector<Contender> contenders;
    for (const CpuPeer& peer : peers) {
        const auto run = [&] { peer.run(pointers.data(), problem.count); };
        run();
        verify_peer(peer.name, theirs);
        contenders.push_back({peer.name, [=] { return time_us(run); }});
    }
    ChangeInputs(ours);
    ChangeInputs(theirs);
    Measurement result = race(
        [&] {
            return time_us([&] { batch::run(Cpu{}, ours.operation(), operands, ours.status()); });
        },
        contenders);
    verify_sprat(ours, IsColumnMajor);
    return result;
}

}  // namespace

std::vector<Row> cpu_rows() {
    std::vector<Row> rows;
    for (const char* operation : {"invert", "invert_multiply", "cholesky", "eigh"}) {
        for (const ScalarType scalar : {ScalarType::float32, ScalarType::float64}) {
            for (const int size : {2, 3, 4, 6, 7}) {
                rows.push_back(
                    make_row("cpu/batch", {operation, scalar, size, 4000}, measure_batch<false>));
            }
        }
        rows.push_back(make_row("cpu/column_major", {operation, ScalarType::float32, 3, 4000},
                                measure_batch<true>));
        for (const std::size_t count : {1, 100, 40'000, 1'000'000}) {
            rows.push_back(make_row("cpu/batch", {operation, ScalarType::float32, 3, count},
                                    measure_batch<false>));
        }
        for (const int size : {3, 4, 6, 16, 48}) {
            const Problem problem{operation, ScalarType::float32, size,
                                  size <= max_lane_size ? 4000U : 256U};
            rows.push_back(
                make_row("cpu/clustered", problem, measure_batch<false, cluster_spectra>));
            rows.push_back(make_row("cpu/failing", problem, measure_batch<false, spoil_a_tenth>));
        }
    }
    rows.push_back(
        make_row("cpu/batch", {"svd", ScalarType::float32, 3, 4000}, measure_batch<false>));
    rows.push_back(
        make_row("cpu/batch", {"eigh", ScalarType::complex64, 3, 4000}, measure_batch<false>));
    for (const int size : {3, 4})
        rows.push_back(
            make_row("cpu/batch", {"eig", ScalarType::float32, size, 4000}, measure_batch<false>));
    rows.push_back(
        make_row("cpu/batch", {"invert", ScalarType::float32, 16, 4000}, measure_batch<false>));
    for (const ScalarType scalar : {ScalarType::float32, ScalarType::float64})
        rows.push_back(make_row("cpu/batch", {"eigh", scalar, 64, 500}, measure_batch<false>));
    for (const Problem& problem : every_size(256))
        rows.push_back(make_row("cpu/batch", problem, measure_batch<false>));
    return rows;
}

}  // namespace sprat::bench
