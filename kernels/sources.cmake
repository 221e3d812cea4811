target_sources(sprat PRIVATE
  kernels/arguments.cpp kernels/compiled.cpp kernels/names.cpp kernels/operation.cpp
  kernels/registry.cpp kernels/cpu/dispatch.cpp kernels/cpu/driver.cpp kernels/cpu/mover.cpp)
sprat_configure_kernels(sprat)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # Whatever a parent project's flags allow, the library itself runs on any x86-64.
  target_compile_options(sprat PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-march=x86-64 -mno-avx>)
  set(instruction_sets baseline avx2 avx512)
  set(baseline_flags -march=x86-64 -mno-avx)
  set(avx2_flags -march=x86-64 -mavx2 -mfma -mno-avx512f)
  set(avx512_flags -march=x86-64 -mavx512f -mavx512dq -mavx512bw -mavx512vl -mfma)
else()
  set(instruction_sets baseline)
endif()

function(sprat_add_kernels name part source)
  set(target sprat_${name}_${part})
  add_library(${target} OBJECT ${source})
  sprat_configure(${target})
  sprat_configure_kernels(${target})
  target_include_directories(${target} PRIVATE ${SPRAT_INCLUDE_FOLDERS})
  target_compile_options(${target} PRIVATE -DSPRAT_PART=${part} ${ARGN})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_sources(sprat PRIVATE $<TARGET_OBJECTS:${target}>)
endfunction()

# The parts of kernels/builtins.hpp. The x86 baseline, which few machines still need, is compact
# throughout. So are sanitizer builds, which leave these objects uninstrumented: that would take half
# an hour, and the tests' custom operations and one-matrix calls instrument the same code.
foreach(part UnrolledDouble UnrolledFloat CompactDouble CompactFloat MixedDouble MixedFloat)
  set(targets ${instruction_sets})
  if(SPRAT_CUDA)
    list(PREPEND targets cuda)
  endif()
  foreach(name IN LISTS targets)
    set(flags -DSPRAT_TABLE=${name} ${${name}_flags})
    if(part MATCHES Compact OR (part MATCHES Mixed AND NOT name STREQUAL cuda) OR
       (name STREQUAL baseline AND baseline_flags) OR CMAKE_CXX_FLAGS MATCHES -fsanitize)
      list(APPEND flags -DSPRAT_COMPACT_CODE)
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

if(SPRAT_CUDA)
  target_sources(sprat PRIVATE kernels/cuda/launch.cpp)
  target_link_libraries(sprat PRIVATE CUDA::cudart_static)
else()
  target_sources(sprat PRIVATE kernels/cuda/absent.cpp)
endif()
