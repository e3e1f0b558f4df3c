#include "av/playlist/links.h"

#include <fmt/core.h>

#include <filesystem>
#include <utility>

#include "av/data_uri.h"
#include "av/http_options.h"
#include "base/checksum.h"
#include "io/document.h"
#include "surereel/error.h"

namespace surereel::av {
namespace {

using detail::Call;
using detail::kWholeFile;
using detail::scheme_of;
using detail::StorePtr;
using detail::Url;

/// Stands for a bucket, where relative links are resolved as they are in HTTP.
constexpr std::string_view kBucketUrl = "http://bucket.invalid";

bool is_path(std::string_view address) { return address.starts_with('/'); }
bool is_on_a_server(std::string_view address) { return !scheme_of(address).empty(); }

std::size_t start_of_key(std::string_view s3_url) {
  return s3_url.find('/', s3_url.find("://") + 3);
}

class NamedPart final : public detail::ByteStore {
 public:
  NamedPart(StorePtr bytes, std::string address)
      : bytes_(std::move(bytes)), address_(std::move(address)) {}

  std::size_t read(std::int64_t offset, std::span<std::byte> into, Call& call) override {
    std::size_t count = 0;
    on_part(address_, call, [&](Call& own) {
      count = bytes_->read(offset, into, own);
      bytes_->check_unchanged(own);
    });
    return count;
  }
  [[nodiscard]] std::optional<std::int64_t> size() const override { return bytes_->size(); }

 private:
  StorePtr bytes_;
  std::string address_;
};

}  // namespace

Links::Links(const Options& options, std::optional<detail::http::Settings> home)
    : storage_(options.storage_options),
      whitelist_(whitelist_in(options.ffmpeg_options)),
      home_(std::move(home)) {}

std::string Links::as_url(const std::string& address) {
  if (is_path(address)) return "file:" + address;
  if (scheme_of(address) != "s3") return address;
  return fmt::format("{}{}", kBucketUrl,
                     detail::percent_encoded(address.substr(start_of_key(address)), "-._~/"));
}

std::string Links::resolve(const std::string& base, std::string_view link, const Call& call) {
  const std::string scheme = scheme_of(link);
  const bool from_bucket = scheme_of(base) == "s3";
  // Keys are for the caller's own playlists to use, and not for any server's.
  if (link.starts_with("data:") || (scheme == "s3" && (from_bucket || is_path(base)))) {
    return std::string(link);
  }
  if (is_path(base) && (scheme.empty() || scheme == "file")) {
    link.remove_prefix(link.starts_with("file:") ? 5 : 0);
    return std::filesystem::path(base).parent_path() / link;
  }
  const std::optional<Url> from = Url::parse(as_url(base));
  if (const std::optional<Url> url = from ? from->resolve(link) : Url::parse(link)) {
    if (from_bucket && url->origin == from->origin) {
      return base.substr(0, start_of_key(base)) + detail::percent_decoded(url->path);
    }
    return url->has_login() && !scheme.empty() ? std::string(link) : url->text;
  }
  throw UnsupportedError(call.source(),
                         fmt::format("it names {}, which is no valid http or https URL",
                                     detail::without_secrets(link)));
}

detail::http::Settings Links::settings_of(const std::string& address, const Call& call) const {
  const bool in_bucket = scheme_of(address) == "s3";
  detail::http::Settings settings;
  if (!home_) {
    settings = detail::http::settings_for(address, storage_, call.source());
    settings.headers.clear();
  } else if (settings = *home_; in_bucket) {
    settings.aim_at(home_->s3.value().at(address, call.source()));
    if (settings.home.origin != home_->home.origin) settings.headers.clear();
  } else if (const std::optional<Url> url = Url::parse(address)) {
    settings.url = *url;
    settings.s3.reset();
  } else {
    throw UnsupportedError(call.source(), "it is no valid URL");
  }
  settings.forward_only = !storage_.seekable;
  apply_whitelist(whitelist_, settings, call.source());
  return settings;
}

void Links::fetch_ahead(Part& part, Call& call) const {
  if (part.opening || !is_on_a_server(part.address)) return;
  // Most segments come whole in one block.
  part.opening.emplace(settings_of(part.address, call), part.range.value_or(kWholeFile),
                       detail::kLargestBlock, call);
}

StorePtr Links::open(Part& part, Call& call) const {
  StorePtr bytes;
  if (is_on_a_server(part.address)) {
    fetch_ahead(part, call);
    bytes = std::exchange(part.opening, std::nullopt).value().finish(call).bytes;
  } else if (is_path(part.address)) {
    require_protocol(whitelist_, "file", call.source());
    bytes = detail::open_file_store(part.address, call);
  } else {
    bytes = open_data_uri(part.address, call);
  }
  return detail::cut_to(std::move(bytes), part.range.value_or(kWholeFile), call);
}

Links::Document Links::read(const std::string& address, Call& call) const {
  Document document{.address = address};
  on_part(address, call, [&](Call& own) {
    if (!is_on_a_server(address)) {
      Part part{address};
      document.text = detail::read_all(*open(part, own), own);
      return;
    }
    detail::http::Settings settings = settings_of(address, own);
    settings.forward_only = true;
    detail::http::Opened opened = detail::http::open_store(std::move(settings), kWholeFile, own);
    document.text = detail::http::read_document(opened, own);
    if (!opened.settings.s3 && opened.target != opened.settings.url) {
      document.address = opened.target.text;
    }
  });
  return document;
}

void Links::check_unchanged(const Part& part, std::optional<std::int64_t> size,
                            std::string_view head, const Call& call) const {
  const std::string name =
      fmt::format("{} {}", part.range.value_or(kWholeFile).begin, part.address);
  const std::pair now(size, detail::checksum_of(head));
  Seen& seen = seen_.get();
  const std::scoped_lock lock(seen.mutex);
  const auto& then = seen.parts.try_emplace(detail::checksum_of(name), now).first->second;
  if (then.second != now.second || (then.first && size && then.first != size)) {
    detail::throw_changed(call.source());
  }
}

void on_part(const std::string& address, Call& call, const std::function<void(Call&)>& work) {
  const std::string name = is_on_a_server(address) ? detail::without_secrets(address)
                           : is_path(address)      ? address
                                                   : "data:...";
  Call own(call, name, call.counters());
  const auto cause = [](const std::exception& error) {
    return fmt::format("cannot read a part that it names: {}", error.what());
  };
  try {
    work(own);
  } catch (const ReadError& error) {
    throw ReadError(call.source(), cause(error), error.error_number());
  } catch (const MisfitError& error) {
    throw UnsupportedError(call.source(), cause(error));
  } catch (const UnsupportedError& error) {
    throw UnsupportedError(call.source(), cause(error));
  } catch (const FormatError& error) {
    throw FormatError(call.source(), cause(error));
  } catch (const LimitError& error) {
    throw LimitError(call.source(), cause(error));
  }
}

StorePtr named_part(StorePtr bytes, std::string address) {
  return std::make_shared<NamedPart>(std::move(bytes), std::move(address));
}

}  // namespace surereel::av
