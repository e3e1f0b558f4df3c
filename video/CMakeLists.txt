add_library(surereel_headers INTERFACE)
target_include_directories(surereel_headers INTERFACE ${PROJECT_SOURCE_DIR}/include .)
target_compile_definitions(surereel_headers INTERFACE SUREREEL_VERSION="${PROJECT_VERSION}")
target_link_libraries(surereel_headers INTERFACE surereel_dependencies)

foreach(folder IN LISTS SUREREEL_LAYERS)
  cmake_path(GET folder FILENAME layer)
  surereel_sources(sources ${folder})
  add_library(surereel_${layer} OBJECT ${sources})
  target_link_libraries(surereel_${layer} PRIVATE surereel_headers)
  if(NOT layer IN_LIST SUREREEL_LAYERS_WITHOUT_FFMPEG)
    target_link_libraries(surereel_${layer} PRIVATE PkgConfig::SUREREEL_FFMPEG)
    target_compile_options(surereel_${layer} PRIVATE $<$<BOOL:${SUREREEL_QUICK}>:-O0>)
  endif()
  list(APPEND objects $<TARGET_OBJECTS:surereel_${layer}>)
endforeach()

# Highway includes a kernel's file once for each instruction set, so files cannot be joined.
set_target_properties(surereel_kernels PROPERTIES UNITY_BUILD OFF)
# Fusing a multiply and an add on only some targets would break their bit-equality.
target_compile_options(surereel_kernels PRIVATE -ffp-contract=off)

# The module, video-bench and the tests link this archive, to reach what the shared library hides.
add_library(surereel_internal STATIC ${objects})
target_link_libraries(surereel_internal PUBLIC surereel_headers PkgConfig::SUREREEL_FFMPEG)

if(SUREREEL_LIBRARY)
  add_library(surereel SHARED ${objects})
  add_library(surereel::surereel ALIAS surereel)
  # Before 1.0, each minor version may change the binary interface.
  set_target_properties(surereel PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_compile_features(surereel PUBLIC cxx_std_20)
  target_include_directories(surereel PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(surereel PRIVATE surereel_dependencies PkgConfig::SUREREEL_FFMPEG)
  surereel_export_only(surereel ${PROJECT_SOURCE_DIR}/cmake/library.map)

  # surereel/torch.h. It uses the `torch` target that the user's find_package(Torch) makes.
  add_library(surereel_torch INTERFACE)
  add_library(surereel::torch ALIAS surereel_torch)
  set_target_properties(surereel_torch PROPERTIES EXPORT_NAME torch)
  target_link_libraries(surereel_torch INTERFACE surereel torch)
endif()

if(SUREREEL_VIDEO_BENCH OR SUREREEL_PYTHON)
  add_subdirectory(cli)
endif()

if(SUREREEL_PYTHON)
  add_subdirectory(python)
endif()
