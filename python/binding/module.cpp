#include <sprat/error.hpp>

#include "python/binding/arrays.hpp"

NB_MODULE(_core, module) {  // NOLINT
    namespace nb = nanobind;
    nb::set_leak_warnings(false);  // Daemon threads keep their objects at exit.
    // The later one is tried first.
    const nb::exception<sprat::Error> error(module, "Error", PyExc_ValueError);
    const nb::exception<sprat::CudaError> cuda_error(module, "CudaError", PyExc_RuntimeError);
    module.attr("version") = SPRAT_VERSION;
    sprat::python::bind_catalogue(module);
    sprat::python::bind_batch(module);
    sprat::python::bind_pipeline(module);
}
