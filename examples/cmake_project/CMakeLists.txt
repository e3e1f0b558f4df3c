# A project that uses surereel: an installed one, or with -DSUREREEL_SOURCE=PATH a checkout.
cmake_minimum_required(VERSION 3.22)
project(surereel_example LANGUAGES CXX)

option(WITH_TORCH "Also build the LibTorch example" OFF)
if(WITH_TORCH)
  find_package(Torch REQUIRED)
endif()

if(SUREREEL_SOURCE)
  add_subdirectory(${SUREREEL_SOURCE} surereel)
else()
  find_package(surereel 0.2 REQUIRED)
endif()

add_executable(count_frames count_frames.cpp)
target_link_libraries(count_frames PRIVATE surereel::surereel)

if(WITH_TORCH)
  add_executable(brightness brightness.cpp)
  target_link_libraries(brightness PRIVATE surereel::torch)
endif()
