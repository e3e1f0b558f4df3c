# The folders of video/ that make up the library. Each that has a folder in tests/ gets a program.
set(SUREREEL_LAYERS core av index kernels probe decode convert encode reader)

# These are compiled without FFmpeg's flags, so builds on different FFmpegs share cached objects.
set(SUREREEL_LAYERS_WITHOUT_FFMPEG core index kernels)

# Lists the C++ sources under a folder. A new file is picked up without editing CMake.
function(surereel_sources result folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Hides every symbol that the linker script does not name, the standard library's included.
function(surereel_export_only target script)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()
