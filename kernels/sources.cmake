target_sources(sprat PRIVATE
  kernels/arguments.cpp kernels/compiled.cpp kernels/names.cpp kernels/operation.cpp
  kernels/registry.cpp kernels/cpu/dispatch.cpp kernels/cpu/driver.cpp kernels/cpu/mover.cpp)
sprat_configure_kernels(sprat)

set(instruction_sets baseline)
set(parts UnrolledDouble UnrolledFloat CompactDouble CompactFloat MixedDouble MixedFloat
  MediumDouble MediumFloat)
if(SPRAT_FEW_KERNELS)
  set(parts CompactDouble CompactFloat)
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
    # Compact code copies whole matrices, for which `rep movs` is slow.
    set(compact_cpu_flags -mmemcpy-strategy=vector_loop:-1:align)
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
  target_compile_options(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_sources(sprat PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

# The parts of kernels/builtins.hpp. Sanitizer builds leave them uninstrumented: that would take half
# an hour, and the tests' custom operations and one-matrix calls instrument the same code.
foreach(part IN LISTS parts)
  set(targets ${instruction_sets})
  if(SPRAT_CUDA AND NOT part MATCHES Medium)
    list(PREPEND targets cuda)
  endif()
  foreach(name IN LISTS targets)
    set(flags -DSPRAT_PART=${part} -DSPRAT_TABLE=${name} ${${name}_flags})
    if(part MATCHES "Compact|Medium" OR (part MATCHES Mixed AND NOT name STREQUAL cuda) OR
       -O1 IN_LIST flags)
      list(APPEND flags -DSPRAT_COMPACT_CODE $<$<COMPILE_LANGUAGE:CXX>:${compact_cpu_flags}>)
    endif()
    if(CMAKE_CXX_FLAGS MATCHES -fsanitize AND NOT name STREQUAL cuda)
      list(APPEND flags -fno-sanitize=all -g0)
    endif()
    if(name STREQUAL cuda)
      sprat_add_kernels(${name} ${part} kernels/cuda/builtins.cu ${flags})
    else()
      sprat_add_kernels(${name} ${part} kernels/cpu/builtins.cpp ${flags})
    endif()
  endforeach()
endforeach()

# The types of kernels/teams.hpp.
foreach(type ComplexDouble ComplexFloat Double Float)
  if(SPRAT_CUDA)
    sprat_add_kernels(cuda ${type} kernels/cuda/teams.cu -DSPRAT_TYPE=${type})
  endif()
  foreach(name IN LISTS instruction_sets)
    sprat_add_kernels(${name} ${type} kernels/cpu/teams.cpp -DSPRAT_TYPE=${type} -DSPRAT_TABLE=${name} ${${name}_flags})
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
