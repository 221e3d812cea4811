#include "tests/math/one_matrix.hpp"

#include "bench/cpu_race.hpp"

namespace sprat::bench {

void run_one_at_a_time(demo::Job& job) {
    test::with_one_matrix_call(job.operation(), job.operands(), job.status().data(),
                               [count = job.count()](auto call) {
                                   for (std::size_t i = 0; i < count; ++i) call(i);
                               });
}

}  // namespace sprat::bench
