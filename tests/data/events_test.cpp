#include <algorithm>
#include <cmath>
#include <map>

#include "base/random.hpp"
#include "eval/checksum.hpp"
#include "eval/protocol.hpp"
#include "sparserec/learnt.hpp"
#include "sparserec/requests.hpp"
#include "support/samples.hpp"

namespace sparserec::testing {
namespace {

using Event = Triple<std::int64_t>;
using RawLog = std::vector<Event>;
/// A value and a time for each pair of ids.
using Cells = std::map<std::pair<std::string, std::string>, std::pair<float, Time>>;

constexpr Time cut = 700;

/// Many repeats, and no two events at one time.
RawLog random_log(std::uint64_t seed, Feedback feedback) {
  Random random(seed, "log");
  RawLog log;
  for (Time time = 0; time < 1000; time += 1 + random.below(3)) {
    const auto item = static_cast<std::int64_t>(random.below(1 + random.below(40)));
    const float value = 1 + random.below(feedback == Feedback::implicit ? 3 : 5);
    log.push_back({static_cast<std::int64_t>(random.below(30)) * 2, item * 2, value, time});
  }
  random.shuffle(std::span(log));
  return log;
}

RawLog where(RawLog log, FunctionRef<bool(const Event&)> holds) {
  std::erase_if(log, [&](const Event& event) { return !holds(event); });
  return log;
}

Cells merge_by_hand(RawLog log, Feedback feedback) {
  std::ranges::sort(log, {}, &Event::time);
  Cells cells;
  for (const auto& [user, item, value, time] : log) {
    auto& cell = cells[{std::to_string(user), std::to_string(item)}];
    cell = {feedback == Feedback::implicit ? cell.first + value : value, *time};
  }
  return cells;
}

Cells cells_of(const Ratings& ratings) {
  Cells cells;
  const SparseView matrix = ratings.matrix();
  for (Index user = 0; user < matrix.rows; ++user) {
    for (Offset at = matrix.offsets[user]; at < matrix.offsets[user + 1]; ++at) {
      cells[{std::string(ratings.users()[user]),
             std::string(ratings.items()[matrix.indices[at]])}] = {matrix.values[at],
                                                                   ratings.times()[at]};
    }
  }
  return cells;
}

std::size_t count_later(const RawLog& log, const Event& event, bool of_same_user) {
  return std::ranges::count_if(log, [&](const Event& other) {
    return other.time > event.time && (!of_same_user || other.user == event.user);
  });
}

/// The same past, and a future with other values, users and items, whose ids fall among the old.
RawLog with_other_future(RawLog log, std::uint64_t seed) {
  Random random(seed, "future");
  for (Event& event : log) {
    if (event.time < cut) continue;
    event = {static_cast<std::int64_t>(random.below(70)),
             static_cast<std::int64_t>(random.below(90)), 1.0F + random.below(10), event.time};
  }
  return log;
}

/// The file of the model that an evaluation fits.
std::string model_bytes(const RawLog& log, Feedback feedback, const std::string& spec) {
  const Fold fold = split(Ratings::from_triples(log, {feedback}), "time:from=700").fold(0);
  const Scratch scratch;
  fit(spec, training_part(fold, false, RankAmong::all, false, {})).save(scratch.path() / "model");
  return read_file(scratch.path() / "model");
}

std::string items_of(const History& history) {
  std::string items;
  for (const Interaction& event : history) items += event.item;
  return items;
}

}  // namespace

TEST_CASE("any split by time is a cut of the raw events, merged within each part") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    const Feedback feedback = seed % 2 == 0 ? Feedback::implicit : Feedback::explicit_ratings;
    const RawLog log = random_log(seed, feedback);
    const Ratings ratings = Ratings::from_triples(log, {feedback});
    CHECK(cells_of(ratings) == merge_by_hand(log, feedback));
    CHECK(ratings.events().size() == log.size());

