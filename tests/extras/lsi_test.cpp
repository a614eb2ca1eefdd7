#include "sparserec/lsi.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "base/random.hpp"
#include "data/text/tf_idf.hpp"
#include "extras/lsi/indexing.hpp"
#include "io/container.hpp"
#include "linalg/dense.hpp"
#include "support/samples.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {
namespace {

using Words = std::vector<std::string>;

Documents numbered(const Words& texts) {
  return {Ids::numbered(texts.size(), 0).texts(), Texts(texts)};
}

Words random_texts(std::size_t count, std::size_t length, std::uint64_t seed) {
  Random random(seed, "texts");
  Words texts(count);
  for (std::string& text : texts) {
    for (std::size_t i = 0; i < length; ++i) text += " w" + std::to_string(random.below(30));
  }
  return texts;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

TEST_CASE("scores are cosines with each document and with its projection") {
  constexpr std::size_t rank = 5;
  const Words texts = random_texts(40, 9, 1);
  std::vector<Words> rows;
  rows.reserve(texts.size());
  for (const std::string& text : texts) rows.push_back(Tokenizer().terms(text));
  const Dense a = to_dense(testing::tf_idf_of(rows, {}).rows);
  const std::size_t terms = a[0].size();
  std::vector<double> v(terms * terms);
  for (const std::vector<double>& row : a) {
    for (std::size_t i = 0; i < v.size(); ++i) v[i] += row[i / terms] * row[i % terms];
  }
  const std::vector<double> squares = symmetric_eigen(v, terms);
  const auto project = [&](const std::vector<double>& row) {
    std::vector<double> place(rank);
    for (std::size_t i = 0; i < rank * terms; ++i) place[i / terms] += v[i] * row[i % terms];
    return place;
  };

  const LsiIndex index = LsiIndex::build(numbered(texts), {.rank = rank});
  const QueryScores scores = index.scores(texts[7]);
  for (std::size_t d = 0; d < texts.size(); ++d) {
    const std::vector<double> place = project(a[d]);
    CHECK(std::abs(scores.by_terms[d] - dot(a[7], a[d])) < 1e-6);
    CHECK(std::abs(scores.by_concepts[d] -
                   dot(project(a[7]), place) / std::sqrt(dot(place, place))) < 1e-3);
  }
  CHECK(index.concepts(1).back().singular_value == doctest::Approx(std::sqrt(squares[rank - 1])));
}

TEST_CASE("a document outside every concept is found by its words, and by nothing else") {
  Words texts = random_texts(60, 9, 2);
  texts.emplace_back("zebra quagga");
  const LsiIndex index = LsiIndex::build(numbered(texts), {.rank = 3});
  const SearchResult zebra = index.search("zebras");
  REQUIRE(zebra.matches.size() == 1);
  CHECK(zebra.matches[0].document == "60");
  for (const DocumentMatch& match : index.search("w1", {.count = 99}).matches)
    CHECK(match.document != "60");
}

TEST_CASE("mean average precision is that of the sorted ranking") {
  const LsiIndex index = LsiIndex::build(numbered(random_texts(50, 12, 3)));
  const Words queries = random_texts(4, 5, 4);
  std::vector<Judgement> judgements;
  double expected = 0;
  for (std::size_t q = 0; q < queries.size(); ++q) {
    const std::vector<float> scores = index.scores(queries[q]).combined(default_concept_weight);
    std::vector<std::size_t> order(scores.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::greater{}, [&](std::size_t d) { return scores[d]; });
    double hits = 0;
    double precisions = 0;
    for (std::size_t place = 0; place < order.size(); ++place) {
      const bool is_relevant = order[place] % 7 == q;
      judgements.push_back({std::to_string(q), std::to_string(order[place]), is_relevant});
      if (is_relevant) precisions += ++hits / (place + 1);
    }
    judgements.push_back({std::to_string(q), "lost"});
    expected += precisions / (hits + 1) / queries.size();
  }
  const RetrievalReport report = evaluate_retrieval(index, numbered(queries), judgements);
  CHECK(report.map == doctest::Approx(expected));
  CHECK(report.absent_documents == 4);
}

TEST_CASE("ties do not favour the first documents") {
  const LsiIndex index = LsiIndex::build(numbered(random_texts(200, 3, 5)), {.rank = 2});
  std::vector<Judgement> judgements;
  judgements.reserve(200);
  for (int i = 0; i < 200; ++i)
    judgements.push_back({std::to_string(i / 10), std::to_string(i % 10)});
  CHECK(evaluate_retrieval(index, numbered(Words(20, "unheard")), judgements).map < 0.12);
}

TEST_CASE("an index has the same bytes at any thread count") {
  const Scratch scratch;
  const Documents documents = numbered(random_texts(5000, 4, 6));
  for (const int threads : {1, 3}) {
    LsiIndex::build(documents, {.rank = 4}, {.threads = threads})
        .save(scratch.path() / std::to_string(threads));
  }
  CHECK((read_file(scratch.path() / "1") == read_file(scratch.path() / "3")));
}

TEST_CASE("an index whose arrays disagree does not open") {
  const Scratch scratch;
  const Arrays sound = index_documents(numbered(random_texts(9, 4, 7)), {}, {});
  const auto check_refused = [&](const std::string& altered, const Array& other,
                                 std::string_view word) {
    Arrays arrays;
    for (const auto& [name, array] : sound.all()) arrays.put(name, name == altered ? other : array);
    save_container(scratch.path() / "odd", index_kind, arrays, {});
    check_error([&] { LsiIndex::load(scratch.path() / "odd"); }, ErrorCode::bad_data,
                {"odd", word});
  };
  for (const auto& [name, array] : sound.all()) {
    CAPTURE(name);
    check_refused(name, {array.type, array.bytes.first(array.bytes.size() / 16 * 8), array.owner},
                  "");
  }
  const double later = 2;
  check_refused("version", {ElementType::f64, std::as_bytes(std::span(&later, 1))}, "Upgrade");
}

}  // namespace
}  // namespace sparserec::testing
