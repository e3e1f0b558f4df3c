# The folders of video/ that make up the library. Each that has a folder in tests/unit gets a
# program, named after the last part of its path.
set(SUREREEL_LAYERS base os io bitstream av index plan decode convert convert/cpu/kernels probe
  stream fetch audio write api loader tools)

# These are compiled without FFmpeg's flags, so builds on different FFmpegs share cached objects.
set(SUREREEL_LAYERS_WITHOUT_FFMPEG base os io bitstream index plan kernels)

# Lists the C++ sources under a folder. A new file is picked up without editing CMake.
function(surereel_sources result folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT folder MATCHES "kernels$")
    list(FILTER sources EXCLUDE REGEX "/convert/cpu/kernels/[^/]*$")
  endif()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Hides every symbol that the linker script does not name, the standard library's included.
function(surereel_export_only target script)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()
