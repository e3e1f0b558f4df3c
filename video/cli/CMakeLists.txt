find_package(CLI11 2 QUIET)
if(NOT CLI11_FOUND)
  surereel_missing(CLI11)
endif()

find_path(SUREREEL_CSV_INCLUDE_DIR csv.h)
find_library(SUREREEL_CSV_LIBRARY csv)
if(NOT SUREREEL_CSV_INCLUDE_DIR OR NOT SUREREEL_CSV_LIBRARY)
  surereel_missing(libcsv)
endif()

# Everything but main. video-bench and the Python module link it too.
surereel_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(surereel_cli STATIC ${sources})
target_link_libraries(surereel_cli PUBLIC surereel_internal PRIVATE CLI11::CLI11
  ${SUREREEL_CSV_LIBRARY})
target_include_directories(surereel_cli SYSTEM PRIVATE ${SUREREEL_CSV_INCLUDE_DIR})
# It is slow to optimise, and only parses and prints.
target_compile_options(surereel_cli PRIVATE -O0)

add_executable(surereel_program main.cpp)
set_target_properties(surereel_program PROPERTIES
  OUTPUT_NAME surereel RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(surereel_program PRIVATE surereel_cli)
