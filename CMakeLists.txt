cmake_minimum_required(VERSION 3.22)
project(surereel VERSION 0.1.0 LANGUAGES CXX)

option(SUREREEL_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow)

add_subdirectory(third_party)
add_subdirectory(video)
if(SUREREEL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
