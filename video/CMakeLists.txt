# Tests link this archive, to reach what the shared library hides.
add_library(surereel_internal STATIC)
foreach(layer core av index kernels probe decode convert encode reader)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  target_sources(surereel_internal PRIVATE ${sources})
endforeach()
target_include_directories(surereel_internal PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(surereel_internal PUBLIC surereel_dependencies)
