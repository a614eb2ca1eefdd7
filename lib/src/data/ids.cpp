#include "sparserec/ids.hpp"

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

#include "base/fail.hpp"

namespace sparserec {
namespace {

template <class Text>
Texts pack(std::span<const Text> texts) {
  struct Storage {
    std::string bytes;
    std::vector<Offset> ends;
  };
  const auto storage = std::make_shared<Storage>();
  std::size_t bytes = 0;
  for (const Text& text : texts) bytes += text.size();
  storage->bytes.reserve(bytes);
  storage->ends.reserve(texts.size());
  for (const Text& text : texts) {
    storage->bytes += text;
    storage->ends.push_back(storage->bytes.size());
  }
  return {storage->bytes, storage->ends, storage};
}

}  // namespace

Texts::Texts(std::span<const std::string_view> texts) : Texts(pack(texts)) {}
Texts::Texts(std::span<const std::string> texts) : Texts(pack(texts)) {}

Texts::Texts(std::span<const char> bytes, std::span<const Offset> ends,
             std::shared_ptr<const void> owner)
    : bytes_(bytes), ends_(ends), owner_(std::move(owner)) {
  if (ends.size() >= std::numeric_limits<Index>::max() || !std::ranges::is_sorted(ends) ||
      (ends.empty() ? 0 : ends.back()) != bytes.size()) {
    fail(ErrorCode::bad_data, "the ends of packed texts must rise to the number of bytes");
  }
}

Ids Ids::numbered(Index count, Index first) {
  std::vector<std::string> numbers(count);
  for (Index i = 0; i < count; ++i) numbers[i] = std::to_string(Offset{first} + i);
  return Ids(Texts(numbers));
}

Ids::Ids(Texts sorted) : texts_(std::move(sorted)) {
  for (Index i = 1; i < size(); ++i) {
    if (!before(texts_[i - 1], texts_[i])) {
      fail(ErrorCode::bad_data, "ids must be distinct and in canonical order; '{}' follows '{}'",
           texts_[i], texts_[i - 1]);
    }
  }
}

std::optional<Index> Ids::find(std::string_view id) const {
  const auto all = std::views::iota(Index{0}, size());
  const auto found =
      std::ranges::partition_point(all, [&](Index i) { return before(texts_[i], id); });
  if (found == all.end() || texts_[*found] != id) return std::nullopt;
  return *found;
}

}  // namespace sparserec
