target_sources(sprat PRIVATE
  kernels/arguments.cpp kernels/compiled.cpp kernels/names.cpp kernels/operation.cpp kernels/overlap.cpp
  kernels/parameters.cpp kernels/registry.cpp kernels/cpu/dispatch.cpp kernels/cpu/driver.cpp kernels/cpu/mover.cpp
  kernels/cpu/by_column.cpp kernels/cpu/fork_mark.cpp kernels/cpu/thread_pool.cpp
  kernels/cpu/work_stack.cpp)
sprat_configure_kernels(sprat)

set(instruction_sets baseline)
set(cpu_parts Unrolled Compact CompactComplex CompactMedium)
set(gpu_parts Small SmallComplex Medium Determinants CompactEig)
if(SPRAT_FEW_KERNELS)
  set(cpu_parts CompactFew)
  set(gpu_parts CompactSmall)
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # Whatever a parent project's flags allow, the library itself runs on any x86-64.
  target_compile_options(sprat PRIVATE -march=x86-64 -mno-avx)
  # Few machines still need the baseline, so it is built for a short compile time.
  set(baseline_flags -march=x86-64 -mno-avx -O1)
  set(avx2_flags -march=x86-64 -mavx2 -mfma -mno-avx512f)
  set(avx512_flags -march=x86-64 -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # Up to 10% quicker with 32 registers, and slower with 16.
    list(APPEND avx512_flags -fschedule-insns -fsched-pressure)
    # Compact code copies whole matrices. `rep movs` is slow for that, and so are half registers.
    foreach(name baseline avx2 avx512)
      set(${name}_compact_flags -mmemcpy-strategy=vector_loop:-1:align)
    endforeach()
    if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
      list(APPEND avx2_compact_flags -mmove-max=256 -mstore-max=256)
    endif()
  endif()
  if(SPRAT_NATIVE)
    set(baseline_flags -march=native -mtune=generic)
  elseif(NOT SPRAT_FEW_KERNELS)
    list(APPEND instruction_sets avx2 avx512)
    target_compile_definitions(sprat PRIVATE SPRAT_WITH_WIDE_LANES)
  endif()
endif()

function(sprat_add_kernels name part source)
  set(target sprat_${name}_${part})
  add_library(${target} OBJECT ${source})
  sprat_configure(${target})
  sprat_configure_kernels(${target})
  target_include_directories(${target} PRIVATE ${SPRAT_INCLUDE_FOLDERS})
  target_compile_options(${target} PRIVATE -DSPRAT_DETAIL_LIBRARY_KERNELS ${ARGN})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_sources(sprat PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

# The parts of a builtins.hpp. Sanitizer builds leave them uninstrumented: that would take half an
# hour, and the tests' custom operations and one-matrix calls instrument the same code.
function(sprat_add_parts name source)
  foreach(part IN LISTS ARGN)
    set(flags -DSPRAT_PART=${part} -DSPRAT_TABLE=${name} ${${name}_flags})
    if(part MATCHES Compact OR -O1 IN_LIST flags)
      list(APPEND flags -DSPRAT_DETAIL_COMPACT ${${name}_compact_flags})
    endif()
    if(CMAKE_CXX_FLAGS MATCHES -fsanitize AND NOT name STREQUAL cuda)
      list(APPEND flags -fno-sanitize=all -g0)
    endif()
    foreach(real double float)
      sprat_add_kernels(${name} ${part}_${real} ${source} -DSPRAT_REAL=${real} ${flags})
    endforeach()
  endforeach()
endfunction()

if(SPRAT_CUDA)
  sprat_add_parts(cuda kernels/cuda/builtins.cu ${gpu_parts})
endif()
foreach(name IN LISTS instruction_sets)
  sprat_add_parts(${name} kernels/cpu/builtins.cpp ${cpu_parts})
endforeach()

# In spite of `flatten`, GCC's usual limit leaves calls in the teams' inner loops.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  set(team_flags -finline-limit=2000)
endif()
# The types of kernels/teams.hpp.
foreach(type ComplexDouble ComplexFloat Double Float)
  if(SPRAT_CUDA)
    sprat_add_kernels(cuda ${type} kernels/cuda/teams.cu -DSPRAT_TYPE=${type})
  endif()
  foreach(name IN LISTS instruction_sets)
    sprat_add_kernels(${name} ${type} kernels/cpu/teams.cpp -DSPRAT_TYPE=${type} -DSPRAT_TABLE=${name}
                      ${${name}_flags} ${team_flags})
  endforeach()
endforeach()

if(SPRAT_CUDA)
  target_sources(sprat PRIVATE kernels/cuda/launch.cpp)
  # A user's kernels must be registered with the runtime that launches them.
  if(BUILD_SHARED_LIBS)
    target_link_libraries(sprat PUBLIC ${SPRAT_CUDA_RUNTIME})
  else()
    target_link_libraries(sprat PRIVATE ${SPRAT_CUDA_RUNTIME})
  endif()
else()
  target_sources(sprat PRIVATE kernels/cuda/absent.cpp)
endif()
