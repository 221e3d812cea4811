find_package(nanoflann REQUIRED)

add_library(sprat_example_support STATIC cloud.cpp example.cpp tracking_data.cpp)
sprat_configure(sprat_example_support)
target_link_libraries(sprat_example_support PUBLIC sprat_support PRIVATE CLI11::CLI11 nanoflann::nanoflann)

function(sprat_add_example name source)
  add_executable(${name} ${source})
  sprat_configure(${name})
  target_link_libraries(${name} PRIVATE sprat_example_support)
endfunction()

sprat_add_example(sprat-tracking tracking.cpp)
sprat_add_example(sprat-gicp gicp.cpp)
sprat_compile_operations(tracking.cpp gicp.cpp)
if(SPRAT_CUDA)
  sprat_add_example(sprat-own-kernel own_kernel.cu)
endif()
