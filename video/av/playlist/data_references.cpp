#include "av/playlist/playlist.h"
#include "surereel/error.h"

namespace surereel::av {
namespace {

class DataReferences final : public Parts {
 public:
  explicit DataReferences(std::shared_ptr<const Links> links) : links_(std::move(links)) {}

  detail::StorePtr open(std::string_view url, std::optional<detail::ByteExtent> /*range*/,
                        detail::Call& call) override {
    // FFmpeg has put the movie's own folder before it.
    Links::Part part{Links::resolve("/", url, call)};
    try {
      return named_part(links_->open(part, call), part.address);
    } catch (const ReadError& error) {
      // It may be a track's that nobody reads. One that is read then has no pictures.
      if (error.code() == ErrorCode::NotFound) return nullptr;
      throw;
    }
  }

 private:
  std::shared_ptr<const Links> links_;
};

}  // namespace

std::unique_ptr<Parts> data_references(std::shared_ptr<const Links> links) {
  return std::make_unique<DataReferences>(std::move(links));
}

}  // namespace surereel::av
