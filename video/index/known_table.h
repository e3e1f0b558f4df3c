#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "index/frame_table.h"

namespace surereel::detail {

/// A frame table, with all that has been learnt of its GOPs since it was made. Threads and forked
/// children share it, so it takes no lock, and nothing in it is ever taken back or freed.
class KnownTable {
 public:
  explicit KnownTable(FrameTable table);
  KnownTable(const KnownTable&) = delete;
  KnownTable& operator=(const KnownTable&) = delete;
  ~KnownTable();

  /// Its GOPs' own notes and headers are as they were at first.
  [[nodiscard]] const FrameTable& table() const noexcept { return table_; }

  [[nodiscard]] std::uint32_t notes_on(std::size_t gop) const { return gops_[gop].notes; }
  /// Adds what a check has `found`, and then clears the `doubt` that it was made for.
  void learn(std::size_t gop, std::uint32_t found, std::uint32_t doubt = 0) const;
  /// Null where the table's own stand.
  [[nodiscard]] const Headers* learnt_headers(std::size_t gop) const { return gops_[gop].headers; }
  void learn_headers(std::size_t gop, Headers headers) const;

  /// The table that has been made to replace this one, or else this.
  [[nodiscard]] const KnownTable& latest() const;
  /// It has the same frames at the same times. Only the first to come is kept.
  void replace_by(FrameTable better) const;

  /// The table with what has been learnt written into it. `first` are the first packet's headers.
  [[nodiscard]] FrameTable snapshot(const Headers& first) const;

 private:
  struct Learnt {
    std::atomic<std::uint32_t> notes;
    std::atomic<const Headers*> headers;
  };
  struct Kept {
    Headers headers;
    Kept* next;
  };

  FrameTable table_;
  mutable std::vector<Learnt> gops_;
  /// It owns these.
  mutable std::atomic<Kept*> kept_ = nullptr;
  mutable std::atomic<KnownTable*> better_ = nullptr;
};

}  // namespace surereel::detail
