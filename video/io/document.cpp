#include "io/document.h"

#include "surereel/error.h"

namespace surereel::detail {
namespace {

class PeekedStore final : public ByteStore {
 public:
  PeekedStore(std::string head, StorePtr rest) : head_(std::move(head)), rest_(std::move(rest)) {}

  std::size_t read(std::int64_t offset, std::span<std::byte> into, Call& call) override {
    if (offset >= std::ssize(head_)) return rest_->read(offset, into, call);
    return head_.copy(reinterpret_cast<char*>(into.data()), into.size(), offset);
  }
  [[nodiscard]] std::optional<std::int64_t> size() const override { return std::nullopt; }
  void check_unchanged(Call& call) const override { rest_->check_unchanged(call); }

 private:
  std::string head_;
  StorePtr rest_;
};

}  // namespace

std::string peek(StorePtr& store, std::size_t count, Call& call) {
  std::string head(count, '\0');
  head.resize(store->read_fully(0, std::as_writable_bytes(std::span(head)), call));
  if (!store->size()) store = std::make_shared<PeekedStore>(head, store);
  return head;
}

std::string read_all(ByteStore& store, Call& call) {
  constexpr std::int64_t kLongest = std::int64_t{64} << 20;
  std::string text;
  std::string piece(std::size_t{16} << 10, '\0');
  for (; std::max(std::ssize(text), store.size().value_or(0)) <= kLongest; call.check()) {
    const std::size_t count =
        store.read(std::ssize(text), std::as_writable_bytes(std::span(piece)), call);
    if (count == 0) return text;
    text.append(piece, 0, count);
  }
  throw LimitError(call.source(), "a playlist, a key or a page of a listing is over 64 MiB");
}

StorePtr open_text_store(std::string text) {
  const auto owner = std::make_shared<const std::string>(std::move(text));
  return open_memory_store({std::as_bytes(std::span(*owner)), owner});
}

}  // namespace surereel::detail
