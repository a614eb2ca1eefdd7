#include "sparserec/similarity.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>

#include "base/random.hpp"
#include "kernels/instruction_sets.hpp"
#include "linalg/csr.hpp"
#include "similarity/index.hpp"
#include "similarity/neighbors.hpp"
#include "similarity/running_best.hpp"
#include "similarity/tile_correlations.hpp"
#include "support/ranks.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {
namespace {

using Kind = Measure::Kind;
using Values = std::vector<double>;

double dot(const Values& x, const Values& y) {
  return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
}

double total(const Values& x) { return std::accumulate(x.begin(), x.end(), 0.0); }

double cosine(const Values& x, const Values& y) {
  const double norms = std::sqrt(dot(x, x) * dot(y, y));
  return norms > 1e-12 ? dot(x, y) / norms : 0;
}

Values centered(Values x) {
  const double mean = total(x) / x.size();
  for (double& value : x) value -= mean;
  return x;
}

Values ranks(const Values& x) {
  Values result(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (const double other : x) result[i] += other < x[i] ? 1 : other == x[i] ? 0.5 : 0;
  }
  return result;
}

/// The rows under a measure's weighting. They hold no negative value.
Dense weighted(const Dense& rows, const Measure& measure) {
  const Values sizes = [&] {
    const std::vector<Index> counts = column_sizes(to_sparse(rows), {});
    return Values(counts.begin(), counts.end());
  }();
  const double n = rows.size();
  double mean_length = 0;
  for (const Values& row : rows) mean_length += total(row) / n;
  Dense result = rows;
  for (Values& row : result) {
    const double k = measure.k1 * (1 - measure.b + measure.b * total(row) / mean_length);
    for (std::size_t c = 0; c < row.size(); ++c) {
      double& x = row[c];
      if (x == 0) continue;
      if (measure.kind == Kind::tfidf) x = std::sqrt(x) * std::log(1 + n / sizes[c]);
      if (measure.kind == Kind::bm25) {
        x = x * (measure.k1 + 1) / (x + k) * std::log((n + 1) / (sizes[c] + 0.5));
      }
      x /= std::sqrt(std::pow(sizes[c], measure.damping));
    }
  }
  return result;
}

std::optional<double> brute_force(const Values& a, const Values& b, const Measure& measure) {
  Values x;
  Values y;
  double either = 0;
  for (std::size_t c = 0; c < a.size(); ++c) {
    either += a[c] != 0 || b[c] != 0;
    if (a[c] == 0 || b[c] == 0) continue;
    x.push_back(a[c]);
    y.push_back(b[c]);
  }
  const double n = x.size();
  if (n < measure.support.min_overlap) return std::nullopt;
  const double trust = n / (n + measure.support.shrinkage);
  const double squares = dot(x, x) - 2 * dot(x, y) + dot(y, y);
  switch (measure.kind) {
    case Kind::overlap_cosine:
      return trust * cosine(x, y);
    case Kind::pearson:
      return trust * cosine(centered(x), centered(y));
    case Kind::spearman:
      return trust * cosine(centered(ranks(x)), centered(ranks(y)));
    case Kind::euclidean:
      return trust / (1 + std::sqrt(squares));
    case Kind::msd:
      return trust / (1 + squares / n);
    case Kind::jaccard:
      return trust * n / either;
    default:
      return trust * cosine(a, b);
  }
}

/// Rows and columns from full to empty, so that every way of summing has work.
Dense skewed(Index rows, Index columns) {
  Random random(3, "skewed");
  Dense dense(rows, Values(columns));
  for (Index r = 0; r < rows; ++r) {
    for (Index c = 0; c < columns; ++c) {
      const double chance = r % 3 == 0 && c < 4 ? 0.9 : 0.25 * c / columns * (r + 9) / rows;
      if (random.uniform() < chance) dense[r][c] = 1 + random.below(5);
    }
  }
  return dense;
}

SparseMatrix neighbors(const SparseMatrix& rows, std::string_view spec, std::size_t count,
                       const Context& context = {}) {
  return column_neighbors(transpose(rows, context), Measure::parse(spec), {count, TopK::any_score},
                          context);
}

std::optional<float> score_of(SparseRow row, Index other) {
  const std::optional<std::size_t> at = find_entry(row, other);
  return at ? std::optional(row.values[*at]) : std::nullopt;
}

std::optional<float> similarity(const Values& x, const Values& y, std::string_view spec) {
  return score_of(neighbors(to_sparse({x, y}), spec, 1).row(0), 1);
}

}  // namespace

