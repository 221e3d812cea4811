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
