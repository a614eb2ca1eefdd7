#include "io/tables/text_table.hpp"

#include "base/random.hpp"
#include "data/time.hpp"
#include "io/tables/fields.hpp"
#include "support/testing.hpp"

namespace sparserec {
namespace {

using Cells = std::vector<std::vector<std::string>>;

Cells read_table(std::string_view bytes, const TableOptions& options = {},
                 std::vector<std::uint64_t>* lines = nullptr) {
  const testing::Scratch scratch;
  const Context context;
  TextTable reader(scratch.write("table", bytes), options, context);
  Cells table;
  reader.for_each([&](const Record& row) {
    table.emplace_back(row.fields.begin(), row.fields.end());
    if (lines != nullptr) lines->push_back(row.line);
  });
  return table;
}

void check_refused(std::string_view bytes, const std::vector<std::string_view>& words) {
  testing::check_error([&] { read_table(bytes); }, ErrorCode::bad_data, words);
}

TEST_CASE("random fields and their line numbers survive quoting, across pieces") {
  const std::vector<std::string> parts{
      "a", "7", "é", " ", ",", ";", "\t", "|", "\"", "\n", "longer than a word"};
  const std::vector<std::string> line_ends{"\n", "\r\n", "\r"};
  Random random(2, "test");
  for (const Separator separator : {Separator::comma, Separator::tab, Separator::spaces}) {
    Cells table;
    std::vector<std::uint64_t> expected_lines;
    std::string text;
    for (std::uint64_t line = 1; text.size() < 300'000; ++line) {
      expected_lines.push_back(line);
      std::vector<std::string>& row = table.emplace_back(3, "x");
      for (std::string& field : row) {
        for (auto n = random.below(8); n > 0; --n) field += parts[random.below(parts.size())];
        line += std::ranges::count(field, '\n');
        const bool needs_quotes = field.find_first_of(" ,\t\n") != std::string::npos;
        if (&field != &row.front()) text += static_cast<char>(separator);
        if (needs_quotes) text += '"';
        for (const char c : field) text.append(needs_quotes && c == '"' ? 2 : 1, c);
        if (needs_quotes) text += '"';
      }
      text += line_ends[random.below(line_ends.size())];
    }
    std::vector<std::uint64_t> lines;
    CHECK((read_table(text, {.separator = separator}, &lines) == table));
    CHECK((lines == expected_lines));
  }
}

TEST_CASE("the separator is the one that makes a table") {
  CHECK(read_table("1;2;3,5\n4;5;2,5") == Cells{{"1", "2", "3,5"}, {"4", "5", "2,5"}});
  CHECK(read_table("1|2|3,5") == Cells{{"1", "2", "3,5"}});
  CHECK(read_table("1 2 3,5") == Cells{{"1", "2", "3,5"}});
  CHECK(read_table("1,2,a|b|c|d") == Cells{{"1", "2", "a|b|c|d"}});
  CHECK(read_table("Lee, Ann;Apollo 13;4") == Cells{{"Lee, Ann", "Apollo 13", "4"}});
  CHECK(read_table("1::2001: A Film::a|b") == Cells{{"1", "2001: A Film", "a|b"}});
  CHECK(read_table("  1   2\t3 \n4 5 6\n7 8 9").front() == Cells{{"1", "2", "3"}}.front());
  CHECK(read_table("sep=|\na,b|c") == Cells{{"a,b", "c"}});
  CHECK(read_table("Toy Story", {.spaces_may_separate = false}) == Cells{{"Toy Story"}});
}

TEST_CASE("stray quotes stay in their field, or else are refused") {
  CHECK(read_table("1\t\"Odd\" Bob\t5'9\"") == Cells{{"1", "\"Odd\" Bob", "5'9\""}});
  check_refused("1,a\n2,\"b\n3,c\n", {"line 2, field 2", "never closes"});
  check_refused("1,a\n2,\"b\n3,\"c\"\n", {"line 2, field 2", "closing quote"});
}

TEST_CASE("text is UTF-8 unless an encoding is named") {
  using namespace std::string_view_literals;
  constexpr std::string_view utf16 =
      "\xFF\xFE"
      "a\0,\0\xE9\0"sv;
  CHECK(read_table("\xEF\xBB\xBF"
                   "a,é") == Cells{{"a", "é"}});
  CHECK(read_table("a,\xE9", {.encoding = "latin1"}) == Cells{{"a", "é"}});
  CHECK(read_table(utf16, {.encoding = "utf-16"}) == Cells{{"a", "é"}});
  check_refused("a,b\na,\xE9,c", {"line 2", "encoding"});
  check_refused("a,\xC3", {"encoding"});
  check_refused(utf16.substr(2, 4), {"utf-16"});
  testing::check_error([] { read_table("a", {.encoding = "no-such"}); },
                       ErrorCode::invalid_argument);
}

TEST_CASE("times") {
  for (const char* text :
       {"1706706000", "1706706000999", "1706706000000000", "1706706000.5", "2024-01-31T13:00:00Z",
        "2024-01-31 13:00", "2024/1/31 13:00:00.250 UTC", "2024-01-31T18:30:00+05:30",
        "2024-01-31T05:00:00-0800", "2024-01-31 14:00:00+01"}) {
    CHECK_MESSAGE(parse_time(text) == 1706706000U, std::string(text));
  }
  CHECK(parse_time("2024-02-29") == 1709164800U);
  for (const char* text :
       {"", "-1", "01/02/2024", "2023-02-29", "1969-12-31", "2024-01-31 1:00 PM", "2200-01-01"}) {
    CHECK_MESSAGE(!parse_time(text), std::string(text));
  }
}

TEST_CASE("the short way to read a rating agrees with the general one") {
  for (int tenths = 0; tenths < 100; ++tenths) {
    const std::string text = std::to_string(tenths / 10) + "." + std::to_string(tenths % 10);
    CHECK(read_value({{text}}, 0) == parse_value(text));
  }
}

}  // namespace
}  // namespace sparserec
