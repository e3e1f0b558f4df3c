#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "surereel/export.h"
#include "surereel/info.h"
#include "surereel/options.h"
#include "surereel/source.h"

namespace surereel {

/// Fields are only ever added at the end.
struct AuditOptions {
  /// Read only the index, which says little of damage.
  bool quick = false;
  /// Gets the share of the file that is done, on the caller's thread.
  std::function<void(double)> on_progress{};
};

struct AuditFinding {
  /// Such as "truncated". docs/preparing.md lists them.
  std::string code;
  std::string message;
  /// Rising. Empty if it is about the file as a whole.
  std::vector<std::int64_t> frames{};
};

struct AuditReport {
  /// The source's name.
  std::string path;
  /// Whether every frame is there and intact.
  bool ok = false;
  /// As `Video::info`. Empty if the file cannot be opened.
  std::optional<Info> info{};
  std::vector<AuditFinding> findings{};
  /// An estimate of how many times as fast clips would load from a copy that `prepare` made.
  std::optional<double> prepare_gain{};
};

/// Decodes every picture and all of the sound. A bad file gives findings and throws nothing.
[[nodiscard]] SUREREEL_API AuditReport audit(const Source& source, const AuditOptions& how = {},
                                             const Options& options = {}, const Stop& stop = {});

/// One line of ASCII.
[[nodiscard]] SUREREEL_API std::string to_json(const AuditReport& report);

}  // namespace surereel
