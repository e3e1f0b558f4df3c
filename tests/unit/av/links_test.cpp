#include <sys/inotify.h>
#include <unistd.h>

#include <array>

#include "av/fixtures.h"
#include "av/loopback_server.h"
#include "surereel/video.h"

namespace surereel::av::test {
namespace {

const Options kFollowing{.follow_links = true};

/// Tells whether anything has opened a file.
class OpenWatch {
 public:
  explicit OpenWatch(const std::filesystem::path& path)
      : events_(detail::own_descriptor(inotify_init1(IN_NONBLOCK | IN_CLOEXEC), "inotify")) {
    EXPECT_GE(inotify_add_watch(*events_, path.c_str(), IN_OPEN), 0);
  }
  [[nodiscard]] bool was_opened() const {
    std::array<char, 4096> buffer{};
    return read(*events_, buffer.data(), buffer.size()) > 0;
  }

 private:
  detail::Descriptor events_;
};

std::string playlist_of(const std::vector<std::string>& segments) {
  std::string text =
      "#EXTM3U\n#EXT-X-VERSION:3\n#EXT-X-TARGETDURATION:3\n#EXT-X-MEDIA-SEQUENCE:0\n";
  for (const std::string& segment : segments) text += "#EXTINF:2.4,\n" + segment + "\n";
  return text + "#EXT-X-ENDLIST\n";
}

/// A movie whose samples are said to lie in another file of its folder, by a Mac OS alias record.
std::string movie_referring_to(const std::string& name) {
  std::string mp4 = long_video("mp4");
  const std::string path = "/folder/" + name + (name.size() % 2 == 0 ? "" : std::string(1, '\0'));
  const std::string levels = big_endian_text(0x0001'0001, 4);
  const std::string record = std::string(130, '\0') + levels + std::string(16, '\0') +
                             big_endian_text(2, 2) + big_endian_text(path.size(), 2) + path +
                             big_endian_text(0xFFFF'0000, 4);
  const std::size_t type = mp4.rfind("url ");
  mp4.replace(type, 8, "alis" + big_endian_text(0, 4));
  insert_in_boxes(mp4, type + 8, record, {"moov", "trak", "mdia", "minf", "dinf", "dref", "alis"});
  return mp4;
}

void expect_followed_only_on_request(const Source& source, const std::filesystem::path& target,
                                     int frames) {
  const OpenWatch watch(target);
  EXPECT_THROW(count_frames(source), Error);
  EXPECT_THROW(Video{source}, Error);
  EXPECT_THROW(count_frames(source, {.ffmpeg_options = {{"protocol_whitelist", "file"}}}), Error);
  EXPECT_FALSE(watch.was_opened());
  EXPECT_EQ(count_frames(source, kFollowing), frames);
  EXPECT_EQ(Video(source, kFollowing)[-1].index, frames - 1);
  EXPECT_TRUE(watch.was_opened());
}

TEST(Links, APlaylistIsFollowedOnlyOnRequest) {
  const TemporaryFolder folder;
  const auto part = folder.write("part.ts", case_bytes("h264.ts"));
  const auto playlist = folder.write("list.m3u8", playlist_of({"part.ts"}));
  EXPECT_THAT([&] { count_frames(playlist); }, Fails<UnsupportedError>("follow_links"));
  expect_followed_only_on_request(playlist, part, 60);
  expect_followed_only_on_request(folder.write("disguised.mp4", playlist_of({"part.ts"})), part,
                                  60);
  const std::string bytes = playlist_of({part.string()});
  expect_followed_only_on_request(source_of(bytes), part, 60);
}

TEST(Links, AConcatListIsFollowedOnlyOnRequest) {
  const TemporaryFolder folder;
  const auto part = folder.write("part.mp4", case_bytes("h264_plain.mp4"));
  const auto list =
      folder.write("list.mp4", "ffconcat version 1.0\nfile part.mp4\nfile part.mp4\n");
  EXPECT_THAT([&] { count_frames(list); }, Fails<UnsupportedError>("follow_links"));
  expect_followed_only_on_request(list, part, 120);
}

TEST(Links, AnMp4DataReferenceIsFollowedOnlyOnRequest) {
  const TemporaryFolder folder;
  const auto samples = folder.write("samples.mp4", long_video("mp4"));
  const auto movie = folder.write("movie.mov", movie_referring_to("samples.mp4"));
  const OpenWatch watch(samples);
  EXPECT_THROW(count_frames(movie), FormatError);
  EXPECT_THROW(Video(movie, {.ffmpeg_options = {{"enable_drefs", "1"}}}), FormatError);
  EXPECT_FALSE(watch.was_opened());
  EXPECT_EQ(packets_of(movie, kFollowing).size(), 3000);
  EXPECT_TRUE(watch.was_opened());
}

TEST(Links, ANameIsNeverAPatternOrAProtocol) {
  const TemporaryFolder folder;
  const std::string picture = packets_of(case_path("mjpeg.avi")).front().bytes;
  const OpenWatch watch(folder.write("1.jpg", picture));
  EXPECT_THAT([&] { count_frames(folder / "%d.jpg"); }, Fails<ReadError>("No such file"));
  EXPECT_EQ(count_frames(folder.write("%d.jpg", picture)), 1);
  EXPECT_THROW(count_frames(Source::parse("concat:" + (folder / "1.jpg").string())), ReadError);
  EXPECT_FALSE(watch.was_opened());
}

TEST(Links, ALocalPlaylistMakesNoRequestUnlessAsked) {
  const std::string part = case_bytes("h264.ts");
  const LoopbackServer server([&](const Exchange& client) { client.serve_whole(part); });
  const std::string playlist = playlist_of({server.url("/part.ts")});
  EXPECT_THROW(count_frames(source_of(playlist)), UnsupportedError);
  EXPECT_EQ(server.requests(), 0);
  EXPECT_EQ(count_frames(source_of(playlist), kFollowing), 60);
}

TEST(Links, ARemotePlaylistReachesItsServerButNoLocalFile) {
  const TemporaryFolder folder;
  const std::string part = case_bytes("h264.ts");
  const std::string local = folder.write("part.ts", part);
  const LoopbackServer server([&](const Exchange& client) {
    if (client.path() == "/part.ts") return client.serve_whole(part);
    if (client.path() == "/redirect") {
      return client.send_head("302 Found", "Location: file://" + local + "\r\n");
    }
    client.serve_whole(playlist_of({client.path() == "/own" ? "part.ts" : "file://" + local}));
  });
  const OpenWatch watch(local);
  EXPECT_EQ(count_frames(Source::url(server.url("/own"))), 60);
  EXPECT_THROW(count_frames(Source::url(server.url("/local.m3u8")), kFollowing), Error);
  EXPECT_THROW(count_frames(Source::url(server.url("/redirect")), kFollowing), Error);
  EXPECT_FALSE(watch.was_opened());
}

TEST(Links, AMissingSegmentIsAnErrorAndNotAGap) {
  const TemporaryFolder folder;
  folder.write("part.ts", case_bytes("h264.ts"));
  const auto playlist = folder.write("list.m3u8", playlist_of({"part.ts", "gone.ts", "part.ts"}));
  EXPECT_THAT([&] { count_frames(playlist, kFollowing); },
              Fails<ReadError>("a part that it names"));
}

}  // namespace
}  // namespace surereel::av::test
