#include "io/arrow/columns.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <limits>
#include <utility>

#include "base/fail.hpp"
#include "base/strings.hpp"
#include "data/time.hpp"
#include "io/sources/decode.hpp"

namespace sparserec {
namespace {

using ArrowKind = ArrowType::Kind;
__extension__ using Int128 = __int128;

struct FormatCode {
  std::string_view prefix;
  ArrowKind kind;
  int width = 0;
  std::int64_t per_day = 0;
};

constexpr std::array<FormatCode, 29> format_codes{{
    {"n", ArrowKind::null},
    {"b", ArrowKind::boolean},
    {"c", ArrowKind::integer, 1},
    {"s", ArrowKind::integer, 2},
    {"i", ArrowKind::integer, 4},
    {"l", ArrowKind::integer, 8},
    {"C", ArrowKind::integer, 1},
    {"S", ArrowKind::integer, 2},
    {"I", ArrowKind::integer, 4},
    {"L", ArrowKind::integer, 8},
    {"f", ArrowKind::real, 4},
    {"g", ArrowKind::real, 8},
    {"d:", ArrowKind::decimal, 16},
    {"tdD", ArrowKind::time, 4, 1},
    {"tdm", ArrowKind::time, 8, seconds_per_day * 1'000},
    {"tss", ArrowKind::time, 8, seconds_per_day},
    {"tsm", ArrowKind::time, 8, seconds_per_day * 1'000},
    {"tsu", ArrowKind::time, 8, seconds_per_day * 1'000'000},
    {"tsn", ArrowKind::time, 8, seconds_per_day * 1'000'000'000},
    {"u", ArrowKind::text, 4},
    {"U", ArrowKind::text, 8},
    {"z", ArrowKind::text, 4},
    {"Z", ArrowKind::text, 8},
    {"vu", ArrowKind::text_view},
    {"vz", ArrowKind::text_view},
    {"w:", ArrowKind::fixed_bytes},
    {"+l", ArrowKind::list, 4},
    {"+L", ArrowKind::list, 8},
    {"+w:", ArrowKind::list},
}};

/// Buffers need not be aligned.
template <class T>
T element(const void* buffer, std::int64_t at) {
  T value{};
  std::memcpy(&value, static_cast<const char*>(buffer) + at * sizeof(T), sizeof(T));
  return value;
}

bool bit(const void* buffer, std::int64_t at) {
  return (element<std::uint8_t>(buffer, at / 8) >> at % 8 & 1) != 0;
}

bool may_hold_nulls(const ArrowArray& array) {
  return array.null_count != 0 && array.n_buffers > 0 && array.buffers[0] != nullptr;
}

/// Calls `use` with a zero of the integer type that the array stores.
template <class Use>
auto with_integer(const ArrowType& type, const Use& use) {
  const auto of = [&]<class T>(T) {
    return type.is_unsigned ? use(std::make_unsigned_t<T>{}) : use(T{});
  };
  if (type.width == 1) return of(std::int8_t{});
  if (type.width == 2) return of(std::int16_t{});
  return type.width == 4 ? of(std::int32_t{}) : of(std::int64_t{});
}

std::int64_t integer_at(const ArrowType& type, const ArrowArray& array, std::int64_t at) {
  return with_integer(type, [&]<class T>(T) {
    return static_cast<std::int64_t>(element<T>(array.buffers[1], at));
  });
}

double real_at(const ArrowType& type, const ArrowArray& array, std::int64_t at) {
  return type.width == 4 ? element<float>(array.buffers[1], at)
                         : element<double>(array.buffers[1], at);
}

std::int64_t seconds_at(const ArrowType& type, const ArrowArray& array, std::int64_t at) {
  const std::int64_t units = integer_at(type, array, at);
  if (type.per_day == 1) return units * seconds_per_day;
  const std::int64_t per_second = type.per_day / seconds_per_day;
  return units / per_second - (units % per_second < 0 ? 1 : 0);
}

bool is_utf8(std::string_view text) {
  return is_ascii(text) ||
         utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), text.size(),
                            nullptr, 0, {}) >= 0;
}

/// With dashes where a UUID has them, if there are 16 bytes.
std::string in_hexadecimal(std::string_view bytes) {
  std::string digits;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (bytes.size() == 16 && i >= 4 && i <= 10 && i % 2 == 0) digits += '-';
    digits += fmt::format("{:02x}", static_cast<std::uint8_t>(bytes[i]));
  }
  return digits;
}

std::string decimal_at(const ArrowType& type, const ArrowArray& array, std::int64_t at) {
  std::string digits = fmt::format(
      "{}", type.width == 16 ? element<Int128>(array.buffers[1], at) : integer_at(type, array, at));
  if (type.scale <= 0) return digits.append(-type.scale, '0');
  const std::size_t sign = digits.starts_with('-') ? 1 : 0;
  const std::size_t least = sign + type.scale + 1;
  digits.insert(sign, least - std::min(least, digits.size()), '0');
  return digits.insert(digits.size() - type.scale, ".");
}

/// A view is a length, and then 12 bytes of text or else a prefix, a buffer and an offset.
std::string_view view_at(const ArrowArray& array, std::int64_t at) {
  const auto [size, prefix, buffer, offset] =
      element<std::array<std::uint32_t, 4>>(array.buffers[1], at);
  if (size <= 12) return {static_cast<const char*>(array.buffers[1]) + 16 * at + 4, size};
  return {static_cast<const char*>(array.buffers[2 + buffer]) + offset, size};
}

/// Spells values as a CSV file from a data frame has them.
class CellSpeller {
 public:
  CellSpeller(const ArrowColumn& column, FieldUse use, std::string_view source, TextArena& arena)
      : column_(column), use_(use), source_(source), arena_(arena) {}

