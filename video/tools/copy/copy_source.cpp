#include "tools/copy/copy_source.h"

#include <stdexcept>

#include "api/setup.h"
#include "surereel/error.h"
#include "tools/copy/settings.h"

namespace surereel::detail {

std::filesystem::path WorkingFolder::now() {
  std::error_code removed;
  return std::filesystem::current_path(removed);
}

std::filesystem::path WorkingFolder::anchor(const std::filesystem::path& path) const {
  return path.is_absolute() || now() == folder_ ? path : folder_ / path;
}

Source WorkingFolder::anchor_source(const Source& source) const {
  const auto* path = std::get_if<std::filesystem::path>(&source.origin());
  if (path == nullptr) return source;
  const Source whole(anchor(*path));
  const std::optional<Source::Range>& range = source.range();
  return range ? Source::byte_range(whole, range->offset, range->size) : whole;
}

auto CopySource::once_open(const Options& options, Call& call, auto work) {
  const auto lock = mutex_.lock(call);
  if (failure_) std::rethrow_exception(failure_);
  try {
    if (!input_) input_ = av::open_input(home_.anchor_source(source_), options, call);
    if (!input_->seekable()) {
      throw UnsupportedError(source_.name(),
                             "it cannot seek, so it cannot be copied; save it as a file");
    }
    return work(*input_);
  } catch (const Error& error) {
    // The next call has a timeout of its own.
    if (error.code() != ErrorCode::Timeout) failure_ = std::current_exception();
    throw;
  }
}

SourceHashes CopySource::hashes(const Options& options, Call& call) {
  return once_open(options, call, [&](const av::Input& input) {
    if (!hashes_) hashes_ = hashes_of(input, options, call);
    return *hashes_;
  });
}

std::shared_ptr<const StreamIndex> CopySource::index(const Options& options,
                                                     const DecoderSettings& settings, Call& call) {
  return once_open(options, call, [&](const av::Input& input) {
    if (!index_) index_ = open_index(input, options, settings, call);
    return index_;
  });
}

void require_local(const std::filesystem::path& destination) {
  if (!std::holds_alternative<Source::Url>(Source::parse(destination.string()).origin())) return;
  throw std::invalid_argument("a copy cannot be written to a URL; name a local path");
}

Copy run_copying(const Source& source, const std::filesystem::path& destination,
                 const CopyOptions& copy, const Options& options, const Stop& stop,
                 const std::function<void(const std::filesystem::path&, const DecoderSettings&,
                                          Copy&, Call&)>& work) {
  validate_copy(copy);
  require_local(destination);
  static_cast<void>(video_choice(options));
  const AVOutputFormat& container = container_for_copy(destination);
  const std::filesystem::path path = std::filesystem::absolute(destination);
  Copy result{source.name(), destination};
  Counters counters;
  Call call(source.name(), options, stop, counters);
  call.run([&] {
    const DecoderSettings settings = prepare_to_read(options, call);
    encoder_for_copy(copy, container, call);
    work(path, settings, result, call);
  });
  return result;
}

void make_folders_for(const std::filesystem::path& destination) {
  std::error_code error;
  std::filesystem::create_directories(destination.parent_path(), error);
  if (error) throw_system_error(destination.parent_path().string(), error.value());
}

}  // namespace surereel::detail