TEST_CASE("every measure equals brute force on every instruction set") {
  const Dense dense = skewed(70, 24);
  std::vector<std::string> specs{"cosine:min_overlap=1", "bm25:k1=3,b=0.4,damping=0.5"};
  for (const std::string& name : similarity_names()) {
    specs.push_back(name + ":min_overlap=1,shrinkage=3");
    specs.push_back(name + ":min_overlap=3,shrinkage=0");
  }
  for (const std::string& spec : specs) {
    CAPTURE(spec);
    const Measure measure = Measure::parse(spec);
    const Dense rows = weighted(dense, measure);
    std::vector<std::optional<double>> expected;
    for (const Values& a : rows) {
      for (const Values& b : rows) {
        expected.push_back(&a == &b ? std::nullopt : brute_force(a, b, measure));
      }
    }
    kernels::for_each_instruction_set([&] {
      const SparseMatrix found = neighbors(to_sparse(dense), spec, rows.size());
      std::size_t wrong = 0;
      for (std::size_t i = 0; i < expected.size(); ++i) {
        const auto score = score_of(found.row(i / rows.size()), i % rows.size());
        wrong += !(std::abs(score.value_or(9) - expected[i].value_or(9)) < 2e-6);
      }
      CHECK(wrong == 0);
    });
  }
}

TEST_CASE("tiles give the scores of the sparse product") {
  // The full columns make a panel that is spread dense. Tiles of heavy rows spread the thin panels
  // too, while those of light rows visit their columns, and so mix both kinds of sums.
  Random random(4, "rows");
  SparseMatrix rows{270, 4200};
  for (Index r = 0; r < rows.rows; ++r) {
    for (Index c = 0; c < rows.columns; ++c) {
      if (c >= 128 && random.uniform() >= (r % 8 == 0 ? 0.1 : 0.001)) continue;
      rows.indices.push_back(c);
      rows.values.push_back(static_cast<float>(random.uniform() + 0.1));
    }
    rows.offsets.push_back(rows.entries());
  }
  kernels::for_each_instruction_set([&] {
    for (const char* spec :
         {"cosine:min_overlap=1", "cosine", "overlap-cosine", "msd", "jaccard"}) {
      CAPTURE(spec);
      const SparseMatrix all = neighbors(rows, spec, rows.rows, {.threads = 2});
      const SimilarityIndex index(rows, Measure::parse(spec), {});
      SimilarityIndex::Workspace workspace;
      Selector selector({rows.rows, TopK::any_score});
      std::size_t wrong = 0;
      for (Index r = 0; r < rows.rows; ++r) {
        const RowScores scores = index.compare(rows.row(r), workspace);
        scores.exclude(r);
        const SparseRow one = selector.select(scores.values, scores.rows);
        wrong += !std::ranges::equal(one.indices, all.row(r).indices);
        wrong += !std::ranges::equal(one.values, all.row(r).values,
                                     [](float a, float b) { return std::abs(a - b) < 2e-6; });
      }
      CHECK(wrong == 0);
    }
  });
}

TEST_CASE("correlations by counts of levels equal brute force") {
  for (const std::size_t levels : {2, 5, 7, 20}) {
    // Tenths have no exact sums. Row 0 is constant, and with two levels a count passes a byte.
    Random random(levels, "levels");
    Dense dense(35, Values(640));
    for (std::size_t r = 0; r < dense.size(); ++r) {
      for (double& value : dense[r]) {
        const float level = 0.1F * (r == 0 ? 2 : 1 + random.below(levels));
        value = random.uniform() < (r % 5 == 4 ? 0.02 : 0.9) ? level : 0;
      }
    }
    const SparseMatrix rows = to_sparse(dense);
    const SparseMatrix columns = transpose(rows, {});
    const std::vector<float> distinct =
        TileCorrelations::levels_of(columns.view(), 1e9, {}).value();
    const Places places(columns, {});
    for (const char* spec : {"pearson:shrinkage=3", "spearman:shrinkage=0,min_overlap=12"}) {
      CAPTURE(levels);
      CAPTURE(spec);
      const Measure measure = Measure::parse(spec);
      const TileCorrelations tiles(columns.view(), places, distinct, measure, {});
      const Tile tile = tile_ending_at(rows.rows);
      Values expected;
      for (const Index place : {0, 3, 20, 34}) {
        for (const Index lane : {0, 17, 31}) {
          expected.push_back(brute_force(dense[places.items[place]],
                                         dense[places.items[tile.begin + lane]], measure)
                                 .value_or(kernels::no_overlap));
        }
      }
      kernels::for_each_instruction_set([&] {
        TileCorrelations::Workspace workspace;
        std::vector<float> scores(rows.rows * kernels::tile_rows);
        tiles.score(tile, workspace, scores);
        auto right = expected.begin();
        for (const Index place : {0, 3, 20, 34}) {
          for (const Index lane : {0, 17, 31}) {
            const float score = scores[place * kernels::tile_rows + lane];
            INFO(score, " for ", *right);
            CHECK((score == *right || std::abs(score - *right) < 2e-6));
            ++right;
          }
        }
        const std::span of_constant(&scores[places.of_items[0] * kernels::tile_rows],
                                    kernels::tile_rows);
        CHECK(std::ranges::count(of_constant, 0) +
                  std::ranges::count(of_constant, kernels::no_overlap) ==
              kernels::tile_rows);
        CHECK(std::ranges::count(workspace, 0) == workspace.size());
      });
    }
  }
}

