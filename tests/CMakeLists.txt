find_package(GTest REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE unit)
target_compile_definitions(test_support INTERFACE
  SUREREEL_CASES_DIR="${CMAKE_CURRENT_SOURCE_DIR}/data/cases")
target_link_libraries(test_support INTERFACE surereel_internal GTest::gmock GTest::gtest_main)

add_custom_target(cpp_tests)
foreach(folder IN LISTS SUREREEL_LAYERS)
  cmake_path(GET folder FILENAME layer)
  surereel_sources(sources unit/${folder})
  if(NOT sources)
    continue()
  endif()
  add_executable(${layer}_tests ${sources})
  # Optimising GoogleTest's macros takes longer than running them.
  target_compile_options(${layer}_tests PRIVATE -O0)
  target_link_libraries(${layer}_tests PRIVATE test_support)
  add_dependencies(cpp_tests ${layer}_tests)
  add_test(NAME ${layer} COMMAND ${layer}_tests --gtest_brief=1)
endforeach()

if(SUREREEL_TORCH_ROOT)
  add_subdirectory(integration/torch)
endif()

add_executable(naive_swscale EXCLUDE_FROM_ALL integration/matrix/naive_swscale.cpp)
target_link_libraries(naive_swscale PRIVATE PkgConfig::SUREREEL_FFMPEG)

# Never built: it gives clang-tidy the flags of the fuzz targets, which only clang can compile.
surereel_sources(sources fuzz)
add_library(fuzz_flags OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(fuzz_flags PRIVATE . ../bench)
target_link_libraries(fuzz_flags PRIVATE surereel_internal)
