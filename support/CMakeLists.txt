# What the program, the tests and the benchmarks share.
find_package(CLI11 REQUIRED GLOBAL)
find_package(Eigen3 REQUIRED NO_MODULE GLOBAL)
find_package(fmt REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)

add_library(sprat_support STATIC arena.cpp check.cpp contracts.cpp
  job.cpp job_files.cpp npy.cpp)
sprat_configure(sprat_support)
# Checks are off every timed path, and slow to optimise or instrument.
set_source_files_properties(contracts.cpp PROPERTIES COMPILE_OPTIONS "-O1;-g0;-fno-sanitize=all")
target_link_libraries(sprat_support PUBLIC sprat Eigen3::Eigen fmt::fmt-header-only Threads::Threads)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize=address)
  # Otherwise Eigen allocates in one way in instrumented files, and in another in the rest.
  target_compile_definitions(sprat_support PUBLIC EIGEN_MALLOC_ALREADY_ALIGNED=0)
endif()
