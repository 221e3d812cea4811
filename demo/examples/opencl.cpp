// Runs opencl_kernel.clcpp on the default OpenCL device, and checks it against Sprat's CPU lanes.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <random>
#include <sprat/batch.hpp>

#include "demo/examples/example.hpp"

namespace {

using Square = sprat::Matrix<sprat::Complex<float>, 3>;
constexpr std::size_t count = 4000;

struct Results {
    std::vector<sprat::Vector<float, 3>> values{count};
    std::vector<Square> x{count};
    std::vector<sprat::Status> status{count};
};

cl::Program load_program() {
    const auto path = std::filesystem::read_symlink("/proc/self/exe").concat(".bc");
    std::ifstream file(path, std::ios::binary);
    if (!file) throw sprat::Error(path.string() + " is missing");
    const cl::Program::Binaries spir{{std::istreambuf_iterator<char>(file), {}}};
    cl::Program program(cl::Context::getDefault(), {cl::Device::getDefault()}, spir);
    program.build("-x spir -spir-std=1.2");
    return program;
}

Results on_device(std::vector<Square>& a, std::vector<Square>& b) {
    Results results;
    const auto buffer = [](auto& items) { return cl::Buffer(items.begin(), items.end(), false); };
    const cl::Buffer values = buffer(results.values);
    const cl::Buffer x = buffer(results.x);
    const cl::Buffer status = buffer(results.status);
    cl::KernelFunctor<cl::Buffer, cl::Buffer, cl::Buffer, cl::Buffer, cl::Buffer> transform(
        load_program(), "transform");
    transform(cl::EnqueueArgs(count), buffer(a), buffer(b), values, x, status);
    cl::copy(values, results.values.begin(), results.values.end());
    cl::copy(x, results.x.begin(), results.x.end());
    cl::copy(status, results.status.begin(), results.status.end());
    return results;
}

int run(const ExampleSettings& /*unused*/) {
    std::mt19937 random(1);
    std::normal_distribution<float> gaussian;
    std::vector<Square> a(count);
    std::vector<Square> b(count);
    for (std::size_t item = 0; item < count; ++item) {
        for (int i = 0; i < Square::size; ++i) {
            a[item][i] = {gaussian(random), gaussian(random)};
            b[item][i] = {gaussian(random), gaussian(random)};
        }
    }
    a[7](1, 0) = NAN;

    Results device;
    try {
        device = on_device(a, b);
    } catch (const cl::Error& error) {
        throw sprat::Error(std::string(error.what()) + " failed with OpenCL's error " +
                           std::to_string(error.err()));
    }
    Results cpu;
    std::vector<Square> vectors(count);
    using sprat::view;
    sprat::batch::eigh_transform(sprat::Cpu{}, view(a), view(b), view(cpu.values), view(vectors),
                                 view(cpu.x), cpu.status);

    std::size_t agreeing = 0;
    for (std::size_t item = 0; item < count; ++item) {
        const bool is_close =
            sprat::squared_norm(device.values[item] - cpu.values[item]) < 1e-10F &&
            sprat::squared_norm(device.x[item] - cpu.x[item]) < 1e-7F;
        if (device.status[item] == cpu.status[item] &&
            (is_close || cpu.status[item] != sprat::Status::ok))
            ++agreeing;
    }
    std::printf("%s: %zu of %zu agree with the CPU\n",
                cl::Device::getDefault().getInfo<CL_DEVICE_NAME>().c_str(), agreeing, count);
    return agreeing == count ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
    return run_example(argc, argv, "Sprat inside your own OpenCL kernel", {0, false, false}, run);
}
