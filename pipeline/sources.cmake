find_path(SPRAT_CONCURRENTQUEUE_INCLUDE_DIR concurrentqueue.h REQUIRED
          PATH_SUFFIXES concurrentqueue concurrentqueue/moodycamel moodycamel)
target_include_directories(sprat SYSTEM PRIVATE ${SPRAT_CONCURRENTQUEUE_INCLUDE_DIR})

target_sources(sprat PRIVATE
  pipeline/admission.cpp pipeline/copy_in.cpp pipeline/core.cpp pipeline/cpu/runner.cpp
  pipeline/delivery.cpp pipeline/names.cpp pipeline/other_threads.cpp pipeline/repack.cpp
  pipeline/residents.cpp pipeline/runtime.cpp pipeline/settings.cpp pipeline/slot_pool.cpp
  pipeline/throttling.cpp pipeline/transfers.cpp pipeline/watchdog.cpp pipeline/worker.cpp)
if(SPRAT_CUDA)
  target_sources(sprat PRIVATE pipeline/cuda/resources.cpp pipeline/cuda/runner.cpp
    pipeline/cuda/frame_graph.cpp)
else()
  target_sources(sprat PRIVATE pipeline/cuda/absent.cpp)
endif()
