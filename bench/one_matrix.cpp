#include "support/one_matrix.hpp"

#include "bench/cpu_race.hpp"

namespace sprat::bench {

void run_one_at_a_time(support::Job& job) {
    support::with_one_matrix_call(job.operation(), job.operands(), job.status().data(),
                                  [count = job.count()](auto call) {
                                      for (std::size_t i = 0; i < count; ++i) call(i);
                                  });
}

}  // namespace sprat::bench