    const auto check = [&](const char* spec, FunctionRef<bool(const Event&)> is_tested) {
      CAPTURE(spec);
      const Fold fold = split(ratings, spec, {.threads = 3}).fold(0);
      const RawLog past = where(log, [&](const Event& event) { return !is_tested(event); });
      const Cells trained = merge_by_hand(past, feedback);
      Cells tested = merge_by_hand(where(log, is_tested), feedback);
      CHECK(cells_of(fold.train) == trained);
      CHECK(fold.train.events().size() == past.size());
      CHECK(cells_of(fold.whole_test()) == tested);
      CHECK(std::erase_if(tested, [&](const auto& cell) { return trained.contains(cell.first); }) >
            0);
      CHECK(cells_of(fold.test) == tested);
      CHECK(record_of(Split(fold), fold, {}).checksum == checksum(ratings, {}));
      CHECK(record_of(Split(fold), fold, {}).ratings == ratings.size());
    };
    check("time:from=700", [](const Event& event) { return event.time >= cut; });
    check("time:test=0.25", [&](const Event& event) {
      return count_later(log, event, false) < std::round(0.25 * log.size());
    });
    check("last:n=3", [&](const Event& event) {
      return count_later(log, event, true) < 3 &&
             std::ranges::count(log, event.user, &Event::user) > 3;
    });
  }
}

TEST_CASE("other events after the cut give the same model, to the byte") {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const Feedback feedback = seed % 2 == 0 ? Feedback::implicit : Feedback::explicit_ratings;
    const RawLog log = random_log(seed, feedback);
    for (const std::string spec : {"ease", "ials:rank=4,epochs=2", "bpr:rank=4,epochs=2",
                                   seed % 2 == 0 ? "rp3beta" : "funk-svd:rank=4,epochs=2"}) {
      CAPTURE(seed);
      CAPTURE(spec);
      const std::string bytes = model_bytes(log, feedback, spec);
      CHECK((bytes == model_bytes(with_other_future(log, seed), feedback, spec)));

      const Scratch scratch;
      const RawLog past = where(log, [](const Event& event) { return event.time < cut; });
      fit(spec, Ratings::from_triples(past, {feedback})).save(scratch.path() / "model");
      CHECK((bytes == read_file(scratch.path() / "model")));
    }
  }
}

TEST_CASE("an evaluation by time reports what a model of the past alone would serve") {
  const RawLog log = with_other_future(random_log(1, Feedback::explicit_ratings), 1);
  const ValueOptions values{.liked = 1};
  const Model model = fit(
      "als:rank=3", Ratings::from_triples(
                        where(log, [](const Event& event) { return event.time < cut; }), values));
  const Cells future = merge_by_hand(
      where(log, [](const Event& event) { return event.time >= cut; }), Feedback::explicit_ratings);

  for (const bool keep_seen : {false, true}) {
    double errors = 0;
    double tested = 0;
    std::map<std::string, double> hits;
    for (const auto& [ids, cell] : future) {
      const auto& [user, item] = ids;
      const auto is_item = [&](const auto& entry) { return entry.item == ids.second; };
      if (!keep_seen && model.users().find(user) &&
          std::ranges::any_of(model.history(user), is_item))
        continue;
      errors += std::abs(model.predict(user, item).score - cell.first);
      tested += 1;
      // Every item is listed, so that ties cannot matter.
      hits[user] += std::ranges::count_if(
          model.recommend(user, {.count = 100, .keep_seen = keep_seen}), is_item);
    }
    double precision = 0;
    for (const auto& [user, count] : hits) precision += count / 100 / hits.size();

    const Evaluation evaluation = evaluate(
        split(Ratings::from_triples(log, values), "time:from=700"),
        {.models = {"als:rank=3"}, .metrics = {"mae", "precision@100"}, .keep_seen = keep_seen});
    CHECK(evaluation.test_ratings == tested);
    CHECK(evaluation.results[0].metrics[0].mean.value == doctest::Approx(errors / tested));
    CHECK(evaluation.results[0].metrics[1].mean.value == doctest::Approx(precision));
  }
}

TEST_CASE("values after the cut do not decide the kind of feedback") {
  const Fold fold = split(Ratings::from_triples(RawLog{{1, 1, 1, 5}, {1, 1, 1, 6}, {1, 2, 2, 900}}),
                          "time:from=700")
                        .fold(0);
  CHECK_FALSE(fold.train.interpretation().is_explicit());
  CHECK(fold.train.matrix().values[0] == 2);
}

TEST_CASE("on ordered data, the events at the cut's very time are tested from each user's last") {
  RawLog log{{0, 0, 1, 1}};
  for (int i = 0; i < 399; ++i) log.push_back({i % 20, 500 - i, 1, 7});
  const Fold fold = split(Ratings::from_triples(log, {.ordered = true}), "time:test=0.5").fold(0);
  CHECK(fold.test.size() == 200);
  for (Index user = 1; user < 20; ++user) {
    CHECK(std::ranges::max(fold.test.events().row(user).items) <
          std::ranges::min(fold.train.events().row(user).items));
  }
}

