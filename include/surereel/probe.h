#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "surereel/export.h"

namespace surereel {

enum class Severity {
  /// Every reader and writer throws UnsafeBuildError. SUREREEL_ALLOW_UNSAFE=1 makes it `Warn`.
  Refuse,
  /// A fault that surereel avoids.
  WorkAround,
  Warn,
};

/// Something known about the loaded FFmpeg or this machine.
struct Finding {
  /// Stable, so it may be stored and searched for.
  std::string id;
  Severity severity = Severity::Warn;
  std::string reason;
  std::string fix;
};

/// What this process has really loaded, and whether it is safe.
struct Report {
  struct Library {
    std::string name;
    std::string version;
    /// The version of the headers that surereel was compiled with.
    std::string built_against;
    std::string path;
  };
  struct Decoder {
    std::string codec;
    /// The software decoder that reads it, if the build has one.
    std::optional<std::string> name;
  };
  struct Cpu {
    std::string name;
    std::string architecture;
    std::vector<std::string> features;
  };
  struct Kernel {
    std::string family;
    /// The instruction set that it runs on.
    std::string target;
  };

  /// False when the build is refused.
  bool ok = true;
  /// surereel's own version.
  std::string version;
  /// What FFmpeg calls itself, which is free text.
  std::string ffmpeg;
  std::string license;
  /// The arguments that FFmpeg was configured with.
  std::string configuration;
  /// The trial of a suspect swscale: "not needed", "passed", "crashed" or "could not run".
  std::string trial;
  std::vector<Library> libraries;
  /// For the common codecs.
  std::vector<Decoder> decoders;
  Cpu cpu;
  std::vector<Kernel> kernels;
  std::vector<Finding> findings;
};

/// The start-up report. It works on a refused build too.
[[nodiscard]] SUREREEL_API Report probe();

/// "refuse", "work around" or "warn".
[[nodiscard]] SUREREEL_API std::string_view name_of(Severity severity);
/// Fit to paste into a bug report.
[[nodiscard]] SUREREEL_API std::string to_text(const Report& report);
/// An object with the report's fields, and the `format` number of that layout.
[[nodiscard]] SUREREEL_API std::string to_json(const Report& report);

/// Sets how much FFmpeg prints, for everything in the process that shares it. The level is
/// "quiet", "panic", "fatal", "error", "warning", "info", "verbose", "debug" or "trace".
SUREREEL_API void set_ffmpeg_log_level(std::string_view level);

}  // namespace surereel