TEST_CASE("levels are not counted where they are many, or close and far from the lowest") {
  const auto has_levels = [](const Values& values) {
    return TileCorrelations::levels_of(to_sparse({values}), 1e9, {}).has_value();
  };
  CHECK(has_levels({1e7 + 1, 1e7 + 2, 1e7 + 4}));
  CHECK_FALSE(has_levels({1, 1e7 + 1, 1e7 + 2}));
  Values many(kernels::most_levels + 1);
  std::iota(many.begin(), many.end(), 1);
  CHECK_FALSE(has_levels(many));
}

TEST_CASE("two ranks find the neighbours that one does") {
  const Dense users = to_dense(transpose(to_sparse(skewed(41, 60)), {}));
  for (const std::string& name : similarity_names()) {
    const Measure measure = Measure::parse(name + ":min_overlap=1");
    const SparseMatrix items = transpose(to_sparse(users), {});
    const SimilarityIndex index(items, measure, {});
    const Schedule schedule(items, column_sizes(items, {}), items.rows, {});
    SimilarityIndex::Workspace workspace;
    const Dense expected = to_dense(schedule.select({4}, {.threads = 1}, [&](Index item, Block) {
      return index.compare(items.row(item), workspace);
    }));
    std::array<Dense, 2> found;
    on_two_ranks([&](int rank, const Context& context) {
      const Dense own = rank == 0 ? Dense(users.begin(), users.begin() + 22)
                                  : Dense(users.begin() + 22, users.end());
      found.at(rank) = to_dense(column_neighbors(to_sparse(own), measure, {4}, context));
    });
    CAPTURE(name);
    CHECK(found[0] == found[1]);
    double error = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      for (std::size_t j = 0; j < expected.size(); ++j)
        error += std::abs(found[0][i][j] - expected[i][j]);
    }
    CHECK(error < 1e-5);
  }
}

TEST_CASE("the top k are the first of the full order, at any thread count") {
  const SparseMatrix rows = to_sparse(skewed(150, 30));
  for (const char* spec : {"jaccard:min_overlap=1", "overlap-cosine", "pearson"}) {
    const SparseMatrix all = neighbors(rows, spec, rows.rows);
    Dense expected(rows.rows, Values(rows.rows));
    for (Index r = 0; r < rows.rows; ++r) {
      std::vector<Index> order = descending_order(all.row(r).values);
      order.resize(std::min<std::size_t>(order.size(), 4));
      for (const Index at : order) expected[r][all.row(r).indices[at]] = all.row(r).values[at];
    }
    for (const int threads : {1, 2, 7}) {
      const SparseMatrix top = neighbors(rows, spec, 4, {.threads = threads});
      validate_structure(top, {});
      CHECK(to_dense(top) == expected);
    }
  }
}

