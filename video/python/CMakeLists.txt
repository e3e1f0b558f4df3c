find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
  OUTPUT_VARIABLE pybind11_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(pybind11 CONFIG REQUIRED)
find_path(SUREREEL_DLPACK_INCLUDE dlpack/dlpack.h)
if(NOT SUREREEL_DLPACK_INCLUDE)
  surereel_missing(DLPack)
endif()

# The build tree holds an importable package: the module, beside links to the Python sources.
set(package ${PROJECT_BINARY_DIR}/python/surereel)
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/surereel surereel/*)
list(REMOVE_ITEM entries __pycache__)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/surereel/${entry} ${package}/${entry} SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/surereel_vllm ${package}_vllm SYMBOLIC)

surereel_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
pybind11_add_module(surereel_native NO_EXTRAS ${sources})
set_target_properties(surereel_native PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
target_include_directories(surereel_native SYSTEM PRIVATE ${SUREREEL_DLPACK_INCLUDE})
target_link_libraries(surereel_native PRIVATE surereel_cli)
surereel_export_only(surereel_native ${PROJECT_SOURCE_DIR}/cmake/module.map)
