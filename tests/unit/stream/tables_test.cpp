#include "stream/tables.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <map>

#include "av/decoder_choice.h"
#include "stream/block_scan.h"
#include "stream/packet_framing.h"

namespace surereel::detail {
namespace {

/// Each way of making a table, for one file.
struct Tables {
  std::optional<FrameTable> sampled;
  FrameTable scanned;
  /// Set if its blocks can be walked to the end.
  std::optional<FrameTable> skimmed;
  FrameTable decoded;
};

std::map<std::string, Tables> make_all_tables() {
  std::map<std::string, Tables> all;
  const Options options;
  const Stop stop;
  Counters counters;
  for (const auto& file : std::filesystem::directory_iterator(SUREREEL_CASES_DIR)) {
    const std::string name = file.path().filename();
    if (file.path().extension() == ".json") continue;
    Call call(name, options, stop, counters);
    av::Demuxer demuxer(av::open_input(file.path(), options, call), {"video"},
                        av::Probing::IfNeeded, options.pixel_limit, call);
    const VideoParameters video(demuxer, demuxer.peek(call), call);
    if (av::software_decoder(video.codec->codec_id) == nullptr) continue;
    Tables& tables = all[name];
    tables.sampled = table_from_samples(demuxer, video, call);
    demuxer.rewind(call);
    ScanRequest request{video, {.pixel_limit = options.pixel_limit}};
    tables.scanned = table_from_scan(demuxer, request, call).table;
    demuxer.rewind(call);
    if (framing_of(demuxer, *demuxer.peek(call), call) == PacketFraming::MatroskaBlock &&
        skim_blocks(
            demuxer, video, [](const AVPacket& /*packet*/) {}, call)) {
      ScanRequest skimming = request;
      skimming.skims = true;
      tables.skimmed = table_from_scan(demuxer, skimming, call).table;
    }
    request.decodes_all = true;
    tables.decoded = table_from_scan(demuxer, request, call).table;
  }
  return all;
}

const std::map<std::string, Tables>& all_tables() {
  static const auto all = make_all_tables();
  return all;
}

// FFmpeg does not document that its index of an MP4 lists the packets that reading gives.
TEST(Tables, TheSampleTableEqualsTheFullScan) {
  int compared = 0;
  for (const auto& [name, tables] : all_tables()) {
    if (!tables.sampled) continue;
    ++compared;
    EXPECT_EQ(tables.sampled->packets, tables.scanned.packets) << name;
    EXPECT_EQ(tables.sampled->times, tables.scanned.times) << name;
  }
  EXPECT_GE(compared, 25);
  EXPECT_TRUE(all_tables().at("fragmented.mp4").sampled);
}

TEST(Tables, WalkingMatroskasBlocksEqualsTheFullScan) {
  int compared = 0;
  for (const auto& [name, tables] : all_tables()) {
    if (!tables.skimmed) continue;
    ++compared;
    EXPECT_EQ(tables.skimmed->packets, tables.scanned.packets) << name;
    EXPECT_EQ(tables.skimmed->times, tables.scanned.times) << name;
    EXPECT_EQ(tables.skimmed->end_time, tables.scanned.end_time) << name;
    EXPECT_EQ(tables.skimmed->gops, tables.scanned.gops) << name;
  }
  EXPECT_GE(compared, 10);
  EXPECT_FALSE(all_tables().at("truncated.mkv").skimmed);
}

TEST(Tables, TheScanNumbersFramesAsDecodingDoes) {
  int compared = 0;
  for (const auto& [name, tables] : all_tables()) {
    compared += tables.scanned.digests.empty() ? 1 : 0;
    EXPECT_EQ(tables.scanned.packet_of, tables.decoded.packet_of) << name;
    EXPECT_EQ(tables.scanned.times, tables.decoded.times) << name;
  }
  EXPECT_GE(compared, 50);
}

TEST(Tables, AreConsistentAndTakeUnder64BytesAFrame) {
  for (const auto& [name, tables] : all_tables()) {
    for (const auto& table :
         {tables.sampled, std::optional(tables.scanned), std::optional(tables.decoded)}) {
      if (!table) continue;
      EXPECT_TRUE(table->is_consistent()) << name;
      EXPECT_LE(table->memory_bytes(), std::size_t{64} * table->frame_count()) << name;
    }
  }
}

}  // namespace
}  // namespace surereel::detail
