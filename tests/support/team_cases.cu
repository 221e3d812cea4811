#include <sprat/sprat.hpp>

#include "support/device_job.hpp"
#include "tests/support/test_kernels.hpp"

namespace sprat::test {
namespace {

constexpr int block_threads = 96;

/// A goes through shared memory, as it would from an earlier step of the user's kernel.
template <class Op, int Threads, class First, class... Others>
__global__ void user_kernel(std::size_t count, Status* status, const First* a, Others*... others) {
    constexpr int team_threads = Threads == 64 ? block_threads : Threads;
    constexpr int teams = block_threads / team_threads;
    using Routine =
        std::conditional_t<Threads == 64, BlockOperation<Op>, WarpOperation<Op, Threads>>;
    extern __shared__ __align__(16) unsigned char storage[];
    __shared__ First staged[teams];
    const int team = static_cast<int>(threadIdx.x) / team_threads;
    const int rank = static_cast<int>(threadIdx.x) % team_threads;
    const Routine routine(reinterpret_cast<typename Routine::TempStorage*>(storage)[team]);
    for (std::size_t item = blockIdx.x * teams + team; item < count;
         item += std::size_t{gridDim.x} * teams) {
        for (int i = rank; i < First::size; i += team_threads) staged[team][i] = a[item][i];
        const Status result = routine(staged[team], others[item]...);
        if (rank == team_threads - 1) status[item] = result;
    }
}

template <class Op, int Threads, class... Operands, std::size_t... Index>
void launch(const support::DeviceJob& job, Signature<Operands...> /*unused*/,
            std::index_sequence<Index...> /*unused*/) {
    const auto kernel = [](const auto* a, auto*... others) {
        return user_kernel<Op, Threads, std::decay_t<decltype(*a)>,
                           std::decay_t<decltype(*others)>...>;
    }(static_cast<typename Operands::Item*>(nullptr)...);
    constexpr int bytes = std::max(block_threads / Threads, 1) *
                          sizeof(typename WarpOperation<Op, Threads>::TempStorage);
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    kernel<<<2, block_threads, bytes>>>(
        job.status().size(), job.status().data(),
        static_cast<typename Operands::Item*>(job.operands()[Index].data)...);
    detail::cuda::check(cudaGetLastError(), "launching");
}

template <class Op, int Threads>
TeamCase team_case() {
    return {operation_of<Op>(), [](const support::DeviceJob& job) {
                launch<Op, Threads>(job, typename Op::Signature{},
                                    std::make_index_sequence<Op::Signature::size>{});
            }};
}

}  // namespace

std::vector<TeamCase> team_cases() {
    return {team_case<ops::Eigh<float, 40>, 64>(),
            team_case<ops::Invert<double, 12>, 32>(),
            team_case<ops::InvertMultiply<float, 7>, 8>(),
            team_case<ops::LeastSquaresWithRank<float, 20, 9, 9>, 16>(),
            team_case<ops::Multiply<float, 5>, 32>(),
            team_case<ops::Multiply<double, 35>, 64>(),
            team_case<ops::Svd<Complex<float>, 20, 9>, 16>()};
}

}  // namespace sprat::test
