# Settings for Sprat's own targets. None of them reaches a user's code.
function(sprat_configure target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 17 CXX_EXTENSIONS OFF CUDA_STANDARD 17
    COMPILE_WARNING_AS_ERROR ${SPRAT_WARNINGS_AS_ERRORS})
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra>)
  target_compile_definitions(${target} PRIVATE SPRAT_VERSION="${PROJECT_VERSION}"
                             $<$<BOOL:${SPRAT_CUDA}>:SPRAT_WITH_CUDA>)
endfunction()

# For targets that hold kernels, whatever flags a parent project sets: only the multiply-adds that
# the source asks for, so that every path gives the same bits, and never fast-math.
function(sprat_configure_kernels target)
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-O2 -fno-fast-math -ffp-contract=off -fno-math-errno>
    $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false --ftz=false --prec-div=true --prec-sqrt=true -Xfatbin=-compress-all>
    # nvcc 13.0 can give two live local arrays one stack slot, which breaks compact complex eig.
    "$<$<COMPILE_LANGUAGE:CUDA>:SHELL:-Xcicc --Xllc -Xcicc -no-stack-coloring>")
endfunction()

# For sources that hold custom operations: this machine's widest lanes, and GPU kernels if possible.
# Eigen keeps the alignment that the project's other sources give it.
function(sprat_compile_operations)
  set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_DEFINITIONS EIGEN_MAX_ALIGN_BYTES=16 EIGEN_NO_CUDA)
  if(SPRAT_CUDA)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA COMPILE_OPTIONS -Xcompiler=-march=native)
  elseif(NOT CMAKE_CROSSCOMPILING)
    # GCC 12 warns inside its own AVX-512 headers when Eigen includes them first.
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS
      "-march=native;-Wno-uninitialized;$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>")
  endif()
endfunction()
