# Only the CPU libraries are linked: find_package(Torch) of a CUDA build wants the CUDA toolkit.
surereel_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_executable(torch_tests ${sources})
target_compile_options(torch_tests PRIVATE -O0)
target_compile_definitions(torch_tests PRIVATE SUREREEL_CASES_DIR="${PROJECT_SOURCE_DIR}/tests/data/cases")
target_include_directories(torch_tests SYSTEM PRIVATE ${SUREREEL_TORCH_ROOT}/include)
target_link_libraries(torch_tests PRIVATE surereel::surereel GTest::gmock GTest::gtest_main
  ${SUREREEL_TORCH_ROOT}/lib/libtorch_cpu.so ${SUREREEL_TORCH_ROOT}/lib/libc10.so)
add_dependencies(cpp_tests torch_tests)
add_test(NAME torch COMMAND torch_tests --gtest_brief=1)

# tests/integration/packaging builds these against an installed surereel. Here they give clang-tidy its flags.
surereel_sources(sources ${PROJECT_SOURCE_DIR}/examples)
add_library(example_sources OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(example_sources SYSTEM PRIVATE ${SUREREEL_TORCH_ROOT}/include)
target_link_libraries(example_sources PRIVATE surereel::surereel)