TEST_CASE("running selections equal a sort, through ties and in any order of tiles") {
  constexpr Index rows = 200;
  constexpr std::size_t count = 10;
  std::vector<Index> order(rows);
  std::iota(order.begin(), order.end(), 0);
  Random random(5, "order");
  random.shuffle(std::span(order));
  std::vector<Index> firsts{0, 32, 64, 96, 128, 160, 192};
  for (const Index levels : {2, 40, 100'000}) {
    const auto score = [&](Index a, Index b) {
      return static_cast<float>(1 + scramble(std::min(a, b) * rows + std::max(a, b)) % levels);
    };
    RunningBest best(order, {count}, {});
    std::vector<float> scratch;
    random.shuffle(std::span(firsts));
    for (const Index first : firsts) {
      std::vector<float> scores(std::min(first + 32, rows) * kernels::tile_rows);
      for (std::size_t at = 0; at < scores.size(); ++at) {
        if (first + at % 32 < rows) scores[at] = score(order[at / 32], order[first + at % 32]);
      }
      best.offer_tile(first, scores, scratch);
    }
    Dense expected(rows, Values(rows));
    for (Index row = 0; row < rows; ++row) {
      std::vector<Index> others = order;
      std::erase(others, row);
      std::ranges::sort(others, {}, [&](Index b) { return std::pair(-score(row, b), b); });
      for (const Index b : std::span(others).first(count)) expected[row][b] = score(row, b);
    }
    CHECK(to_dense(std::move(best).finish({})) == expected);
  }
}

TEST_CASE("the top of a plain product leaves out the diagonal") {
  const SparseMatrix left = to_sparse({{1, 2}, {0, 1}, {3, -1}});
  const SparseMatrix right = to_sparse({{9, 1, 2}, {4, 5, 7}});
  const Dense expected{{0, 0, 16}, {0, 0, 7}, {23, 0, 0}};
  CHECK(to_dense(top_k_product(left, right, {1}, {})) == expected);
}

TEST_CASE("a sum that passes through 0 on the way is listed once, and one that ends there is not") {
  Dense right(3, Values(100));
  right[0][7] = right[1][7] = right[2][7] = right[0][9] = right[1][9] = 2;
  kernels::for_each_instruction_set([&] {
    const SparseMatrix top =
        top_k_product(to_sparse({{1, -1, 3}}), to_sparse(right), {5, TopK::any_score}, {});
    CHECK(top.indices == std::vector<Index>{7});
    CHECK(top.values == std::vector<float>{6});
  });
}

TEST_CASE("cosine has its textbook value") {
  CHECK(*similarity({4, 3, 2}, {4, 4, 1}, "cosine") == doctest::Approx(0.96976).epsilon(1e-5));
}

TEST_CASE("by default one shared entry makes no neighbours") {
  for (const std::string& name : similarity_names()) {
    CHECK_FALSE(similarity({5, 0}, {5, 0}, name));
  }
}

TEST_CASE("rows of zeros, of one value and of extreme values have scores in range") {
  SparseMatrix rows = to_sparse(Dense(5, Values(3, 1)));
  rows.values = {0, 0, 0, 0.1F, 0.1F, 0.1F, 3e38F, -3e38F, 1, 1e-40F, 2e-40F, 0, -3e38F, 3e38F, 2};
  kernels::for_each_instruction_set([&] {
    for (const std::string& name : similarity_names()) {
      CAPTURE(name);
      const SparseMatrix found = neighbors(rows, name, 9);
      CHECK(found.entries() == 20);
      CHECK(std::ranges::all_of(found.values, [](float score) { return std::abs(score) <= 1; }));
    }
  });
}

TEST_CASE("Pearson is 0 for a constant overlap, and loses nothing to a large mean") {
  const char* spec = "pearson:shrinkage=0";
  CHECK(*similarity({0.1, 0.1, 0.1, 7}, {1, 2, 4, 0}, spec) == 0);
  CHECK(*similarity({1e7 + 1, 1e7 + 2, 1e7 + 4}, {1, 3, 2}, spec) ==
        doctest::Approx(std::sqrt(3.0 / 28)));
}

TEST_CASE("one row's neighbours are those of all rows, for items and for users") {
  const Ratings ratings = Ratings::from_csr(random_sparse(30, 20, 0.4, 1));
  for (const Between between : {Between::items, Between::users}) {
    const SimilarityOptions options{between, "pearson", 5};
    const SparseMatrix all = all_neighbors(ratings, options);
    CHECK(all.rows == (between == Between::items ? 20 : 30));
    const std::vector<Neighbor> one = neighbors_of(ratings, "7", options);
    CHECK(one.size() == 5);
    CHECK(std::ranges::is_sorted(one, std::greater(), &Neighbor::score));
    for (const Neighbor& each : one)
      CHECK(*score_of(all.row(7), each.index) == doctest::Approx(each.score));
  }
}

TEST_CASE("bad requests for neighbours name their cause") {
  const Ratings ratings = Ratings::from_csr(random_sparse(200, 200, 0.1, 1));
  check_error([&] { all_neighbors(ratings, {.measure = "pearsn"}); }, ErrorCode::invalid_argument,
              {"Did you mean pearson"});
  check_error([&] { all_neighbors(ratings, {.measure = "msd:damping=1"}); },
              ErrorCode::invalid_argument, {"no parameter 'damping'"});
  check_error([&] { neighbors_of(ratings, "dune"); }, ErrorCode::bad_data, {"no item 'dune'"});
  check_error([&] { all_neighbors(ratings, {.count = 200}, {.memory_limit = 200'000}); },
              ErrorCode::out_of_memory, {"storing the neighbours"});
  CHECK(resolve_similarity("Jaccard") == "jaccard:shrinkage=0,min_overlap=2");
}

}  // namespace sparserec::testing
