# Everything but main, so that the parsers can be fuzzed.
surereel_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(video_bench_lib STATIC ${sources})
target_include_directories(video_bench_lib PUBLIC ..)
target_link_libraries(video_bench_lib PUBLIC surereel_cli)
# It is slow to optimise, and nothing that it does is timed.
set_source_files_properties(results_file.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(video-bench main.cpp)
target_link_libraries(video-bench PRIVATE video_bench_lib)
