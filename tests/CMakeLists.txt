find_package(Catch2 REQUIRED)

add_library(sprat_test_support STATIC
  support/main.cpp support/target.cpp pipeline/rig.cpp)
sprat_configure(sprat_test_support)
target_link_libraries(sprat_test_support PUBLIC sprat_support Catch2::Catch2)

# Apart from the rest, since it has nothing that is compiled for this machine's processor alone.
add_executable(sprat-math-tests
  math/catalogue_test.cpp math/eig_test.cpp math/eigh_test.cpp math/families.cpp math/kalman_test.cpp math/large_test.cpp
  math/one_matrix_test.cpp math/solve_test.cpp math/svd_test.cpp math/triangular_test.cpp math/units_test.cpp)
add_executable(sprat-tests
  kernels/aliasing_test.cpp kernels/batch_test.cpp kernels/custom_test.cpp kernels/eigen_adapter_test.cpp
  kernels/formula_test.cpp kernels/layout_test.cpp kernels/refusal_test.cpp kernels/stack_test.cpp
  pipeline/deadline_test.cpp pipeline/frames_test.cpp pipeline/misuse_test.cpp
  pipeline/overload_test.cpp pipeline/polling_test.cpp pipeline/settings_test.cpp
  pipeline/stop_test.cpp)
sprat_compile_operations(kernels/custom_test.cpp kernels/formula_test.cpp)
foreach(target sprat-math-tests sprat-tests)
  sprat_configure(${target})
  target_link_libraries(${target} PRIVATE sprat_test_support)
  # Tests spend their time in the library, so quick compilation matters more.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
endforeach()
target_compile_options(sprat_test_support PRIVATE -O1)

add_executable(sprat-scenarios pipeline/process_scenarios.cpp)
sprat_configure(sprat-scenarios)
target_link_libraries(sprat-scenarios PRIVATE sprat Threads::Threads)

if(SPRAT_CUDA)
  add_library(sprat_test_kernels STATIC support/eigen_kernel.cu support/team_cases.cu support/test_kernels.cu)
  # Eigen 3.4 needs both in device code.
  set_source_files_properties(support/eigen_kernel.cu PROPERTIES COMPILE_OPTIONS "--expt-relaxed-constexpr;-diag-suppress=20012")
  sprat_configure(sprat_test_kernels)
  target_link_libraries(sprat_test_kernels PUBLIC sprat_support ${SPRAT_CUDA_RUNTIME})
  target_sources(sprat-tests PRIVATE kernels/cuda_test.cpp pipeline/cuda_test.cpp)
  target_link_libraries(sprat-tests PRIVATE sprat_test_kernels)
  target_link_libraries(sprat-scenarios PRIVATE sprat_test_kernels)
endif()

if(CMAKE_CXX_FLAGS MATCHES -fsanitize=thread)
  set(tsan_settings "TSAN_OPTIONS=halt_on_error=1 suppressions=${CMAKE_CURRENT_SOURCE_DIR}/tsan.supp")
endif()

# A hang fails by its timeout. Without a GPU, the cuda tests exit with 77.
function(sprat_add_test backend name)
  add_test(NAME ${backend}/${name} COMMAND ${ARGN})
  set_tests_properties(${backend}/${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77
    ENVIRONMENT "SPRAT_TEST_BACKEND=${backend};SPRAT_TEST_SCENARIO=${name};${tsan_settings}")
endfunction()

set(chosen "~[gpu]")
if(CMAKE_CXX_FLAGS MATCHES -fsanitize=thread)
  string(APPEND chosen "~[every_kernel]")
endif()
sprat_add_test(cpu math sprat-math-tests)
sprat_add_test(cuda math sprat-math-tests "[backend]")
sprat_add_test(cpu suite sprat-tests "${chosen}")
sprat_add_test(cuda suite sprat-tests "[gpu],[backend]")
foreach(backend cpu cuda)
  foreach(scenario static exit_in_flight exit_from_callback hostile_scheduler paused)
    sprat_add_test(${backend} ${scenario} sprat-scenarios)
  endforeach()
endforeach()
sprat_add_test(cuda sticky_error sprat-scenarios)

if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  # Instrumenting Eigen's templates takes minutes, and they are not under test.
  set_property(SOURCE math/eig_test.cpp math/eigh_test.cpp math/families.cpp math/kalman_test.cpp
    math/large_test.cpp math/solve_test.cpp math/svd_test.cpp math/triangular_test.cpp math/units_test.cpp
    APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=all -g0)
  return()  # The rest replace malloc, fork with threads running, or test other builds.
endif()

add_executable(sprat-allocation-tests pipeline/allocation_test.cpp)
sprat_configure(sprat-allocation-tests)
target_link_libraries(sprat-allocation-tests PRIVATE sprat_test_support ${CMAKE_DL_LIBS})
sprat_add_test(cpu allocation sprat-allocation-tests)
sprat_add_test(cuda allocation sprat-allocation-tests "[backend]")

add_executable(sprat-thread-tests pipeline/threads_test.cpp)
sprat_configure(sprat-thread-tests)
target_link_libraries(sprat-thread-tests PRIVATE sprat_test_support)
sprat_add_test(cpu threads sprat-thread-tests)
sprat_add_test(cuda threads sprat-thread-tests "[backend]")

sprat_add_test(cpu ignored_replies ${CMAKE_CXX_COMPILER} -std=c++17 -fsyntax-only -I${PROJECT_SOURCE_DIR}/include
  ${CMAKE_CURRENT_SOURCE_DIR}/pipeline/ignored_replies.cpp)
string(REPEAT "-Wunused-(result|value).*" 5 five_warnings)
set_tests_properties(cpu/ignored_replies PROPERTIES PASS_REGULAR_EXPRESSION ${five_warnings})

if(SPRAT_FEW_KERNELS)
  return()
endif()
# Debian's NumPy belongs to Debian's interpreter, which may not be the first on the path.
find_program(SPRAT_PYTHON python3 HINTS /usr/bin REQUIRED)
foreach(folder demo package)
  sprat_add_test(cpu ${folder} ${CMAKE_COMMAND} -E env SPRAT_BUILD=${PROJECT_BINARY_DIR}
    ${SPRAT_PYTHON} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
endforeach()
