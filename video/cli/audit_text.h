#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "surereel/audit.h"

// Reports for people.
namespace surereel::cli {

/// Takes the reports of a data set one at a time.
class AuditTable {
 public:
  /// Gives a row for each finding, after the heading if they are the first.
  [[nodiscard]] std::string add(const AuditReport& report);
  [[nodiscard]] std::string summary() const;

 private:
  using Tally = std::map<std::string, std::int64_t>;

  std::int64_t files_ = 0;
  std::int64_t bad_ = 0;
  std::int64_t noted_ = 0;
  std::int64_t frames_ = 0;
  double seconds_ = 0;
  std::int64_t gain_count_ = 0;
  double gain_sum_ = 0;
  Tally codecs_;
  Tally sizes_;
  Tally rates_;
  Tally findings_;
};

/// The report must have its `info`.
[[nodiscard]] std::string info_text(const AuditReport& report);

}  // namespace surereel::cli
