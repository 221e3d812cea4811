find_package(nanoflann REQUIRED)

add_library(sprat_example_support STATIC cloud.cpp example.cpp tracking_data.cpp)
sprat_configure(sprat_example_support)
target_link_libraries(sprat_example_support PUBLIC sprat_support PRIVATE CLI11::CLI11 nanoflann::nanoflann)

function(sprat_add_example name source)
  add_executable(${name} ${source})
  sprat_configure(${name})
  target_link_libraries(${name} PRIVATE sprat_example_support)
endfunction()

sprat_add_example(sprat-tracking tracking.cpp)
sprat_add_example(sprat-gicp gicp.cpp)
sprat_compile_operations(tracking.cpp gicp.cpp)
if(SPRAT_CUDA)
  sprat_add_example(sprat-own-kernel own_kernel.cu)
endif()
sprat_add_example(sprat-event-loop event_loop.cpp)

# OpenCL C cannot take templates, so clang compiles the kernel to SPIR beforehand.
find_package(OpenCL)
find_program(SPRAT_OPENCL_COMPILER clang-15)
if(OpenCL_FOUND AND SPRAT_OPENCL_COMPILER)
  set(kernel ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/sprat-opencl.bc)
  add_custom_command(OUTPUT ${kernel} DEPENDS opencl_kernel.clcpp DEPFILE opencl_kernel.d
    COMMAND ${SPRAT_OPENCL_COMPILER} -cl-std=clc++2021 -target spir64 -c -emit-llvm -MD -MF opencl_kernel.d
            -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/opencl_kernel.clcpp -o ${kernel})
  sprat_add_example(sprat-opencl opencl.cpp)
  target_sources(sprat-opencl PRIVATE ${kernel})
  target_link_libraries(sprat-opencl PRIVATE OpenCL::OpenCL)
endif()
