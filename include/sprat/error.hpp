#pragma once

#include <stdexcept>

namespace sprat {

/// A call that was refused. The message names the cause, and no output was written.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// CUDA is absent from this build or machine, or one of its calls failed.
class CudaError : public Error {
public:
    using Error::Error;
};

}  // namespace sprat
