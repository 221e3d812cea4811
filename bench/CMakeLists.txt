# Eigen's peers take minutes to compile.
add_executable(sprat-bench EXCLUDE_FROM_ALL cpu_rows.cpp eigen_peers.cpp inputs.cpp lapack_peers.cpp main.cpp robotics_peers.cpp
  robotics_rows.cpp row.cpp)
sprat_compile_operations(robotics_rows.cpp)
sprat_configure(sprat-bench)
target_link_libraries(sprat-bench PRIVATE sprat_support CLI11::CLI11 nlohmann_json::nlohmann_json
  lapacke openblas)
# GCC 12 warns inside its own AVX-512 headers.
set_source_files_properties(eigen_peers.cpp robotics_peers.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-march=native;-DNDEBUG;-w")

add_executable(sprat-latency latency.cpp)
sprat_configure(sprat-latency)
target_link_libraries(sprat-latency PRIVATE sprat_support)

if(SPRAT_CUDA)
  target_sources(sprat-bench PRIVATE cuda_rows.cpp vendor_peers.cpp)
  target_link_libraries(sprat-bench PRIVATE ${SPRAT_CUDA_RUNTIME} CUDA::cublas CUDA::cusolver)
else()
  target_sources(sprat-bench PRIVATE cuda_absent.cpp)
endif()
