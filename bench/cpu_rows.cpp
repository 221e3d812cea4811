#include <sprat/batch.hpp>

#include "bench/eigen_peers.hpp"
#include "bench/row.hpp"

namespace sprat::bench {
namespace {

template <bool IsColumnMajor>
Measurement measure_batch(const Problem& problem) {
    demo::Job ours = problem.generate();
    const std::vector<ArrayView> operands =
        IsColumnMajor ? as_column_major(ours.operands()) : ours.operands();
    const demo::Job theirs = ours;
    std::vector<void*> pointers;
    for (const ArrayView& view : theirs.operands()) pointers.push_back(view.data);
    const EigenPeer peer = eigen_peer(problem.operation, problem.scalar, problem.size);

    Measurement result = race(
        [&] {
            return time_us([&] { batch::run(Cpu{}, ours.operation(), operands, ours.status()); });
        },
        {{peer.name, [&] { return time_us([&] { peer.run(pointers.data(), problem.count); }); }}});
    verify_sprat(ours, IsColumnMajor);
    verify_peer(peer.name, theirs);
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
        for (const std::size_t count : {100, 1'000'000}) {
            rows.push_back(make_row("cpu/batch", {operation, ScalarType::float32, 3, count},
                                    measure_batch<false>));
        }
    }
    rows.push_back(
        make_row("cpu/batch", {"svd", ScalarType::float32, 3, 4000}, measure_batch<false>));
    rows.push_back(
        make_row("cpu/batch", {"eigh", ScalarType::complex64, 3, 4000}, measure_batch<false>));
    for (const int size : {3, 4})
        rows.push_back(
            make_row("cpu/batch", {"eig", ScalarType::float32, size, 4000}, measure_batch<false>));
    return rows;
}

}  // namespace sprat::bench
