# What `cmake --install` lays out, and what goes into a wheel.
if(SKBUILD)
  install(TARGETS surereel_native DESTINATION surereel)
  install(TARGETS video-bench DESTINATION ${SKBUILD_SCRIPTS_DIR})
  return()
endif()

if(SUREREEL_VIDEO_BENCH)
  install(TARGETS surereel_program video-bench)
endif()

if(SUREREEL_LIBRARY)
  include(CMakePackageConfigHelpers)
  set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/surereel)
  install(TARGETS surereel surereel_torch EXPORT surereel
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY include/surereel TYPE INCLUDE)
  install(FILES LICENSE TYPE DOC)
  install(EXPORT surereel NAMESPACE surereel:: FILE surereel-targets.cmake
    DESTINATION ${package_dir})
  # A program written for one release compiles with every later one.
  write_basic_package_version_file(surereel-config-version.cmake COMPATIBILITY AnyNewerVersion)
  install(FILES cmake/surereel-config.cmake ${PROJECT_BINARY_DIR}/surereel-config-version.cmake
    DESTINATION ${package_dir})

  # The file's paths are relative to itself, so that an installed tree can be moved.
  file(RELATIVE_PATH pkgconfig_to_include
    ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/surereel.pc.in surereel.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/surereel.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
