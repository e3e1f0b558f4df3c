#include "loader/shared_video.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "api/setup.h"
#include "fetch/fetch_ahead.h"
#include "io/url.h"

namespace surereel::detail::loader {
namespace {

struct IdentityOf {
  std::string operator()(const std::filesystem::path& path) const { return path.native(); }
  std::string operator()(const Source::Url& url) const { return url.text; }
  std::string operator()(const Source::Pipe& pipe) const { return address(pipe.descriptor.get()); }
  std::string operator()(const std::shared_ptr<Source::Reader>& reader) const {
    return address(reader.get());
  }
  std::string operator()(const Source::Images& images) const { return address(images.files.get()); }
  /// With some of what it holds, since a buffer may be filled again.
  std::string operator()(const Source::Bytes& bytes) const {
    const std::string_view all(reinterpret_cast<const char*>(bytes.data.data()), bytes.data.size());
    const std::size_t part = std::min<std::size_t>(all.size(), 4096);
    const std::hash<std::string_view> hash;
    return fmt::format("{} {} {} {}", address(all.data()), all.size(), hash(all.substr(0, part)),
                       hash(all.substr(all.size() - part)));
  }

  static std::string address(const void* pointer) { return fmt::format("{}", pointer); }
};

/// Changes whenever the file at a path is replaced or written to. Empty for any other source.
std::string stamp_of(const Source& source) {
  const auto* path = std::get_if<std::filesystem::path>(&source.origin());
  struct stat file {};
  if (path == nullptr || stat(path->c_str(), &file) != 0) return {};
  return fmt::format("{} {} {} {}.{} {}.{}", file.st_dev, file.st_ino, file.st_size,
                     file.st_mtim.tv_sec, file.st_mtim.tv_nsec, file.st_ctim.tv_sec,
                     file.st_ctim.tv_nsec);
}

/// For a source that has neither a stamp nor a server's tag to tell that it is still the same.
std::string hash_of(ByteStore& bytes, Call& call) {
  std::string block(std::size_t{1} << 18, '\0');
  std::size_t hash = 0;
  for (std::int64_t offset = 0; offset < bytes.size(); offset += std::ssize(block), call.check()) {
    block.resize(bytes.read_fully(offset, std::as_writable_bytes(std::span(block)), call));
    if (block.empty()) throw_changed(call.source());
    hash = hash * 31 + std::hash<std::string>()(block);
  }
  return std::to_string(hash);
}

/// Alpha and planes each need a stream opened for them. All other pixels share one.
std::string decoding_for(const PictureOptions& picture) {
  return picture.pixels == Pixels::Rgba ? "rgba" : picture.pixels == Pixels::Yuv ? "yuv" : "";
}

}  // namespace

SharedVideo::SharedVideo(const Settings& settings, Source source, const PictureOptions& picture,
                         PassResources resources)
    : source_(std::move(source)), options_(settings.options), resources_(std::move(resources)) {
  options_.num_threads = 1;
  options_.picture = {.pixels = picture.pixels, .dtype = picture.dtype};
  options_.on_warning = [box = warnings_](const Warning& warning) { box->add(warning); };
}

bool SharedVideo::is_remote() const {
  const auto* url = std::get_if<Source::Url>(&source_.origin());
  return url != nullptr && !is_data_uri(url->text);
}

void SharedVideo::bind_to_file(std::shared_ptr<void> permit) {
  stamp_ = stamp_of(source_);
  bound_ = true;
  if (!permit || stamp_.empty()) return;
  try {
    early_input_ = run({}, [&](Call& call) { return av::open_input(source_, options_, call); });
    permit_ = std::move(permit);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): `open` meets it again
  }
}

bool SharedVideo::is_current() const {
  return !distrusted_ && (!bound_ || stamp_ == stamp_of(source_));
}

VideoView& SharedVideo::open(const Stop& stop) {
  if (!view_ && !failure_) {
    try {
      run(stop, [&](Call& call) { open_view(call); });
      ++resources_.counters->files_opened;
    } catch (...) {
      failure_ = std::current_exception();
      distrust();
    }
    early_input_.reset();
    permit_.reset();
  }
  if (failure_) std::rethrow_exception(failure_);
  return *view_;
}

