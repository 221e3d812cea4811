#include <sprat/eigen.hpp>
#include <sprat/math/invert.hpp>

#include "tests/support/test_kernels.hpp"

namespace sprat::test {
namespace {

using Square = Eigen::Matrix<float, 3, 3, Eigen::RowMajor>;

__global__ void invert_each(const Square* a, Square* x, Status* status) {
    const auto inverse = invert(from_eigen(a[blockIdx.x]));
    x[blockIdx.x] = to_eigen(inverse.x);
    status[blockIdx.x] = inverse.status;
}

}  // namespace

void launch_inverses_through_eigen(const support::DeviceJob& job) {
    invert_each<<<job.status().size(), 1>>>(static_cast<const Square*>(job.operands()[0].data),
                                            static_cast<Square*>(job.operands()[1].data),
                                            job.status().data());
}

}  // namespace sprat::test
