find_package(GTest REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)

# One program for each folder of video/.
foreach(layer core av index kernels probe decode convert encode reader)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  if(sources)
    add_executable(${layer}_tests ${sources} ${support})
    target_include_directories(${layer}_tests PRIVATE .)
    target_link_libraries(${layer}_tests PRIVATE surereel_internal GTest::gmock GTest::gtest_main)
    add_test(NAME ${layer} COMMAND ${layer}_tests)
  endif()
endforeach()
