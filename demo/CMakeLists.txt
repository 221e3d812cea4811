find_package(CLI11 REQUIRED GLOBAL)
find_package(Eigen3 REQUIRED NO_MODULE GLOBAL)
find_package(fmt REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)

add_library(sprat_support STATIC support/check.cpp support/contracts.cpp
  support/job.cpp support/job_files.cpp support/npy.cpp)
sprat_configure(sprat_support)
# Checks are off every timed path, and slow to optimise or instrument.
set_source_files_properties(support/contracts.cpp PROPERTIES COMPILE_OPTIONS "-O1;-g0;-fno-sanitize=all")
target_link_libraries(sprat_support PUBLIC sprat Eigen3::Eigen fmt::fmt-header-only Threads::Threads)

add_executable(sprat_program
  program/demo_command.cpp program/demo_summary.cpp program/main.cpp
  program/operation_settings.cpp program/result_folder.cpp program/run_command.cpp)
sprat_configure(sprat_program)
target_compile_options(sprat_program PRIVATE -O1)
set_target_properties(sprat_program PROPERTIES OUTPUT_NAME sprat
  INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
target_link_libraries(sprat_program PRIVATE sprat_support CLI11::CLI11 nlohmann_json::nlohmann_json)
install(TARGETS sprat_program)

if(SPRAT_BUILD_TESTS AND NOT SPRAT_FEW_KERNELS)
  add_subdirectory(examples)
endif()
