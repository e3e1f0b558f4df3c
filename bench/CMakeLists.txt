set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(SUREREEL_VIDEO_BENCH)
  add_subdirectory(video_bench)
endif()

if(SUREREEL_MICROBENCHMARKS)
  surereel_sources(sources micro)
  find_package(benchmark REQUIRED)
  find_library(SUREREEL_LIBYUV yuv REQUIRED)
  add_executable(microbenchmarks ${sources})
  target_include_directories(microbenchmarks PRIVATE .)
  target_compile_definitions(microbenchmarks PRIVATE
    SUREREEL_CASES_DIR="${PROJECT_SOURCE_DIR}/tests/data/cases")
  target_link_libraries(microbenchmarks PRIVATE
    surereel_internal benchmark::benchmark_main ${SUREREEL_LIBYUV})
endif()

surereel_sources(sources soak)
add_executable(soak EXCLUDE_FROM_ALL ${sources})
target_include_directories(soak PRIVATE .)
target_compile_definitions(soak PRIVATE
  SUREREEL_CASES_DIR="${PROJECT_SOURCE_DIR}/tests/data/cases" SUREREEL_BUILD_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(soak PRIVATE surereel_internal)

add_executable(read_frames EXCLUDE_FROM_ALL read_frames.cpp)
target_link_libraries(read_frames PRIVATE surereel_internal)
