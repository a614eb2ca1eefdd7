#include "linalg/top_k.hpp"

#include "base/random.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {

TEST_CASE("a selector equals a sort, under each order of ties and however the scores arrive") {
  Random random(3, "scores");
  std::vector<Index> indices(300);
  std::iota(indices.begin(), indices.end(), 0);
  random.shuffle(std::span(indices));
  std::vector<Index> priorities(indices.size());
  std::ranges::generate(priorities, [&] { return random.below(5); });
  for (const Index levels : {1, 7, 100'000}) {
    std::vector<float> scores(indices.size());
    std::ranges::generate(scores, [&] { return 1 + random.below(levels); });
    for (const TieOrder& ties : {TieOrder{}, TieOrder{4}, TieOrder{{}, priorities}}) {
      std::vector<Ranked> sorted(scores.size());
      for (std::size_t i = 0; i < scores.size(); ++i) sorted[i] = {indices[i], scores[i]};
      std::ranges::sort(sorted, {},
                        [&](Ranked r) { return std::pair(-r.score, ties.key(r.item)); });
      for (const std::size_t count : {0, 1, 10, 300, 1000}) {
        Selector singly({count}, 0, ties);
        Selector in_runs = singly;
        for (std::size_t i = 0; i < scores.size(); ++i) {
          singly.offer(indices[i], scores[i]);
          if (i % 100 == 0) in_runs.offer({&scores[i], 100}, {&indices[i], 100});
        }
        const auto expected = std::span(sorted).first(std::min(count, sorted.size()));
        CHECK(std::ranges::equal(singly.ranked(), expected));
        CHECK(std::ranges::is_sorted(in_runs.best().indices));
        CHECK(std::ranges::equal(in_runs.ranked(), expected));
      }
    }
  }
}

}  // namespace sparserec::testing
