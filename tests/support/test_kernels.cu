#include "support/one_matrix.hpp"
#include "tests/support/test_kernels.hpp"

namespace sprat::test {
namespace {

using detail::cuda::check;

template <class Call>
__global__ void for_each_item(Call call, std::size_t count) {
    const std::size_t item = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (item < count) call(item);
}

__global__ void write_to(int* address) { *address = 1; }

__global__ void do_nothing() {}

__global__ void occupy(volatile int* flags) {
    if (threadIdx.x == 0) {
        flags[1 + blockIdx.x] = 1;
        constexpr long long give_up_cycles = 20'000'000'000;
        const long long start = clock64();
        while (flags[0] == 0 && clock64() - start < give_up_cycles) __nanosleep(100'000);
    }
    __syncthreads();
}

}  // namespace

bool launch_one_matrix_calls(const Operation& operation, const support::DeviceJob& job) {
    bool was_launched = false;
    const std::size_t count = job.status().size();
    support::with_one_matrix_call(operation, job.operands(), job.status().data(), [&](auto call) {
        for_each_item<<<count / 64 + 1, 64>>>(call, count);
        was_launched = true;
    });
    return was_launched;
}

void launch_illegal_access() { write_to<<<1, 1>>>(nullptr); }

void launch_fresh_kernel(cudaStream_t stream) { do_nothing<<<1, 1, 0, stream>>>(); }

GpuHog::GpuHog() {
    constexpr int threads = 512;
    int multiprocessors = 0;
    int resident = 0;
    check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0), "sizing");
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, occupy, threads, 0), "sizing");
    const int blocks = multiprocessors * resident;
    int* flags = nullptr;
    check(cudaMallocHost(&flags, (1 + blocks) * sizeof(int)), "allocating");
    std::fill_n(flags, 1 + blocks, 0);
    flags_ = flags;
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
    occupy<<<blocks, threads, 0, stream_>>>(flags_);
    check(cudaGetLastError(), "launching");
    for (int block = 1; block <= blocks; ++block) {
        while (flags_[block] == 0) {
        }
    }
}

void GpuHog::release() { flags_[0] = 1; }

GpuHog::~GpuHog() {
    release();
    cudaStreamSynchronize(stream_);
    cudaStreamDestroy(stream_);
    cudaFreeHost(const_cast<int*>(flags_));
}

}  // namespace sprat::test
