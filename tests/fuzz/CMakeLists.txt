# What the targets reach. It leaves out the kernels, which take minutes to instrument.
add_library(fuzzed_code STATIC
  ${PROJECT_SOURCE_DIR}/video/convert/geometry.cpp ${PROJECT_SOURCE_DIR}/video/convert/validate.cpp)
target_link_libraries(fuzzed_code
  PUBLIC surereel_headers PkgConfig::SUREREEL_FFMPEG
  PRIVATE surereel_base surereel_os surereel_io surereel_bitstream surereel_av surereel_index
    surereel_plan)

# Each file is one libFuzzer program, named after it.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
surereel_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE ..)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${name} PRIVATE surereel_headers)
endforeach()

foreach(name containers index_cache options packets planner)
  target_link_libraries(${name} PRIVATE fuzzed_code)
endforeach()
target_link_libraries(command_line PRIVATE video_bench_lib)
