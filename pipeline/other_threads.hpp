#pragma once

#include <sys/types.h>

#include <initializer_list>

namespace sprat::detail::pipeline {

/// Whether this process may have a thread that runs the user's code, apart from the caller and
/// those `excepted`. True if Linux does not say. It does not allocate.
bool has_other_threads(std::initializer_list<pid_t> excepted);

/// The number by which Linux knows the calling thread.
pid_t thread_number();

}  // namespace sprat::detail::pipeline
