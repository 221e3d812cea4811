# Eigen's peers take minutes to compile.
add_executable(sprat-bench EXCLUDE_FROM_ALL cpu_race.cpp cpu_rows.cpp cpu_sweep.cpp main.cpp
  one_matrix.cpp peers/robotics.cpp robotics_rows.cpp row.cpp sweep.cpp)
sprat_compile_operations(robotics_rows.cpp)
sprat_configure(sprat-bench)
target_link_libraries(sprat-bench PRIVATE sprat_support CLI11::CLI11 nlohmann_json::nlohmann_json
  lapacke openblas)

foreach(type float64 float32 complex128 complex64)
  add_library(sprat_peers_${type} OBJECT EXCLUDE_FROM_ALL peers/cpu.cpp)
  sprat_configure(sprat_peers_${type})
  target_compile_definitions(sprat_peers_${type} PRIVATE SPRAT_TYPE=${${type}})
  target_link_libraries(sprat_peers_${type} PRIVATE Eigen3::Eigen)
  target_link_libraries(sprat-bench PRIVATE sprat_peers_${type})
endforeach()
# GCC 12 warns inside its own AVX-512 headers.
set_source_files_properties(one_matrix.cpp peers/cpu.cpp peers/robotics.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-march=native;-DNDEBUG;-w")

add_executable(sprat-latency latency.cpp)
sprat_configure(sprat-latency)
target_link_libraries(sprat-latency PRIVATE sprat_support)

if(SPRAT_CUDA)
  target_sources(sprat-bench PRIVATE cuda_batches.cpp cuda_frames.cpp cuda_rows.cpp
    peers/vendor.cpp peers/vendor_routines.cpp)
  target_link_libraries(sprat-bench PRIVATE ${SPRAT_CUDA_RUNTIME} CUDA::cublas CUDA::cusolver)
else()
  target_sources(sprat-bench PRIVATE cuda_absent.cpp)
endif()
