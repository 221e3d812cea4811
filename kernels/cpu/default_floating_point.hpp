#pragma once

#if defined(__x86_64__)
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace sprat::detail::cpu {

/// While it lives, this thread rounds to nearest, keeps subnormals and traps nothing. Afterwards
/// the caller's mode and flags are back.
class DefaultFloatingPoint {
public:
#if defined(__x86_64__)
    DefaultFloatingPoint() : saved_(_mm_getcsr()) { _mm_setcsr(_MM_MASK_MASK); }
    ~DefaultFloatingPoint() { _mm_setcsr(saved_); }
#else
    DefaultFloatingPoint() {
        std::fegetenv(&saved_);
        std::fesetenv(FE_DFL_ENV);
    }
    ~DefaultFloatingPoint() { std::fesetenv(&saved_); }
#endif
    DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
    DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;

private:
#if defined(__x86_64__)
    unsigned saved_;  // `fegetenv` would also save the x87 unit, at ten times the cost.
#else
    std::fenv_t saved_;
#endif
};

}  // namespace sprat::detail::cpu
