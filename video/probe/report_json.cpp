#include <nlohmann/json.hpp>

#include "surereel/probe.h"

namespace surereel {
namespace {

using Json = nlohmann::ordered_json;

/// Goes up when a field is removed or changes its meaning.
constexpr int kFormat = 1;

}  // namespace

std::string to_json(const Report& report) {
  Json json;
  json["format"] = kFormat;
  json["ok"] = report.ok;
  json["version"] = report.version;
  json["ffmpeg"] = report.ffmpeg;
  json["license"] = report.license;
  json["configuration"] = report.configuration;
  json["trial"] = report.trial;
  for (const char* key : {"libraries", "decoders", "cpu", "kernels"}) json[key] = Json::object();
  for (const Report::Library& library : report.libraries) {
    Json& entry = json["libraries"][library.name];
    entry["version"] = library.version;
    entry["built_against"] = library.built_against;
    entry["path"] = library.path;
  }
  for (const auto& [codec, name] : report.decoders) {
    json["decoders"][codec] = name ? Json(*name) : Json();
  }
  json["cpu"]["name"] = report.cpu.name;
  json["cpu"]["architecture"] = report.cpu.architecture;
  json["cpu"]["features"] = report.cpu.features;
  for (const auto& [family, target] : report.kernels) json["kernels"][family] = target;
  json["findings"] = Json::array();
  for (const Finding& finding : report.findings) {
    Json& entry = json["findings"].emplace_back();
    entry["id"] = finding.id;
    entry["severity"] = name_of(finding.severity);
    entry["reason"] = finding.reason;
    entry["fix"] = finding.fix;
  }
  // A path need not be UTF-8. ASCII output is also safe on a terminal.
  return json.dump(2, ' ', true, Json::error_handler_t::replace);
}

}  // namespace surereel
