#include <algorithm>
#include <cmath>
#include <map>

#include "base/random.hpp"
#include "data/text/tf_idf.hpp"
#include "data/text/tokens.hpp"
#include "support/samples.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {
namespace {

using Words = std::vector<std::string>;

Words words_of(std::string_view text) {
  Words words;
  for_each_word(text, [&](std::string_view word) { words.emplace_back(word); });
  return words;
}

TEST_CASE("words are folded runs of letters and digits") {
  CHECK(words_of("Blade-Runner (1982), B12!") == Words{"blade", "runner", "1982", "b12"});
  CHECK(words_of("STRAßE ﬁn ＡＢ") == Words{"strasse", "fin", "ab"});
  CHECK(words_of("cafe\u0301 soft\u00ADware a\u00A0b“c”") ==
        Words{"café", "software", "a", "b", "c"});
  CHECK(words_of("isn’t l'amour 'cat's' ''") == Words{"isn't", "l", "amour", "cat's"});
  CHECK(words_of("東京x हिन्दी") == Words{"東", "京", "x", "हिन्दी"});
  CHECK(words_of(" … ").empty());
  check_error([] { words_of("caf\xE9"); }, ErrorCode::bad_data, {"UTF-8"});
}

TEST_CASE("terms are stems without stop words or accents") {
  CHECK(Tokenizer().terms("The Cafés' owners aren't running, it's Anna's") ==
        Words{"cafe", "owner", "run", "anna"});
  CHECK(Tokenizer("german").terms("Häuser Haus") == Words{"haus", "haus"});
  CHECK(Tokenizer("none").terms("the owners हिन्दी") == Words{"the", "owners", "हिन्दी"});
  check_error([] { const Tokenizer unknown("elvish"); }, ErrorCode::invalid_argument,
              {"elvish", "french"});
}

TEST_CASE("TF-IDF follows its formula across blocks of rows") {
  Random random(1, "terms");
  std::vector<Words> rows(4500);
  std::vector<std::map<std::string, double>> counts(rows.size());
  std::map<std::string, double> holders;
  for (std::size_t r = 0; r < rows.size(); ++r) {
    for (std::size_t n = random.below(5); n > 0; --n) {
      rows[r].push_back(std::to_string(random.below(2 + r / 100)));
      if (counts[r][rows[r].back()]++ == 0) ++holders[rows[r].back()];
    }
  }
  const TfIdf found = testing::tf_idf_of(rows, {.threads = 3});
  REQUIRE(found.terms.size() == holders.size());
  const Dense dense = to_dense(found.rows);
  double worst = 0;
  for (std::size_t r = 0; r < rows.size(); ++r) {
    REQUIRE(found.rows.row(r).size() == counts[r].size());
    REQUIRE(std::ranges::is_sorted(found.rows.row(r).indices));
    double squares = 0;
    for (auto& [term, weight] : counts[r]) {
      weight = (1 + std::log(weight)) * std::log((rows.size() + 1) / holders[term]);
      squares += weight * weight;
    }
    for (const auto& [term, weight] : counts[r]) {
      worst = std::max(worst,
                       std::abs(dense[r][*found.terms.find(term)] - weight / std::sqrt(squares)));
    }
  }
  CHECK(worst < 1e-6);
}

}  // namespace
}  // namespace sparserec::testing
