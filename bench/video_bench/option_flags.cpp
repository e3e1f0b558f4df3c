// The flags that fill in surereel::Options.
#include <array>
#include <climits>

#include "video_bench/flag_values.h"
#include "video_bench/flags.h"

namespace surereel::bench {
namespace {

using Text = std::string_view;

PictureOptions& picture(Command& command) { return command.options.picture; }

constexpr auto kPictureFlags = std::to_array<Flag>({
    {"--no-rotate", nullptr, "Ignore the file's rotation and mirroring",
     [](Command& to, Text) { picture(to).rotate = false; }},
    {"--crop", "T,L,H,W", "Top, left, height and width, before resizing",
     [](Command& to, Text text) { picture(to).crop = parse_crop(text); }},
    {"--size", "N|H,W", "The shorter side, or the height and width",
     [](Command& to, Text text) { picture(to).size = parse_extent(text); }},
    {"--max-size", "N", "A cap on the longer side",
     [](Command& to, Text text) { picture(to).max_size = parse_count(text); }},
    {"--interpolation", "NAME", "bilinear (default) or bicubic",
     [](Command& to, Text text) {
       picture(to).interpolation = parse_choice<Interpolation>(
           text, {{"bilinear", Interpolation::Bilinear}, {"bicubic", Interpolation::Bicubic}});
     }},
    {"--center-crop", "N|H,W", "Keep the centre, after resizing",
     [](Command& to, Text text) { picture(to).center_crop = parse_extent(text); }},
    {"--flip", nullptr, "Left to right", [](Command& to, Text) { picture(to).flip = true; }},
    {"--pixels", "NAME", "rgb (default), bgr, gray or yuv",
     [](Command& to, Text text) {
       using enum Pixels;
       picture(to).pixels =
           parse_choice<Pixels>(text, {{"rgb", Rgb}, {"bgr", Bgr}, {"gray", Gray}, {"yuv", Yuv}});
     }},
    {"--borrow", nullptr, "With yuv: the decoder's own planes, not copied",
     [](Command& to, Text) { picture(to).borrow = true; }},
    {"--tone-map", nullptr, "Map PQ and HLG to SDR",
     [](Command& to, Text) { picture(to).tone_map = true; }},
    {"--dtype", "NAME", "uint8 (default), uint16, float32, float16 or bfloat16",
     [](Command& to, Text text) {
       const auto named = [](DType dtype) { return std::pair(name_of(dtype), dtype); };
       using enum DType;
       picture(to).dtype = parse_choice<DType>(
           text, {named(UInt8), named(UInt16), named(Float32), named(Float16), named(BFloat16)});
     }},
    {"--mean", "R,G,B", "Subtracted from floats",
     [](Command& to, Text text) { picture(to).mean = parse_floats(text); }},
    {"--std", "R,G,B", "Divides floats",
     [](Command& to, Text text) { picture(to).std = parse_floats(text); }},
    {"--layout", "NAME", "CHW (default) or HWC",
     [](Command& to, Text text) {
       picture(to).layout =
           parse_choice<Layout>(text, {{"CHW", Layout::CHW}, {"HWC", Layout::HWC}});
     }},
});

constexpr auto kReadingFlags = std::to_array<Flag>({
    {"--threads", "N", "0 (default) is every core that the process may use",
     [](Command& to, Text text) {
       to.options.num_threads = static_cast<int>(parse_integer(text, 0, INT_MAX));
     }},
    {"--stream", "video:N", "The N-th video stream, from 0",
     [](Command& to, Text text) {
       if (text != "video" && !text.starts_with("video:")) throw_expected("video or video:N", text);
       to.options.stream = text;
     }},
    {"--timeout", "SECONDS", "Allowed for each call to the reader",
     [](Command& to, Text text) { to.options.timeout = Seconds(parse_amount(text)); }},
    {"--on-damage", "NAME", "warn (default) or raise",
     [](Command& to, Text text) {
       to.options.on_damage =
           parse_choice<OnDamage>(text, {{"warn", OnDamage::Warn}, {"raise", OnDamage::Raise}});
     }},
    {"--index-cache", "DIR", "Keep the indexes that take a full scan here",
     [](Command& to, Text text) { to.options.index_cache = text; }},
    {"--cache-bytes", "N", "Decoded pictures kept for going backwards",
     [](Command& to, Text text) { to.options.cache_bytes = parse_integer(text, 0, INT64_MAX); }},
    {"--pixel-limit", "N", "The most pixels in one picture",
     [](Command& to, Text text) { to.options.pixel_limit = parse_integer(text, 1, INT64_MAX); }},
    {"--byte-limit", "N", "The most bytes in one result",
     [](Command& to, Text text) { to.options.byte_limit = parse_integer(text, 1, INT64_MAX); }},
    {"--follow-links", nullptr, "Let a file open the files and URLs that it names",
     [](Command& to, Text) { to.options.follow_links = true; }},
    {"--ffmpeg-option", "KEY=VALUE", "For the protocol or demuxer; may be repeated",
     [](Command& to, Text text) {
       const std::size_t equals = text.find('=');
       if (equals == 0 || equals == Text::npos) throw_expected("KEY=VALUE", text);
       const std::string key(text.substr(0, equals));
       to.options.ffmpeg_options[key] = text.substr(equals + 1);
       // Values are not recorded, since headers hold passwords and results get shared.
       to.settings.erase("ffmpeg-option");
       to.settings["ffmpeg-option " + key] = "set";
     }},
});

}  // namespace

FlagGroup picture_flags() { return {"Picture", kPictureFlags, true}; }
FlagGroup reading_flags() { return {"Reading", kReadingFlags, true}; }

}  // namespace surereel::bench
