find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS
  binding/arrays.cpp binding/batch.cpp binding/module.cpp binding/pipeline.cpp)
sprat_configure(_core)
set_target_properties(_core PROPERTIES UNITY_BUILD ON)
target_link_libraries(_core PRIVATE sprat ${SPRAT_CUDA_RUNTIME})
# Other packages in the process bring CUDA runtimes of their own.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS _core LIBRARY DESTINATION sprat COMPONENT python)
