// Only compiled. The test expects a warning for each of the five calls.
#include <sprat/pipeline.hpp>

// NOLINTBEGIN
void ignore_replies(sprat::Pipeline<sprat::ops::Invert<float, 2>>& typed,
                    sprat::RuntimePipeline& untyped, const sprat::Matrix<float, 2>& a) {
    typed.submit(sprat::one_for_all(a, 1));
    typed.process(sprat::one_for_all(a, 1));
    typed.acquire(1);
    untyped.poll();
    untyped.acquire(1);
}
// NOLINTEND
