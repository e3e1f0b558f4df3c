#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What has to be known of a DASH manifest to keep FFmpeg from losing frames. FFmpeg parses the
// rest.
namespace surereel::detail::dash {

class Manifest {
 public:
  /// Some of the text.
  struct Span {
    std::size_t begin;
    std::size_t end;
  };
  /// A Representation of video.
  struct Variant {
    Span element;
    std::int64_t bandwidth;
  };

  explicit Manifest(std::string_view whole);

  /// Whether a template makes this URL for a time after the end. FFmpeg asks for one such.
  [[nodiscard]] bool is_past_the_end(std::string_view url) const;

  bool live = false;
  int periods = 0;
  std::vector<Variant> variants;
  /// The value of each SegmentList's startNumber.
  std::vector<Span> list_numbers;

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

/// The manifest as FFmpeg is to see it, with only this one of its variants.
[[nodiscard]] std::string with_only(std::size_t variant, std::string text);

[[nodiscard]] bool starts_as_manifest(std::string_view head);

}  // namespace surereel::detail::dash
