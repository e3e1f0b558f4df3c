#include <nlohmann/json.hpp>

#include "surereel/audit.h"

namespace surereel {
namespace {

using Json = nlohmann::ordered_json;

/// Goes up when a field is removed or changes its meaning.
constexpr int kAuditFormat = 1;

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json json_of(const StreamInfo& stream) {
  Json json;
  json["index"] = stream.index;
  json["type"] = stream.type;
  json["codec"] = stream.codec;
  json["time_base"] = std::array{stream.time_base.numerator, stream.time_base.denominator};
  json["start"] = or_null(stream.start);
  json["duration"] = or_null(stream.duration);
  json["fps"] = or_null(stream.fps);
  json["sample_rate"] = or_null(stream.sample_rate);
  json["channels"] = or_null(stream.channels);
  json["bit_rate"] = or_null(stream.bit_rate);
  json["best"] = stream.best;
  json["sample_format"] = or_null(stream.sample_format);
  return json;
}

Json json_of(const Info& info) {
  Json json;
  json["height"] = or_null(info.height);
  json["width"] = or_null(info.width);
  json["fps"] = or_null(info.fps);
  json["duration"] = or_null(info.duration);
  json["num_frames"] = or_null(info.num_frames);
  json["codec"] = info.codec;
  json["pixel_format"] = or_null(info.pixel_format);
  json["bit_depth"] = or_null(info.bit_depth);
  json["color_space"] = or_null(info.color_space);
  json["color_range"] = or_null(info.color_range);
  json["color_primaries"] = or_null(info.color_primaries);
  json["color_transfer"] = or_null(info.color_transfer);
  json["rotation"] = info.rotation;
  json["mirrored"] = info.mirrored;
  json["pixel_aspect"] = or_null(info.pixel_aspect);
  json["interlaced"] = info.interlaced;
  json["pts_repaired"] = or_null(info.pts_repaired);
  json["stream_index"] = info.stream_index;
  json["streams"] = Json::array();
  for (const StreamInfo& stream : info.streams) json["streams"].push_back(json_of(stream));
  return json;
}

}  // namespace

std::string to_json(const AuditReport& report) {
  Json json;
  json["format"] = kAuditFormat;
  json["path"] = report.path;
  json["ok"] = report.ok;
  json["info"] = report.info ? json_of(*report.info) : Json();
  json["findings"] = Json::array();
  for (const AuditFinding& finding : report.findings) {
    Json& entry = json["findings"].emplace_back();
    entry["code"] = finding.code;
    entry["message"] = finding.message;
    entry["frames"] = finding.frames;
  }
  json["prepare_gain"] = or_null(report.prepare_gain);
  // A path need not be UTF-8. ASCII output is also safe on a terminal.
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

}  // namespace surereel
