#include <fmt/ranges.h>

#include <algorithm>

#include "base/printable.h"
#include "surereel/probe.h"

namespace surereel {
namespace {

constexpr std::size_t kIndent = 12;
constexpr std::size_t kWidth = 100;

/// A label, and text that wraps beside it. Paths and FFmpeg's own strings are anybody's text.
std::string row(std::string_view label, std::string_view unsafe_text) {
  const std::string whole = detail::printable(unsafe_text);
  std::string_view text = whole;
  std::string lines;
  do {
    std::size_t cut = text.size();
    if (cut > kWidth - kIndent) cut = text.rfind(' ', kWidth - kIndent);
    if (cut == std::string_view::npos) cut = text.find(' ');
    lines += fmt::format("{:{}}{}\n", lines.empty() ? label : "", kIndent, text.substr(0, cut));
    text = cut < text.size() ? text.substr(cut + 1) : "";
  } while (!text.empty());
  return lines;
}

template <class Item>
std::string listed(const std::vector<Item>& items, std::string (*show)(const Item&)) {
  std::vector<std::string> texts(items.size());
  std::ranges::transform(items, texts.begin(), show);
  return fmt::to_string(fmt::join(texts, ", "));
}

std::string library_text(const Report::Library& library) {
  std::string text = fmt::format("{:10} {}", library.version, library.path);
  if (library.version != library.built_against)
    text += " (built for " + library.built_against + ")";
  return text;
}

std::string decoder_text(const Report::Decoder& decoder) {
  if (decoder.name == decoder.codec) return decoder.codec;
  return fmt::format("{} ({})", decoder.codec, decoder.name.value_or("missing"));
}

std::string kernel_text(const Report::Kernel& kernel) {
  return kernel.family + " " + kernel.target;
}

}  // namespace

std::string_view name_of(Severity severity) {
  if (severity == Severity::Refuse) return "refuse";
  return severity == Severity::WorkAround ? "work around" : "warn";
}

std::string to_text(const Report& report) {
  std::string text = row("surereel", report.version + (report.ok ? ", usable" : ", REFUSED"));
  text += row("FFmpeg", report.ffmpeg + ", " + report.license);
  for (const Report::Library& library : report.libraries) {
    text += row(library.name, library_text(library));
  }
  text += row("trial", report.trial);
  text += row("decoders", listed(report.decoders, decoder_text));
  text += row("CPU", fmt::format("{} ({})", report.cpu.name.empty() ? "unknown" : report.cpu.name,
                                 report.cpu.architecture));
  text += row("features", fmt::to_string(fmt::join(report.cpu.features, " ")));
  text += row("kernels", listed(report.kernels, kernel_text));
  for (const Finding& finding : report.findings) {
    text += '\n';
    text += row(name_of(finding.severity), finding.id);
    text += row("  reason", finding.reason) + row("  fix", finding.fix);
  }
  text.pop_back();
  return text;
}

}  // namespace surereel
