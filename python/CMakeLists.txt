find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS
  binding/arrays.cpp binding/batch.cpp binding/catalogue.cpp binding/module.cpp binding/pipeline.cpp)
sprat_configure(_core)
set_target_properties(_core PROPERTIES UNITY_BUILD ON)
target_link_libraries(_core PRIVATE sprat ${SPRAT_CUDA_RUNTIME})
# Other packages in the process bring CUDA runtimes of their own.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS _core LIBRARY DESTINATION sprat COMPONENT python)

add_custom_command(TARGET _core POST_BUILD BYPRODUCTS _operations.py
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=$<TARGET_FILE_DIR:_core>
          ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/write_operations.py _operations.py)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_operations.py DESTINATION sprat COMPONENT python)
