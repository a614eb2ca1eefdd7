#include "data/lookalikes.hpp"

#include <algorithm>
#include <charconv>
#include <string>
#include <utility>
#include <vector>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "base/strings.hpp"

namespace sparserec {
namespace {

std::string unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char code = text[at];
    if (text.substr(at).starts_with("\\x") && at + 4 <= text.size() &&
        std::from_chars(&text[at + 2], &text[at + 3] + 1, code, 16).ec == std::errc())
      at += 3;
    plain += static_cast<char>(code);
  }
  return plain;
}

}  // namespace

std::optional<Index> find_as_written(const Ids& ids, std::string_view text) {
  if (const std::optional<Index> exact = ids.find(text)) return exact;
  const bool is_guarded =
      text.starts_with('\'') && text.find_first_of("=+-@") == text.find_first_not_of("' \t");
  if (!is_guarded && text.find('\\') == npos) return std::nullopt;
  return ids.find(unescaped(text.substr(is_guarded ? 1 : 0)));
}

std::vector<std::string> spellings_of(std::string_view id) {
  constexpr std::size_t most_digits = 20;
  const std::string_view bare = trim(id.substr(0, id.find_last_not_of("\r\n") + 1));
  std::vector<std::string> spellings{std::string(bare)};
  const std::string_view digits = bare.substr(bare.starts_with('+') ? 1 : 0);
  const std::optional<double> number = parse_number(digits);
  if (!number) return spellings;

  // A whole number stays text, since it may have more digits than a double.
  std::string plain =
      digits.find_first_of(".eE") != npos ? fmt::format("{}", *number) : std::string(digits);
  plain.erase(0, std::min(plain.find_first_not_of('0'), plain.size() - 1));
  spellings.insert(spellings.end(), {plain, plain + ".0", "+" + plain});
  while (plain.size() < most_digits) spellings.push_back(plain.insert(0, 1, '0'));
  return spellings;
}

std::string spelt_like(const Ids& ids, std::string_view id) {
  const std::string_view digits = id.substr(0, id.size() - (id.ends_with(".0") ? 2 : 0));
  const bool is_whole =
      !digits.empty() && digits.find_first_not_of("-0123456789") == std::string_view::npos;
  if (!is_whole || ids.size() == 0 || ids.find(id)) return std::string(id);
  const std::string real = std::string(digits) + ".0";
  const bool is_real = ids.find(real) || (!ids.find(digits) && ids[0].ends_with(".0"));
  return is_real ? real : std::string(digits);
}

void refuse_lookalike(const Ids& ids, std::string_view id, std::string_view role) {
  if (ids.find(id)) return;
  for (const std::string& spelling : spellings_of(id)) {
    const std::optional<Index> known = find_as_written(ids, spelling);
    if (!known) continue;
    fail(ErrorCode::bad_data,
         "the model has no {} '{}', but it has '{}'. Ids are text, so write them as the data has "
         "them",
         role, id, ids[*known]);
  }
}

void refuse_respelt(const Ids& known, const Ids& tested, std::string_view role) {
  constexpr Index most_looks = 2000;
  std::vector<std::pair<Index, Index>> respelt;
  std::size_t found = 0;
  for (Offset at = 0; at < tested.size(); at += tested.size() / most_looks + 1) {
    if (known.find(tested[at])) {
      ++found;
      continue;
    }
    for (const std::string& spelling : spellings_of(tested[at])) {
      if (!known.find(spelling)) continue;
      respelt.emplace_back(*known.find(spelling), at);
      break;
    }
  }
  if (respelt.size() <= found) return;
  fail(ErrorCode::bad_data,
       "the training data has the {} '{}' where the test data has '{}', and so with most. Ids are "
       "text, so save both with their ids written alike",
       role, known[respelt.front().first], tested[respelt.front().second]);
}

std::optional<std::string> find_float_twin(const Ids& ids, const Context& context) {
  std::vector<char> wholes;
  for (Index index = 0; index < ids.size(); ++index) {
    const std::string_view id = ids[index];
    if (!id.ends_with(".0") || !parse_number(id)) continue;
    wholes.insert(wholes.end(), id.begin(), id.end() - 2);
    wholes.push_back(' ');
  }
  wholes = all_gather(context, std::move(wholes));
  std::vector<char> twin;
  for (const std::string_view whole : split_at({wholes.data(), wholes.size()}, ' ')) {
    if (!twin.empty() || whole.empty() || !ids.find(whole)) continue;
    twin.assign(whole.data(), whole.data() + whole.size() + 1);
  }
  twin = all_gather(context, std::move(twin));
  if (twin.empty()) return std::nullopt;
  return std::string(twin.begin(), std::ranges::find(twin, ' '));
}

std::optional<std::string> find_rounded(const Ids& ids) {
  for (Index index = 0; index < ids.size(); ++index) {
    const std::string_view id = ids[index];
    if (id.size() >= 5 && id.substr(id.size() - 4, 2) == "E+" && parse_number(id))
      return std::string(id);
  }
  return std::nullopt;
}

}  // namespace sparserec
