#pragma once

#include "io/byte_store.h"

// Where an MP4's headers lie, so that no more of them is read than a request needs.
namespace surereel::av {

/// The body of the moov box, or empty.
[[nodiscard]] detail::ByteExtent find_moov(detail::ByteStore& bytes, detail::Call& call);
/// The start of any file, and the moov box of an MP4.
[[nodiscard]] std::vector<detail::ByteHold> hold_headers(detail::ByteStore& bytes,
                                                         detail::Call& call);
[[nodiscard]] bool is_fragmented(detail::ByteStore& bytes, detail::Call& call);
/// The start of a last fragment that lacks its end, if that is after `from` and near the file's
/// end.
[[nodiscard]] std::optional<std::int64_t> find_cut_fragment(detail::ByteStore& bytes,
                                                            std::int64_t from, detail::Call& call);

struct Abridged {
  detail::StorePtr bytes;
  /// Of the file's bytes, those that are not passed over.
  double share = 1;
};

/// FFmpeg opens a fragmented MP4 by visiting each fragment. This shows it only the first and the
/// last, which give the same start and duration. Any other file is left as it is.
[[nodiscard]] Abridged without_middle_fragments(const detail::StorePtr& bytes, detail::Call& call);
/// FFmpeg builds the index of every track as it opens an MP4. For a reader of one type of stream,
/// "video" or "audio", this hides the other's tracks. Any other file is left as it is.
[[nodiscard]] detail::StorePtr without_other_tracks(const detail::StorePtr& bytes,
                                                    std::string_view type, detail::Call& call);

}  // namespace surereel::av
