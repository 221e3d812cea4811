// `sprat::eigh` and two products inside your own CUDA kernel: B in the eigenbasis of A, VᵀBV.
// Only <sprat/math/all.hpp> is needed, and nothing is linked for it.
//
//   sprat-own-kernel [--backend B] [--out VALUES.npy]
#include <cstdio>
#include <memory>
#include <random>
#include <sprat/error.hpp>
#include <sprat/math/all.hpp>

#include "demo/examples/example.hpp"
#include "support/npy.hpp"

namespace {

using Matrix = sprat::Matrix<float, 3>;

struct Problem {
    Matrix a;
    Matrix b;
    sprat::Vector<float, 3> values;
    Matrix transformed;
    sprat::Status status;
};

__host__ __device__ void solve(Problem& problem) {
    const auto [values, vectors, status] = sprat::eigh(problem.a);
    problem.values = values;
    problem.transformed = sprat::transpose(vectors) * problem.b * vectors;
    problem.status = status;
}

__global__ void solve_all(Problem* problems, unsigned count) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) solve(problems[i]);
}

void check(cudaError_t result) {
    if (result != cudaSuccess)
        throw sprat::CudaError(std::string("CUDA: ") + cudaGetErrorString(result));
}

void solve_on_gpu(std::vector<Problem>& problems) {
    const std::size_t bytes = problems.size() * sizeof(Problem);
    Problem* device = nullptr;
    check(cudaMalloc(&device, bytes));
    const std::unique_ptr<void, cudaError_t (*)(void*)> owner(device, cudaFree);
    check(cudaMemcpy(device, problems.data(), bytes, cudaMemcpyHostToDevice));
    solve_all<<<problems.size() / 128 + 1, 128>>>(device, problems.size());
    check(cudaGetLastError());
    check(cudaMemcpy(problems.data(), device, bytes, cudaMemcpyDeviceToHost));
}

int run(const ExampleSettings& settings) {
    // With B = A², the answer is Λ², which makes it easy to check.
    std::mt19937 random(1);
    std::normal_distribution<float> gaussian;
    std::vector<Problem> problems(4000);
    for (Problem& problem : problems) {
        for (float& entry : problem.a.elements) entry = gaussian(random);
        problem.a = sprat::from_lower(problem.a);
        problem.b = problem.a * problem.a;
    }

    int gpus = 0;
    const bool has_gpu = cudaGetDeviceCount(&gpus) == cudaSuccess;
    const bool uses_gpu = settings.backend == sprat::Backend::cuda ||
                          (settings.backend == sprat::Backend::automatic && has_gpu);
    if (uses_gpu) {
        solve_on_gpu(problems);
    } else {
        for (Problem& problem : problems) solve(problem);
    }

    std::size_t right = 0;
    sprat::support::Table table{2, {}};
    for (const Problem& problem : problems) {
        Matrix error = problem.transformed;
        for (int i = 0; i < 3; ++i) {
            error(i, i) -= problem.values[i] * problem.values[i];
            table.values.insert(table.values.end(), {problem.values[i], problem.transformed(i, i)});
        }
        if (problem.status == sprat::Status::ok &&
            sprat::squared_norm(error) < 1e-11F * sprat::squared_norm(problem.b))
            ++right;
    }
    std::printf("%s: %zu of %zu right\n", uses_gpu ? "in a CUDA kernel" : "in a host loop", right,
                problems.size());
    if (!settings.out.empty()) sprat::support::write_table(settings.out, table);
    return right == problems.size() ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
    return run_example(argc, argv, "Sprat inside your own kernel", {0}, run);
}
