# Cross-compiles for 64-bit Arm, against Debian packages unpacked in the folder $ARM64_ROOT.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_FIND_ROOT_PATH $ENV{ARM64_ROOT})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(ENV{PKG_CONFIG_SYSROOT_DIR} $ENV{ARM64_ROOT})
set(ENV{PKG_CONFIG_LIBDIR} $ENV{ARM64_ROOT}/usr/lib/aarch64-linux-gnu/pkgconfig)
# FFmpeg's own dependencies are found at run time, by qemu.
add_link_options(-fuse-ld=bfd LINKER:--allow-shlib-undefined LINKER:--no-warn-search-mismatch)
