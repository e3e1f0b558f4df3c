#include "index/known_table.h"

#include <utility>

#include "index/table_builder.h"

namespace surereel::detail {

KnownTable::KnownTable(FrameTable table) : table_(std::move(table)), gops_(table_.gops.size()) {
  for (std::size_t gop = 0; gop < gops_.size(); ++gop) gops_[gop].notes = table_.gops[gop].notes;
}

KnownTable::~KnownTable() {
  delete better_.load();
  for (Kept* kept = kept_; kept != nullptr;) delete std::exchange(kept, kept->next);
}

void KnownTable::learn(std::size_t gop, std::uint32_t found, std::uint32_t doubt) const {
  gops_[gop].notes |= found;
  gops_[gop].notes &= ~doubt;
}

void KnownTable::learn_headers(std::size_t gop, Headers headers) const {
  // Most GOPs have those of the one before.
  Kept* kept = kept_;
  if (kept == nullptr || kept->headers != headers) {
    kept = new Kept{std::move(headers), kept};
    while (!kept_.compare_exchange_weak(kept->next, kept)) {
    }
  }
  gops_[gop].headers = &kept->headers;
  learn(gop, 0, kHeadersUnchecked);
}

const KnownTable& KnownTable::latest() const {
  const KnownTable* better = better_;
  return better != nullptr ? *better : *this;
}

void KnownTable::replace_by(FrameTable better) const {
  auto made = std::make_unique<KnownTable>(std::move(better));
  KnownTable* none = nullptr;
  // NOLINTNEXTLINE(bugprone-unused-return-value): `better_` has it
  if (better_.compare_exchange_strong(none, made.get())) static_cast<void>(made.release());
}

FrameTable KnownTable::snapshot(const Headers& first) const {
  FrameTable table = table_;
  HeaderList numbers;
  numbers.number_of(first);
  for (std::size_t place = 0; place < gops_.size(); ++place) {
    Gop& gop = table.gops[place];
    gop.notes = notes_on(place);  // first, so that it never claims headers which are not seen
    const Headers* headers = learnt_headers(place);
    if (headers == nullptr && gop.headers > 0) headers = &table_.headers[gop.headers - 1];
    if (headers != nullptr) gop.headers = numbers.number_of(*headers);
  }
  table.headers = numbers.later_ones();
  return table;
}

}  // namespace surereel::detail
