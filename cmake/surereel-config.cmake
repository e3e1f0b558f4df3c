# find_package(surereel) gives surereel::surereel. With COMPONENTS torch it also finds LibTorch,
# for surereel::torch.
if("torch" IN_LIST surereel_FIND_COMPONENTS AND NOT TARGET torch)
  include(CMakeFindDependencyMacro)
  find_dependency(Torch)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/surereel-targets.cmake)
