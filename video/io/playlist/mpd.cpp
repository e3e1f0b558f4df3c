#include "io/playlist/mpd.h"

#include <algorithm>
#include <array>
#include <utility>

#include "io/text.h"

namespace surereel::detail::dash {
namespace {

/// Of an element's opening tag. Empty if it has none.
std::string_view attribute(std::string_view tag, std::string_view wanted) {
  take_until(tag, " \t\r\n");
  while (!tag.empty()) {
    const std::string_view name = trimmed(take_until(tag, "="));
    tag = trimmed(tag);
    const std::string_view quote = tag.substr(0, 1);
    tag.remove_prefix(quote.size());
    const std::string_view value = take_until(tag, quote);
    if (name == wanted) return value;
  }
  return {};
}

/// Such as "PT1H2M3.5S".
double seconds_in(std::string_view text) {
  constexpr std::array kUnits{std::pair{'D', 86400}, std::pair{'H', 3600}, std::pair{'M', 60},
                              std::pair{'S', 1}};
  double seconds = 0;
  for (const auto& [letter, length] : kUnits) {
    // An M before the T is months.
    const std::size_t end = text.find(letter, letter == 'D' ? 0 : text.find('T'));
    if (end == std::string_view::npos || end == 0) continue;
    const std::size_t start = text.find_last_not_of("0123456789.", end - 1) + 1;
    seconds += length * leading_number<double>(text.substr(start)).value_or(0);
  }
  return seconds;
}

std::string_view type_in(std::string_view tag, std::string_view inherited) {
  for (const char* key : {"mimeType", "contentType"}) {
    if (const std::string_view type = attribute(tag, key); !type.empty()) return type;
  }
  return inherited;
}

std::string_view before_query(std::string_view url) { return url.substr(0, url.find('?')); }

}  // namespace

Manifest::Manifest(std::string_view whole) {
  std::string_view text = whole;
  std::string_view type_of_set;
  bool in_variant = false;
  while (take_until(text, "<"), !text.empty()) {
    const std::size_t begin = whole.size() - text.size() - 1;
    if (text.starts_with("!--")) text.remove_prefix(std::min(text.find("-->"), text.size()));
    const std::string_view tag = take_until(text, ">");
    const std::string_view name = tag.substr(0, tag.find_first_of(" \t\r\n/", 1));
    const auto number = [&](const char* key, double usual) {
      return leading_number<double>(attribute(tag, key)).value_or(usual);
    };
    if (name == "MPD") {
      live = attribute(tag, "type") == "dynamic";
      seconds_ = seconds_in(attribute(tag, "mediaPresentationDuration"));
    } else if (name == "Period") {
      ++periods;
      if (seconds_ == 0) seconds_ = seconds_in(attribute(tag, "duration"));
    } else if (name == "AdaptationSet") {
      type_of_set = type_in(tag, {});
    } else if (name == "Representation" && type_in(tag, type_of_set).starts_with("video")) {
      variants.push_back({{begin, whole.size() - text.size()},
                          leading_number<std::int64_t>(attribute(tag, "bandwidth")).value_or(0)});
      in_variant = !tag.ends_with('/');
    } else if (name == "/Representation" && std::exchange(in_variant, false)) {
      variants.back().element.end = whole.size() - text.size();
    } else if (name == "SegmentList") {
      const std::string_view first = attribute(tag, "startNumber");
      const std::size_t at = first.empty() ? 0 : first.data() - whole.data();
      list_numbers.push_back({at, at + first.size()});
    } else if (name == "SegmentTemplate" && number("duration", 0) > 0) {
      const std::string_view media = before_query(attribute(tag, "media"));
      const std::size_t mark = media.find("$Number");
      if (mark == std::string_view::npos) continue;
      const std::string_view before = media.substr(0, mark);
      templates_.push_back({std::string(before.substr(before.find_last_of("$/") + 1)),
                            std::string(media.substr(media.find('$', mark + 1) + 1)),
                            number("startNumber", 1),
                            number("duration", 0) / number("timescale", 1)});
    }
  }
}

bool Manifest::is_past_the_end(std::string_view url) const {
  return seconds_ > 0 && std::ranges::any_of(templates_, [&](const Template& each) {
           std::string_view rest = before_query(url);
           if (!rest.ends_with(each.after)) return false;
           rest.remove_suffix(each.after.size());
           std::size_t digits = rest.find_last_not_of("0123456789") + 1;
           // The fixed text may end in digits itself.
           digits += each.before.size() - (each.before.find_last_not_of("0123456789") + 1);
           if (digits >= rest.size() || !rest.substr(0, digits).ends_with(each.before))
             return false;
           const double number = leading_number<double>(rest.substr(digits)).value_or(0);
           return (number - each.first_number) * each.seconds > seconds_ - 0.001;
         });
}

std::string with_only(std::size_t variant, std::string text) {
  const Manifest manifest(text);
  const auto fill = [&](Manifest::Span span, char with) {
    text.replace(span.begin, span.end - span.begin, span.end - span.begin, with);
  };
  // FFmpeg takes a list's first number for an index into it, and so loses the first segment.
  for (const Manifest::Span number : manifest.list_numbers) {
    if (!manifest.live) fill(number, '0');
  }
  for (std::size_t index = 0; index < manifest.variants.size(); ++index) {
    if (index != variant) fill(manifest.variants[index].element, ' ');
  }
  return text;
}

bool starts_as_manifest(std::string_view head) {
  return trimmed(without_byte_order_mark(head)).starts_with('<') &&
         head.find("<MPD") != std::string_view::npos;
}

}  // namespace surereel::detail::dash
