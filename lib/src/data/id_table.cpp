#include "data/id_table.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <utility>

#include "base/fail.hpp"

namespace sparserec {
namespace {

constexpr std::size_t longest_packed = 7;

/// A short id is its own key, so finding it touches one slot and no text. A long one's key is a
/// hash, marked by a top bit that no packed id has.
inline std::uint64_t key_of(std::string_view id) {
  if (id.size() > longest_packed) return std::hash<std::string_view>()(id) | (1ULL << 63);
  const auto byte = [&](std::size_t i) { return std::uint64_t{static_cast<std::uint8_t>(id[i])}; };
  const std::uint64_t length = std::uint64_t{id.size()} << 56;
  if (id.empty()) return length;
  // The first four bytes, if there are as many, and the last three. Lengths vary too much to
  // branch.
  static constexpr std::array<char, 4> zeros{};
  std::uint32_t head = 0;
  std::memcpy(&head, id.size() < 4 ? zeros.data() : id.data(), sizeof head);
  const auto from_end = [&](std::size_t back) { return byte(std::max(id.size(), back) - back); };
  return length | head | from_end(3) << 32 | from_end(2) << 40 | from_end(1) << 48;
}

/// Orders as Ids::before does, as far as the length and the first bytes can tell.
std::uint64_t order_prefix(std::string_view id) {
  constexpr std::size_t longest_counted = 255;
  std::uint64_t prefix = std::min(id.size(), longest_counted);
  for (std::size_t i = 0; i < 7; ++i) {
    const bool counts = i < id.size() && id.size() < longest_counted;
    prefix = prefix << 8 | (counts ? static_cast<std::uint8_t>(id[i]) : 0U);
  }
  return prefix;
}

}  // namespace

inline std::string_view IdTable::text(Index code) const {
  return {texts_.data() + starts_[code], starts_[code + 1] - starts_[code]};
}

inline std::size_t IdTable::home(std::uint64_t key) const {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  return (key ^ key >> 29) * golden_ratio >> (std::countl_zero(slots_.size()) + 1);
}

inline std::size_t IdTable::probe(std::uint64_t key, std::string_view id) const {
  for (std::size_t at = home(key);; at = (at + 1) & (slots_.size() - 1)) {
    const Slot& slot = slots_[at];
    if (slot.code == absent) return at;
    if (slot.key == key && (id.size() <= longest_packed || text(slot.code) == id)) return at;
  }
}

// Ids go in groups, so that their slots come from memory together. A user's rows often come in a
// run that points to one text, and is looked up once.
void IdTable::find(std::span<const std::string_view> ids, std::span<Index> codes) const {
  std::array<std::uint64_t, 32> keys{};
  for (std::size_t first = 0; first < ids.size(); first += keys.size()) {
    const std::size_t count = std::min(keys.size(), ids.size() - first);
    const auto is_first = [&](std::string_view id) {
      return id.data() == ids[first].data() && id.size() == ids[first].size();
    };
    if (std::ranges::all_of(ids.subspan(first, count), is_first)) {
      std::fill_n(&codes[first], count, slots_[probe(key_of(ids[first]), ids[first])].code);
      continue;
    }
    for (std::size_t i = 0; i < count; ++i) {
      keys[i] = key_of(ids[first + i]);
      __builtin_prefetch(&slots_[home(keys[i])]);
    }
    for (std::size_t i = 0; i < count; ++i) {
      codes[first + i] = slots_[probe(keys[i], ids[first + i])].code;
    }
  }
}

Index IdTable::insert(std::string_view id) {
  const std::uint64_t key = key_of(id);
  Slot& slot = slots_[probe(key, id)];
  if (slot.code != absent) return slot.code;
  const auto code = static_cast<Index>(starts_.size() - 1);
  if (code == absent - 1) fail(ErrorCode::bad_data, "there are more than {} distinct ids", code);
  slot = {key, code};
  texts_ += id;
  starts_.push_back(texts_.size());
  if (2 * starts_.size() > slots_.size()) grow();
  return code;
}

void IdTable::grow() {
  const Buffer<Slot> old = std::exchange(slots_, Buffer<Slot>(2 * slots_.size()));
  for (const Slot& slot : old) {
    if (slot.code == absent) continue;
    std::size_t at = home(slot.key);
    while (slots_[at].code != absent) at = (at + 1) & (slots_.size() - 1);
    slots_[at] = slot;
  }
}

IdTable::Sorted IdTable::sorted() const {
  std::vector<Slot> order(starts_.size() - 1);
  for (Index code = 0; code < order.size(); ++code) order[code] = {order_prefix(text(code)), code};
  std::ranges::sort(order, [&](const Slot& a, const Slot& b) {
    return a.key != b.key ? a.key < b.key : Ids::before(text(a.code), text(b.code));
  });
  std::vector<std::string_view> texts(order.size());
  std::vector<Index> index_of_code(order.size());
  for (Index index = 0; index < order.size(); ++index) {
    texts[index] = text(order[index].code);
    index_of_code[order[index].code] = index;
  }
  return {Ids(Texts(texts)), std::move(index_of_code)};
}

std::size_t IdTable::sorting_bytes() const {
  constexpr std::size_t per_id =
      sizeof(Slot) + sizeof(std::string_view) + sizeof(Index) + sizeof(Offset);
  return starts_.size() * per_id + texts_.size();
}

std::size_t IdTable::bytes() const {
  return slots_.size() * sizeof(Slot) + texts_.size() + starts_.size() * sizeof(Offset);
}

}  // namespace sparserec
