// A user looks at a few items, drawn by popularity, takes the one nearest their taste, and gives it
//
//   round(centre + user bias + item bias + taste · traits + noise)   stars, within 1 to 5.
//
// In a log they look at current items instead, or take one of their own again.
#include "data/generator.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace sparserec {
namespace {

// Set so that the mean, the spread and the baseline's error are near those of MovieLens.
constexpr double centre = 3.05;
constexpr double user_bias_deviation = 0.42;
constexpr float item_bias_deviation = 0.38F;
constexpr float popularity_bonus = 0.4F;  // Of the most popular item over the least.
constexpr std::array taste_deviations{0.54, 0.43, 0.33, 0.25, 0.19, 0.14};
constexpr double noise_deviation = 0.68;
constexpr std::uint64_t max_items_compared = 8;

constexpr Index log_months = 24;
constexpr double month = 365.25 / 12 * 86400;
constexpr double repeat_chance = 0.2;  // Other repeats come about by chance.

/// One byte of `bits`, as a uniform number of mean 0 and variance 1.
float trait(std::uint64_t bits, std::size_t byte) {
  return (static_cast<float>(bits >> (8 * byte) & 0xff) - 127.5F) * (1 / 73.9F);
}

/// The heads narrow with size, as they do from MovieLens 100K to Netflix.
PowerLaw activity_law(double users) { return {0.8 / std::sqrt(std::sqrt(users))}; }
PowerLaw popularity_law(double items) { return {4 / std::sqrt(items)}; }

Offset skewed_ratings(const SyntheticShape& shape, PowerLaw law) {
  const Offset mean = shape.ratings / shape.users;
  const Offset least = std::max<Offset>(1, mean / 5);
  // Rounding can add one to each of a user's two shares.
  const double room = std::max(0.0, static_cast<double>(shape.items) - mean - 3);
  const double affordable = room * shape.users / (law.peak() - 1);
  return static_cast<Offset>(std::min<double>(shape.ratings - least * shape.users, affordable));
}

}  // namespace

UserActivity::UserActivity(const SyntheticShape& shape)
    : users_(shape.users),
      law_(activity_law(shape.users)),
      skewed_(skewed_ratings(shape, law_)),
      even_(shape.ratings - skewed_) {}

Offset UserActivity::total_before(Index rank) const {
  const double share = law_.share_below(static_cast<double>(rank) / users_);
  return even_ * rank / users_ + static_cast<Offset>(share * skewed_);
}

struct Generator::Rater {
  explicit Rater(Random& random) : bias(user_bias_deviation * random.normal()) {
    for (std::size_t k = 0; k < taste.size(); ++k) {
      taste[k] = static_cast<float>(taste_deviations[k] * random.normal());
    }
  }

  double bias;
  std::array<float, taste_deviations.size()> taste{};
};

Generator::Generator(const SyntheticShape& shape, std::uint64_t seed)
    : is_log_(shape.is_log),
      items_(shape.items),
      activity_(shape),
      popularity_(popularity_law(shape.items)),
      rank_of_user_(shape.users, Random(seed, "synthetic activity")),
      item_of_rank_(shape.items, Random(seed, "synthetic popularity")),
      user_streams_(seed, "synthetic users"),
      item_key_(Random(seed, "synthetic items").bits()),
      is_rated_(shape.items) {}

const std::vector<SyntheticRating>& Generator::ratings_of(Index user) {
  Random random = user_streams_.at(user);
  const Rater rater(random);
  const Offset count = activity_.ratings(rank_of_user_(user));
  ratings_.clear();
  is_log_ ? shop(rater, count, random) : rate(rater, count, random);
  for (SyntheticRating& rating : ratings_) {
    is_rated_[rating.item] = false;
    rating.item = item_of_rank_(rating.item);
  }
  return ratings_;
}

void Generator::rate(const Rater& rater, Offset count, Random& random) {
  const Time joined = first_time + random.below(last_time - first_time);
  const Offset stay = random.below(last_time - joined);
  for (Offset n = 0; n < count; ++n) {
    const Candidate chosen = choose(rater, random, [&] { return draw_unrated(random); });
    is_rated_[chosen.rank] = true;
    const double opinion =
        centre + rater.bias + chosen.bias + chosen.affinity + noise_deviation * random.normal();
    const int stars = 1 + (opinion > 1.5) + (opinion > 2.5) + (opinion > 3.5) + (opinion > 4.5);
    ratings_.push_back({chosen.rank, stars, static_cast<Time>(joined + stay * n / count)});
  }
}

void Generator::shop(const Rater& rater, Offset count, Random& random) {
  // Many have come before the log begins, or stay past its end.
  const auto moment = [&] { return std::clamp(2 * random.uniform() - 0.5, 0.0, 1.0); };
  const double joined = std::min(moment(), 0.95);
  const double stay = std::max(moment() * (1 - joined), 0.05);
  for (Offset n = 0; n < count; ++n) {
    const double share = joined + stay * (n + random.uniform()) / count;
    const auto time = static_cast<Time>(last_time - log_months * month * (1 - share) - 1);
    const Index rank = n > 0 && random.uniform() < repeat_chance
                           ? ratings_[random.below(n)].item
                           : choose(rater, random, [&] { return draw_current(time, random); }).rank;
    is_rated_[rank] = true;
    ratings_.push_back({rank, 1, time});
  }
}

// Items are launched month by month, from a year before the log begins, and the age of a chosen
// one follows a gamma law that peaks at six weeks.
Index Generator::draw_current(Time time, Random& random) const {
  const Index launches = std::min(log_months + 12, items_);
  constexpr int most_draws = 4;
  for (int draw = 1;; ++draw) {
    const double age = -1.5 * std::log((1 - random.uniform()) * (1 - random.uniform()));
    const auto months_back = static_cast<Index>((last_time - time) / month + age) % launches;
    const auto place = static_cast<Index>(popularity_.quantile(random.uniform()) * items_);
    const Index rank = std::min(items_ - 1, place / launches * launches + months_back);
    if (!is_rated_[rank] || draw == most_draws) return rank;
  }
}

Index Generator::draw_unrated(Random& random) const {
  // A user who has rated the popular items would take too long to meet a rare one by their law.
  constexpr int popular_draws = 8;
  for (int draw = 0;; ++draw) {
    const double share = random.uniform();
    const double place = draw < popular_draws ? popularity_.quantile(share) : share;
    const Index rank = std::min(items_ - 1, static_cast<Index>(place * items_));
    if (!is_rated_[rank]) return rank;
  }
}

Generator::Candidate Generator::consider(const Rater& rater, Index rank) const {
  const std::uint64_t traits = scramble(item_key_ + rank);
  float affinity = 0;
  for (std::size_t k = 0; k < rater.taste.size(); ++k) {
    affinity += rater.taste[k] * trait(traits, k);
  }
  const float bias = item_bias_deviation * trait(traits, rater.taste.size()) -
                     popularity_bonus * static_cast<float>(rank) / static_cast<float>(items_);
  return {rank, affinity, bias};
}

Generator::Candidate Generator::choose(const Rater& rater, Random& random,
                                       FunctionRef<Index()> draw) const {
  Candidate best = consider(rater, draw());
  for (std::uint64_t others = random.below(max_items_compared); others > 0; --others) {
    const Candidate other = consider(rater, draw());
    if (other.affinity > best.affinity) best = other;
  }
  return best;
}

}  // namespace sparserec
