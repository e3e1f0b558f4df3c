#include "loader/shared_video.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>

#include "api/setup.h"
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

}  // namespace

SharedVideo::SharedVideo(const Settings& settings, Source source, Commons commons)
    : source_(std::move(source)), options_(settings.reading), commons_(std::move(commons)) {
  options_.on_warning = [box = warnings_](const Warning& warning) { box->add(warning); };
}

VideoView& SharedVideo::open(const Stop& stop) {
  if (!view_ && !failure_) {
    try {
      run(stop, [&](Call& call) {
        const DecoderSettings settings = prepare_to_read(options_, call);
        view_ = std::make_unique<VideoView>(
            open_index(av::open_input(source_, options_, call), options_, settings, call), options_,
            settings, commons_.decoders, call, commons_.pictures);
      });
      ++commons_.counters->files_opened;
    } catch (...) {
      failure_ = std::current_exception();
    }
  }
  if (failure_) std::rethrow_exception(failure_);
  return *view_;
}

const FrameTable& SharedVideo::table() const { return view_->index().table(); }

std::shared_ptr<const Recipe> SharedVideo::recipe(const std::shared_ptr<const Framing>& framing) {
  constexpr std::size_t kMostRecipes = 4;
  for (const auto& [known, recipe] : recipes_) {
    if (known == framing) return recipe;
  }
  const auto made = run({}, [&](Call& /*call*/) {
    return std::make_shared<const Recipe>(framing->picture, view_->format(), options_.pixel_limit,
                                          name());
  });
  if (recipes_.size() == kMostRecipes) recipes_.erase(recipes_.begin());
  return recipes_.emplace_back(framing, made).second;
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
  std::optional<Audio> audio = sound_.cut(view_->index(), options_, request, listening);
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

std::string identity_of(const Source& source) {
  const auto [offset, size] = source.range().value_or(Source::Range{-1, -1});
  return fmt::format("{} {} {} {}", source.origin().index(), offset, size,
                     std::visit(IdentityOf(), source.origin()));
}

bool is_remote(const Source& source) {
  const auto* url = std::get_if<Source::Url>(&source.origin());
  return url != nullptr && !is_data_uri(url->text);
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