void SharedVideo::open_view(Call& call) {
  const DecoderSettings settings = prepare_to_read(options_, call);
  const bool was_bound = bound_;
  if (!was_bound) bind_to_file(nullptr);
  av::Input input =
      early_input_ ? std::move(*early_input_) : av::open_input(source_, options_, call);
  if (was_bound && !early_input_ && stamp_ != stamp_of(source_)) throw_changed(name());
  std::optional<KeptVideos::Key> key;
  if (resources_.kept && input.seekable()) {
    key = {identity_of(source_, options_.picture), stamp_};
    if (const std::int64_t tag = input.bytes->modified_at(); is_remote() && tag != 0) {
      key->version = std::to_string(tag);
    } else if (is_remote()) {
      key->version = hash_of(*input.bytes, call);
    } else if (stamp_.empty()) {
      // An address means nothing once its source is gone. Images' bytes include their rate.
      key->file = hash_of(*input.bytes, call) + decoding_for(options_.picture);
    }
    kept_ = resources_.kept->find(*key);
  }
  const auto index = open_index(std::move(input), options_, settings, call,
                                kept_ ? std::string_view(kept_->saved_index()) : "");
  if (key && !kept_) kept_ = resources_.kept->add(*key, *index, call);
  view_ = std::make_unique<VideoView>(index, options_, settings, resources_.decoders, call,
                                      resources_.pictures);
}

std::shared_ptr<const Recipe> SharedVideo::recipe(
    const std::shared_ptr<const ClipGeometry>& geometry) {
  constexpr std::size_t kMostRecipes = 4;
  for (const auto& [known, recipe] : recipes_) {
    if (known == geometry) return recipe;
  }
  if (recipes_.size() == kMostRecipes) recipes_.erase(recipes_.begin());
  return recipes_.emplace_back(geometry, make_recipe(geometry->picture)).second;
}

std::shared_ptr<const Recipe> SharedVideo::make_recipe(const PictureOptions& picture,
                                                       std::optional<Crop> window) {
  return run({}, [&](Call& /*call*/) {
    return std::make_shared<const Recipe>(picture, view_->format(), options_.pixel_limit, name(),
                                          window);
  });
}

std::vector<ByteHold> SharedVideo::ask_for_bytes(std::vector<FrameNumber> frames,
                                                 const Stop& stop) {
  // The rest of a larger clip comes while this much is being decoded.
  constexpr std::int64_t kMostBytes = std::int64_t{2} << 20;
  if (!index().input().is_slow()) return {};
  if (kept_) std::erase_if(frames, [&](FrameNumber frame) { return kept_->find(frame); });
  if (frames.empty()) return {};
  return run(stop, [&](Call& call) { return fetch_ahead(index(), frames, kMostBytes, call); });
}

std::vector<Outcome> SharedVideo::meet(std::span<const Request> requests, int threads,
                                       const Forecast& forecast, const Stop& stop) {
  return run(stop, [&](Call& call) {
    const auto decode = [&](std::span<const Request> some) {
      return fetch(view_->stream(), some, threads, call, forecast);
    };
    return kept_ ? kept_->meet(requests, decode, call) : decode(requests);
  });
}

Forecast SharedVideo::forecast(std::int64_t turn, FrameNumber first, FrameNumber last) {
  // A row's other clips say nothing of the next row.
  if (std::exchange(last_turn_, turn) != turn) pattern_.observe(first, last);
  return pattern_.forecast();
}

std::optional<Audio> SharedVideo::sound(const ClipAudio& format, double start, double stop,
                                        Call& call) {
  const AudioRequest request{start, stop, format.sample_rate, format.channels, false};
  // Only pictures count as frames.
  Counters counters;
  Call listening(call, name(), counters);
  std::optional<Audio> audio = sound_.cut(index(), options_, request, listening);
  call.counters().bytes_read += counters.bytes_read;
  return audio;
}

std::optional<std::size_t> SharedVideo::idle_bytes() const {
  if (!view_ || distrusted_) return std::nullopt;
  const auto* bytes = std::get_if<Source::Bytes>(&source_.origin());
  const auto* url = std::get_if<Source::Url>(&source_.origin());  // which may be a data: URI
  return table().memory_bytes() + (bytes != nullptr ? bytes->data.size() : 0) +
         (url != nullptr ? url->text.size() : 0);
}

std::string identity_of(const Source& source, const PictureOptions& picture) {
  const auto [offset, size] = source.range().value_or(Source::Range{-1, -1});
  return fmt::format("{}{} {} {} {}", decoding_for(picture), source.origin().index(), offset, size,
                     std::visit(IdentityOf(), source.origin()));
}

bool blames_the_source(const std::exception_ptr& thrown) try {
  std::rethrow_exception(thrown);
} catch (const ReadError& error) {
  const int number = error.error_number();
  return number != EMFILE && number != ENFILE && number != ENOMEM;
} catch (const Error& error) {
  return error.code() != ErrorCode::Cancelled;
} catch (const std::exception&) {
  return false;
}

}  // namespace surereel::detail::loader