  // NOLINTNEXTLINE(misc-no-recursion): as deep as the type.
  std::string_view spell(const ArrowType& type, const ArrowArray& array, std::int64_t row) {
    const std::int64_t at = array.offset + row;
    if (type.kind == ArrowKind::other || type.kind == ArrowKind::null) return {};
    if (may_hold_nulls(array) && !bit(array.buffers[0], at)) return {};
    switch (type.kind) {
      case ArrowKind::boolean:
        return bit(array.buffers[1], at) ? "true" : "false";
      case ArrowKind::real:
        return spell_real(real_at(type, array, at), type.width == 4);
      case ArrowKind::decimal:
        return arena_.keep(decimal_at(type, array, at));
      case ArrowKind::time:
        return arena_.keep(spell_time(seconds_at(type, array, at)));
      case ArrowKind::text: {
        const char* const bytes = static_cast<const char*>(array.buffers[2]);
        return as_text(
            type, {bytes + integer_at(type, array, at), bytes + integer_at(type, array, at + 1)});
      }
      case ArrowKind::text_view:
        return as_text(type, view_at(array, at));
      case ArrowKind::fixed_bytes: {
        const std::string_view bytes(static_cast<const char*>(array.buffers[1]) + at * type.width,
                                     type.width);
        return type.width == 16 ? arena_.keep(in_hexadecimal(bytes)) : as_text(type, bytes);
      }
      case ArrowKind::list:
        return spell_list(type, array, at);
      case ArrowKind::dictionary: {
        const std::int64_t code = integer_at(type, array, at);
        if (code < 0 || code >= array.dictionary->length)
          refuse("is damaged: its dictionary is too short");
        return spell(type.inner.front(), *array.dictionary, code);
      }
      default:
        return with_integer(type, [&]<class T>(T) {
          return arena_.keep(fmt::format_int(element<T>(array.buffers[1], at)).c_str());
        });
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view problem) const {
    fail(ErrorCode::bad_data, "{}: the column {} {}", source_, excerpt(column_.name), problem);
  }

  std::string_view spell_real(double value, bool is_single) {
    if (std::isnan(value)) return {};
    const bool is_exact = std::abs(value) < (is_single ? 0x1p24 : 0x1p53);
    if (use_ == FieldUse::id && !is_exact) {
      refuse(
          fmt::format("holds ids as floating-point numbers, and {} is too large for one to be "
                      "exact. Save them as integers or as text",
                      value));
    }
    if (is_exact && value == std::floor(value))
      return arena_.keep(fmt::format("{}.0", static_cast<std::int64_t>(value)));
    return arena_.keep(is_single ? fmt::format("{}", static_cast<float>(value))
                                 : fmt::format("{}", value));
  }

  std::string_view as_text(const ArrowType& type, std::string_view bytes) {
    const auto is_control = [](unsigned char c) { return c < ' '; };
    if (type.is_binary && (!is_utf8(bytes) || std::ranges::any_of(bytes, is_control)))
      return arena_.keep(in_hexadecimal(bytes));
    if (!is_utf8(bytes)) refuse("is damaged: its text is not UTF-8");
    if (use_ == FieldUse::id &&
        std::ranges::any_of(bytes, [](char c) { return c == '\n' || c == '\r'; }))
      refuse(fmt::format("holds {}, and an id cannot hold a line end", excerpt(bytes)));
    return trim(bytes);
  }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as the type.
  std::string_view spell_list(const ArrowType& type, const ArrowArray& array, std::int64_t at) {
    const auto start = [&](std::int64_t i) {
      return type.width == 0 ? i * type.scale : integer_at(type, array, i);
    };
    std::string labels;
    for (std::int64_t i = start(at); i < start(at + 1); ++i) {
      append_label(labels, spell(type.inner.front(), *array.children[0], i));
    }
    return arena_.keep(labels);
  }

  const ArrowColumn& column_;
  FieldUse use_;
  std::string_view source_;
  TextArena& arena_;
};

/// As std::to_chars, for a number below 10⁸, and with room for 8 bytes. It splits the number in
/// halves, quarters and digits within one word, and so never branches on its length.
char* spell_short(std::uint64_t number, char* room) {
  const std::uint64_t halves = number / 10'000 | number % 10'000 << 32;
  const std::uint64_t hundreds = halves * 10'486 >> 20 & 0x7F'0000'007F;
  const std::uint64_t quarters = hundreds | (halves - 100 * hundreds) << 16;
  const std::uint64_t tens = quarters * 103 >> 10 & 0x000F'000F'000F'000F;
  const std::uint64_t digits = tens | (quarters - 10 * tens) << 8;
  const int zeros = std::countr_zero(digits | 1ULL << 56) / 8;
  const std::uint64_t text = (digits | 0x3030'3030'3030'3030) >> 8 * zeros;
  std::memcpy(room, &text, sizeof text);
  return room + 8 - zeros;
}

/// Most ids are integers, and a user's often come in a run.
template <class T>
void spell_integers(const void* buffer, std::int64_t first, std::span<std::string_view> texts,
                    TextArena& arena) {
  constexpr std::size_t most_digits = std::numeric_limits<T>::digits10 + 2;
  char* room = arena.room_for(most_digits * texts.size() + sizeof(std::uint64_t));
  const char* start = room;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const T value = element<T>(buffer, first + i);
    if (i > 0 && value == element<T>(buffer, first + i - 1)) {
      texts[i] = {start, static_cast<std::size_t>(room - start)};
      continue;
    }
    const bool is_short = std::cmp_greater_equal(value, 0) && std::cmp_less(value, 100'000'000);
    char* const end =
        is_short ? spell_short(value, room) : std::to_chars(room, room + most_digits, value).ptr;
    start = std::exchange(room, end);
    texts[i] = {start, static_cast<std::size_t>(room - start)};
  }
}

void copy_numbers(const ArrowType& type, const ArrowArray& array, std::int64_t first,
                  std::span<double> numbers) {
  const auto fill = [&](const auto& number_at) {
    for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = number_at(first + i);
  };
  const auto copy = [&]<class T>(T) {
    fill([&](std::int64_t at) { return static_cast<double>(element<T>(array.buffers[1], at)); });
  };
  if (type.kind == ArrowKind::time) {
    fill([&](std::int64_t at) { return static_cast<double>(seconds_at(type, array, at)); });
  } else if (type.kind == ArrowKind::real) {
    type.width == 4 ? copy(float{}) : copy(double{});
  } else {
    with_integer(type, copy);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the schema.
void add_leaves(const ArrowSchema& parent, const std::string& prefix, std::vector<std::size_t> path,
                std::vector<ArrowColumn>& columns) {
  for (path.push_back(0); std::cmp_less(path.back(), parent.n_children); ++path.back()) {
    const ArrowSchema& child = *parent.children[path.back()];
    const std::string name = prefix + (child.name != nullptr ? child.name : "");
    if (std::string_view(child.format) == "+s") {
      add_leaves(child, name + '.', path, columns);
    } else {
      // pandas saves an index that has no name under this one.
      columns.push_back({name.starts_with("__index_level_") ? "" : name, path, ArrowType(child)});
    }
  }
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): as deep as the schema.
ArrowType::ArrowType(const ArrowSchema& schema) : format(schema.format) {
  const auto* const code = std::ranges::find_if(
      format_codes, [&](const FormatCode& each) { return format.starts_with(each.prefix); });
  if (code == format_codes.end()) return;
  kind = code->kind;
  width = code->width;
  per_day = code->per_day;
  is_unsigned = kind == Kind::integer && format[0] < 'a';
  is_binary = format == "z" || format == "Z" || format == "vz" || kind == Kind::fixed_bytes;
  const std::vector<std::string_view> arguments =
      split_at(std::string_view(format).substr(code->prefix.size()), ',');
  const auto argument = [&](std::size_t i, double usual) {
    return static_cast<int>(i < arguments.size() ? parse_number(arguments[i]).value_or(usual)
                                                 : usual);
  };
  if (kind == Kind::fixed_bytes) width = argument(0, 0);
  if (kind == Kind::decimal) {
    scale = argument(1, 0);
    width = argument(2, 128) / 8;
    if (width > 16 || std::abs(scale) > 76) kind = Kind::other;
  }
  if (kind == Kind::list) {
    scale = argument(0, 0);
    inner.emplace_back(*schema.children[0]);
  }
  if (schema.dictionary != nullptr) {
    kind = Kind::dictionary;
    inner.emplace_back(*schema.dictionary);
  }
}

void ArrowColumn::require_fit(FieldUse use, std::string_view source) const {
  if (use != FieldUse::id && use != FieldUse::number) return;
  const ArrowType& values = type.kind == ArrowKind::dictionary ? type.inner.front() : type;
  if (values.kind == ArrowKind::list) {
    fail(ErrorCode::bad_data, "{}: the column {} holds lists. Give each value a row of its own",
         source, excerpt(name));
  }
  if (values.kind != ArrowKind::other) return;
  fail(ErrorCode::bad_data,
       "{}: the column {} has the Arrow type '{}', which is not read. Save it as integers, "
       "floating-point numbers or text",
       source, excerpt(name), values.format);
}

void ArrowColumn::read(const ArrowArray& top, std::int64_t first, std::size_t count, FieldUse use,
                       std::string_view source, TextArena& arena, ArrowCells& cells) const {
  // A struct's offset and nulls hold for its members too.
  std::vector<std::pair<const void*, std::int64_t>> validities;
  const ArrowArray* array = &top;
  for (std::size_t level = 1;; array = array->children[path[level++]]) {
    if (std::cmp_less(array->length - first, count))
      fail(ErrorCode::bad_data, "{} is damaged: the column {} is too short", source, excerpt(name));
    if (may_hold_nulls(*array)) validities.emplace_back(array->buffers[0], array->offset + first);
    if (level == path.size()) break;
    first += array->offset;
  }
  const bool is_number =
      use == FieldUse::number && (type.kind == ArrowKind::integer || type.kind == ArrowKind::real ||
                                  type.kind == ArrowKind::time);
  cells.numbers.resize(is_number ? count : 0);
  cells.texts.resize(is_number ? 0 : count);
  if (is_number) {
    copy_numbers(type, *array, array->offset + first, cells.numbers);
  } else if (type.kind == ArrowKind::integer) {
    with_integer(type, [&]<class T>(T) {
      spell_integers<T>(array->buffers[1], array->offset + first, cells.texts, arena);
    });
  } else {
    CellSpeller speller(*this, use, source, arena);
    for (std::size_t i = 0; i < count; ++i) cells.texts[i] = speller.spell(type, *array, first + i);
  }
  for (const auto& [bits, start] : validities) {
    for (std::size_t i = 0; i < count; ++i) {
      if (bit(bits, start + i)) continue;
      if (is_number) cells.numbers[i] = std::numeric_limits<double>::quiet_NaN();
      if (!is_number) cells.texts[i] = {};
    }
  }
}

std::vector<ArrowColumn> arrow_columns(const ArrowSchema& schema, std::string_view source) {
  if (std::string_view(schema.format) != "+s")
    fail(ErrorCode::bad_data, "{} holds one array, and not a table", source);
  std::vector<ArrowColumn> columns;
  add_leaves(schema, "", {}, columns);
  if (columns.size() > max_named_columns) {
    fail(ErrorCode::bad_data, "{} has {} columns, and the limit is {}", source, columns.size(),
         max_named_columns);
  }
  const auto is_named = [](const ArrowColumn& column) { return is_utf8(column.name); };
  if (!std::ranges::all_of(columns, is_named))
    fail(ErrorCode::bad_data, "{} is damaged: the names of its columns are not UTF-8", source);
  return columns;
}

}  // namespace sparserec
