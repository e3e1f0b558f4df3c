#pragma once

#include <string>
#include <string_view>
#include <vector>

// What has to be known of a DASH manifest to keep FFmpeg from losing frames. FFmpeg parses the
// rest.
namespace surereel::detail::dash {

class Manifest {
 public:
  explicit Manifest(std::string_view text);

  /// Whether a template makes this URL for a time after the end. FFmpeg asks for one such.
  [[nodiscard]] bool is_past_the_end(std::string_view url) const;

  bool live = false;
  int periods = 0;

 private:
  /// Segments of one duration, whose URLs have their numbers between two fixed texts.
  struct Template {
    std::string before;
    std::string after;
    double first_number;
    double seconds;
  };

  double seconds_ = 0;
  std::vector<Template> templates_;
};

[[nodiscard]] bool starts_as_manifest(std::string_view head);

}  // namespace surereel::detail::dash
