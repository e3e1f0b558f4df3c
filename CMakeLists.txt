cmake_minimum_required(VERSION 3.22)
project(surereel VERSION 0.2.0 LANGUAGES CXX
  DESCRIPTION "Exact and fast video decoding into tensors")

option(SUREREEL_LIBRARY "Build the shared library" ON)
option(SUREREEL_VIDEO_BENCH "Build the programs: surereel and video-bench" ${PROJECT_IS_TOP_LEVEL})
option(SUREREEL_PYTHON "Build the Python module" OFF)
option(SUREREEL_TESTS "Build the tests" OFF)
option(SUREREEL_MICROBENCHMARKS "Build the Google Benchmark suites" OFF)
option(SUREREEL_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
option(SUREREEL_QUICK "Leave the layers that see FFmpeg unoptimised, to build tests sooner" OFF)
set(SUREREEL_TORCH_ROOT "" CACHE PATH "LibTorch's folder, to test surereel/torch.h against")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# Installed binaries keep finding an FFmpeg that lies outside the system's folders.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
# Joining each folder's files halves a build from nothing, and is the way that CI tests.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# Options are written with designated initialisers, which leave fields out on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)

include(GNUInstallDirs)
include(cmake/layers.cmake)

add_subdirectory(third_party)
add_subdirectory(video)
add_subdirectory(bench)
include(cmake/install.cmake)
if(SUREREEL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SUREREEL_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