TEST_CASE("a random split merges first, and the order of the rows leaves no trace") {
  RawLog log = random_log(3, Feedback::implicit);
  for (Event& event : log) event.time = *event.time / 100;
  const Ratings ratings = Ratings::from_triples(log, {Feedback::implicit});
  const Fold fold = split(ratings, "holdout").fold(0);
  Cells both = cells_of(fold.train);
  both.merge(cells_of(fold.test));
  CHECK(both == cells_of(ratings));
  CHECK(fold.train.events().size() + fold.test.events().size() == ratings.size());

  check_error([&] { split(fold.train, "time"); }, ErrorCode::bad_data, {"merged"});
  CHECK(ratings.select(std::vector<std::uint8_t>(ratings.size(), 1)).events().size() == log.size());

  std::ranges::reverse(log);
  for (const char* spec : {"time", "last:n=2"}) {
    CHECK(cells_of(split(ratings, spec).fold(0).train) ==
          cells_of(split(Ratings::from_triples(log, {Feedback::implicit}), spec).fold(0).train));
  }
}

TEST_CASE("data without repeats, or without times for them, holds no second copy") {
  CHECK_FALSE(Ratings::from_triples(RawLog{{1, 2, 1, 5}, {1, 1, 1, 6}}).contents().log);
  CHECK_FALSE(Ratings::from_triples(RawLog{{1, 2}, {1, 2}}).contents().log);
}

TEST_CASE("ordered rows are split by their places, which also settle equal times") {
  const RawLog rows{{1, 9}, {2, 5}, {1, 3}, {1, 9}, {2, 4}, {1, 1}};
  check_error([&] { split(Ratings::from_triples(rows), "last"); }, ErrorCode::bad_data,
              {"ordered"});
  RawLog timed = rows;
  for (Event& event : timed) event.time = 7;
  for (const RawLog& log : {rows, timed}) {
    const Fold fold = split(Ratings::from_triples(log, {.ordered = true}), "last").fold(0);
    CHECK(items_of(fit("popular", fold.train).history("1")) == "939");
    CHECK(items_of(fit("popular", fold.test).history("1")) == "1");
    CHECK(items_of(fit("popular", fold.test).history("2")) == "4");
  }
}

TEST_CASE("a model file keeps each user's events, in order and with their times") {
  const Scratch scratch;
  const auto saved = [&](const RawLog& log, const SaveOptions& options = {}) {
    fit("popular", Ratings::from_triples(log, {Feedback::implicit}))
        .save(scratch.path() / "model", options);
    return Model::load(scratch.path() / "model");
  };
  RawLog log{{1, 3, 1, 10}, {1, 1, 2, 30}, {2, 1, 1, 5}, {1, 2, 1, 20}};
  CHECK(items_of(saved(log).history("1")) == "321");
  log.push_back({1, 3, 4, 25});
  const History history = saved(log).history("1");
  CHECK(items_of(history) == "3231");
  CHECK(history[2].time == 25);
  CHECK(history[2].rating == 4);
  for (const StoredArray& array : stored_arrays(saved(log, {.histories = false})))
    CHECK_FALSE(array.name.starts_with("user."));
}

TEST_CASE("the latest rating of a history stands, by time if it has times") {
  const Model model = fit("als:rank=2", sample_ratings());
  const auto list = [&](const History& history) { return model.recommend(history); };
  CHECK(list({{"1", 5, 20}, {"2", 3, 5}, {"1", 1, 10}}) == list({{"1", 5}, {"2", 3}}));
  CHECK(list({{"1", 5}, {"2", 3}, {"1", 1}}) != list({{"1", 5}, {"2", 3}}));
  check_error([&] { list({{"1", 5, 20}, {"2", 3}}); }, ErrorCode::bad_data, {"time"});

  const Scratch scratch;
  const auto file = scratch.write(
      "history.csv", "item,rating,date\n1,5,2024-02-01\n2,3,2024-01-01\n1,1,2024-01-15\n");
  CHECK(list(read_history(file, model).history) == list({{"1", 5}, {"2", 3}}));
  const auto vague = scratch.write("vague.csv", "item,rating,date\n1,5,today\n1,1,2024-01-15\n");
  check_error([&] { read_history(vague, model); }, ErrorCode::bad_data,
              {"line 2", "'today'", "twice"});
}

}  // namespace sparserec::testing
