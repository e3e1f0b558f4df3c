#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "av/fixtures.h"
#include "av/loopback_server.h"
#include "io/http/network.h"
#include "surereel/clip_loader.h"
#include "surereel/video.h"

namespace surereel::av::test {
namespace {

using namespace std::chrono_literals;

const Options kNoRetries{.storage_options = {.retries = 0}};

int error_number_from(const std::string& url) {
  try {
    packets_of(Source::url(url), kNoRetries);
  } catch (const ReadError& error) {
    return error.error_number();
  }
  return 0;
}

std::string chunk(std::string_view bytes) {
  return fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes);
}

TEST(Http, GivesTheFilesPacketsInFewRanges) {
  for (const char* extension : {"mp4", "mkv", "ts"}) {
    const std::string& file = long_video(extension);
    const LoopbackServer server([&](const Exchange& client) {
      EXPECT_THAT(client.request(), testing::ContainsRegex("Range: bytes=[0-9]+-[0-9]+"));
      client.serve_range(file);
    });
    EXPECT_TRUE(packets_of(Source::url(server.url())) == packets_of(source_of(file))) << extension;
    EXPECT_LE(server.requests(), 8) << extension;
  }
}

TEST(Http, ASmallFileTakesOneRequest) {
  const std::string file = case_bytes("h264_plain.mp4");
  const LoopbackServer server([&](const Exchange& client) { client.serve_range(file); });
  EXPECT_EQ(Video(Source::url(server.url())).frames({59, 0, 30}).size(), 3);
  EXPECT_EQ(server.requests(), 1);
}

TEST(Http, AServerWithoutRangesIsReadForwardInOneRequest) {
  const std::string& file = long_video("mkv");
  const LoopbackServer server([&](const Exchange& client) { client.serve_whole(file); });
  const Source source = Source::url(server.url());
  EXPECT_TRUE(packets_of(source) == packets_of(source_of(file)));
  EXPECT_EQ(server.requests(), 1);
  EXPECT_THAT([&] { Video{source}; }, Fails<UnsupportedError>("VideoReader"));
}

TEST(Http, AServerThatOffersRangesAndIgnoresThemIsAnError) {
  const std::string& file = long_video("mkv");
  const LoopbackServer server(
      [&](const Exchange& client) { client.serve_whole(file, "Accept-Ranges: bytes\r\n"); });
  const Source source = Source::url(server.url());
  EXPECT_THAT([&] { packets_of(source, kNoRetries); }, Fails<ReadError>("seekable"));
  EXPECT_TRUE(packets_of(source, {.storage_options = {.seekable = false}}) ==
              packets_of(source_of(file)));
}

TEST(Http, RefusalsHaveTheirErrorNumbers) {
  const LoopbackServer server(
      [](const Exchange& client) { client.send_head(client.path().substr(1) + " No"); });
  EXPECT_EQ(error_number_from(server.url("/404")), ENOENT);
  EXPECT_EQ(error_number_from(server.url("/403")), EACCES);
  EXPECT_EQ(error_number_from(server.url("/503")), EIO);
  EXPECT_EQ(error_number_from(LoopbackPort().url), ECONNREFUSED);
}

TEST(Http, AConnectionThatDropsIsAnErrorAndNotAnEnd) {
  const std::string& file = long_video("ts");
  const LoopbackServer server([&](const Exchange& client) {
    if (client.path() == "/range") {
      const std::string_view body = client.send_range_head(file);
      client.send(body.substr(0, std::max<std::ptrdiff_t>(&file[100'000] - body.data(), 0)));
    } else if (client.path() == "/whole") {
      client.send_head("200 OK", fmt::format("Content-Length: {}\r\n", file.size()));
      client.send(file.substr(0, 188 * 1000));
    } else if (client.path() == "/no-length") {
      client.send_head("200 OK", "Connection: close\r\n");
      client.send(file.substr(0, 188 * 1000));
    }
  });
  for (const char* path : {"/range", "/whole", "/no-length", "/no-answer"}) {
    EXPECT_THROW(packets_of(Source::url(server.url(path)), kNoRetries), ReadError) << path;
  }
}

TEST(Http, AChunkedBodyEndsOnlyWithItsLastChunk) {
  const std::string& file = long_video("ts");
  const std::string first = chunk(file.substr(0, 188 * 1000));
  const std::string body = first + chunk(file.substr(188 * 1000)) + chunk("");
  for (const std::string closing : {"", "Connection: close\r\n"}) {
    const LoopbackServer server([&](const Exchange& client) {
      client.send_head("200 OK", "Transfer-Encoding: chunked\r\n" + closing);
      client.send(body.substr(0, std::stoul(client.path().substr(1))));
    });
    const auto cut_at = [&](std::size_t length) {
      return packets_of(Source::url(server.url("/" + std::to_string(length))));
    };
    EXPECT_TRUE(cut_at(body.size()) == packets_of(source_of(file)));
    EXPECT_THROW(cut_at(first.size()), ReadError) << closing;
    EXPECT_THROW(cut_at(first.size() + 5000), ReadError) << closing;
  }
}

TEST(Http, AStallMeetsTheTimeoutOrTheStopToken) {
  const std::string& file = long_video("mkv");
  std::stop_source cancel;
  const LoopbackServer server([&](const Exchange& client) {
    if (client.path() != "/head") client.send(client.send_range_head(file).substr(0, 1000));
    if (client.path() == "/cancel") cancel.request_stop();
    client.stall();
  });
  for (const char* path : {"/head", "/body"}) {
    EXPECT_THROW(packets_of(Source::url(server.url(path)), {.timeout = 50ms}), TimeoutError);
  }
  EXPECT_THROW(packets_of(Source::url(server.url("/cancel")), {}, {.token = cancel.get_token()}),
               CancelledError);
}

TEST(Http, ReadingAheadOverASlowLinkDoesNotUseUpTheTimeout) {
  const std::string& file = long_video("mkv");
  const LoopbackServer server([&](const Exchange& client) {
    // 64 KB would take over six seconds.
    for (std::string_view body = client.send_range_head(file); !body.empty() && !client.ended();
         body.remove_prefix(std::min<std::size_t>(body.size(), 100))) {
      client.send(body.substr(0, 100));
      std::this_thread::sleep_for(10ms);
    }
  });
  OwnedCall owned({.timeout = 3s});
  const Input input = open_input(Source::url(server.url()), {}, owned.call);
  std::array<std::byte, 4> start{};
  EXPECT_EQ(input.bytes->read_fully(0, start, owned.call), 4);
}

TEST(Http, BytesThatDripDoNotPutOffTheTimeout) {
  const std::string& file = long_video("mkv");
  const LoopbackServer server([&](const Exchange& client) {
    for (const char byte : client.send_range_head(file)) {
      if (client.ended()) return;
      client.send({&byte, 1});
      std::this_thread::sleep_for(1ms);
    }
  });
  OwnedCall opening;
  const Input input = open_input(Source::url(server.url()), {}, opening.call);
  OwnedCall reading({.timeout = 100ms});
  std::vector<std::byte> bytes(8000);
  EXPECT_THROW(input.bytes->read_fully(0, bytes, reading.call), TimeoutError);
}

TEST(Http, ACredentialsFunctionIsAskedOnceForAllFilesAndAgainWhenItsTokenExpires) {
  const std::string file = case_bytes("h264_plain.mp4");
  std::atomic<int> valid = 1;
  const LoopbackServer server([&](const Exchange& client) {
    if (client.request().find(fmt::format("token: T{}", valid.load())) != std::string::npos) {
      return client.serve_range(file);
    }
    const std::string_view body = "<Code>ExpiredToken</Code>";
    client.send_head("400 No", fmt::format("Content-Length: {}\r\n", body.size()));
    client.send(body);
  });
  int asked = 0;
  const Options options{
      .storage_options = {
          .region = "eu-west-1", .endpoint_url = server.url("/"), .credentials = [&] {
            return Credentials{"key", "secret", fmt::format("T{}", ++asked)};
          }}};
  for (const int token : {1, 1, 2, 2}) {
    valid = token;
    EXPECT_EQ(Video(Source::url("s3://bucket/a.mp4"), options).size(), 60);
    EXPECT_EQ(asked, token);
  }
}

TEST(Http, AVideoGoesOnAfterAFailedRequest) {
  const std::string& file = long_video("mp4");
  std::atomic<bool> down = false;
  const LoopbackServer server([&](const Exchange& client) {
    down ? client.send_head("503 Busy") : client.serve_range(file);
  });
  const Video remote(Source::url(server.url()), kNoRetries);
  down = true;
  EXPECT_THROW(static_cast<void>(remote[1500]), ReadError);
  down = false;
  const Tensor got = remote[1500].data;
  EXPECT_EQ(std::memcmp(got.data(), Video(source_of(file))[1500].data.data(), got.byte_count()), 0);
}

TEST(Http, AFileThatIsReplacedIsAnError) {
  const std::string& file = long_video("mp4");
  std::atomic<bool> replaced = false;
  const LoopbackServer server(
      [&](const Exchange& client) { client.serve_range(replaced ? file + "more" : file); });
  const Video remote(Source::url(server.url()));
  replaced = true;
  EXPECT_THAT([&] { return remote[1500]; }, Fails<ReadError>("has changed"));
}

TEST(Http, FollowsRedirectsAndSendsTheCallersHeadersEachTime) {
  const std::string& file = long_video("mkv");
  const LoopbackServer server([&](const Exchange& client) {
    EXPECT_THAT(client.request(), testing::HasSubstr("X-Token: 7\r\n"));
    if (client.path() == "/moved") return client.serve_range(file);
    client.send_head("302 Found", "Location: /moved\r\n");
  });
  const Options options{.storage_options = {.headers = {{"X-Token", "7"}}}};
  EXPECT_EQ(packets_of(Source::url(server.url()), options).size(), 3000);
}

TEST(Http, BytesThatNobodyReadsYetAreFetchedOnlyUpToTheCap) {
  constexpr std::int64_t kBlock = 4 << 20;
  const std::string file(detail::http::kMostBytesAhead + 10 * kBlock, 'x');
  const LoopbackServer server([&](const Exchange& client) { client.serve_range(file); });
  OwnedCall owned;
  const Input input = open_input(Source::url(server.url()), {}, owned.call);
  detail::ByteHold held =
      input.bytes->hold({kBlock, 9 * kBlock + detail::http::kMostBytesAhead}, owned.call);
  const auto expect_requests = [&](int count) {
    for (int waits = 0; server.requests() < count && waits < 6000; ++waits) {
      std::this_thread::sleep_for(10ms);
    }
    std::this_thread::sleep_for(100ms);
    EXPECT_EQ(server.requests(), count);
  };
  const int within_cap = 1 + detail::http::kMostBytesAhead / kBlock;
  expect_requests(within_cap);
  // One that is waited for passes the queue, and letting go of two makes room for two.
  std::array<std::byte, 1> byte{};
  input.bytes->read_fully(8 * kBlock + detail::http::kMostBytesAhead, byte, owned.call);
  held.pass(3 * kBlock);
  expect_requests(within_cap + 3);
}

TEST(Http, ALoaderGivesTheBatchesThatItGivesFromMemory) {
  const std::string& file = long_video("mp4");
  const LoopbackServer server([&](const Exchange& client) { client.serve_range(file); });
  SourceList remote;
  SourceList local;
  for (int row = 0; row < 60; ++row) {
    remote.add(Source::url(server.url("/" + std::to_string(row % 40))));
    local.add(source_of(file));
  }
  const auto pixels_from = [](const SourceList& rows) {
    std::string pixels;
    ClipLoader loader(rows, {.frames = 2, .batch_size = 4}, {.num_threads = 2});
    for (const Batch& batch : loader) {
      pixels.append(batch.data.data_as<char>(), batch.data.byte_count());
    }
    return pixels;
  };
  const std::string expected = pixels_from(local);
  EXPECT_TRUE(!expected.empty() && pixels_from(remote) == expected);
}

TEST(Http, AmazonsAddresses) {
  const auto url_of = [](const std::string& name) {
    return detail::http::S3Access{.bucket = name, .object = "a/b c", .region = "eu-west-1"}
        .url()
        .text;
  };
  EXPECT_EQ(url_of("my-videos"), "https://my-videos.s3.eu-west-1.amazonaws.com/a/b%20c");
  EXPECT_EQ(url_of("my.videos"), "https://s3.eu-west-1.amazonaws.com/my.videos/a/b%20c");
}

TEST(Http, ChecksItsOptions) {
  const std::string file = case_bytes("h264_plain.mp4");
  const LoopbackServer server([&](const Exchange& client) { client.serve_range(file); });
  const auto reading_with = [&](const std::string& key, const std::string& value) {
    return [=, &server] {
      packets_of(Source::url(server.url()), {.ffmpeg_options = {{key, value}}});
    };
  };
  EXPECT_THAT(reading_with("protocol_whitelist", "https,tls,tcp"), Fails<ReadError>());
  EXPECT_THAT(reading_with("user_agent", "me"), Fails<std::invalid_argument>("storage_options"));
  EXPECT_EQ(server.requests(), 0);
  EXPECT_THAT(reading_with("user_agnet", "me"), Fails<std::invalid_argument>("user_agnet"));
  EXPECT_THAT(reading_with("probesize", "much"), Fails<std::invalid_argument>("probesize"));
}

}  // namespace
}  // namespace surereel::av::test
