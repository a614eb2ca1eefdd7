#include "sparserec/generate.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>
#include <string>
#include <vector>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/ordered_text.hpp"
#include "base/parallel.hpp"
#include "data/generator.hpp"

namespace sparserec {
namespace {

constexpr std::string_view csv_header = "userId,movieId,rating,timestamp\n";
constexpr std::size_t ratings_per_block = 16384;
constexpr std::size_t max_line_bytes = 40;

std::size_t user_grain(const SyntheticShape& shape) {
  return std::max<std::size_t>(1, ratings_per_block * shape.users / shape.ratings);
}

/// The power law through a size at 100 thousand ratings (MovieLens) and at 100 million (Netflix).
double usual_size(double ratings, double small, double large) {
  return std::round(small * std::pow(large / small, std::log(ratings / 1e5) / std::log(1e3)));
}

/// Rows or columns enough that, against `others`, at most a quarter of the cells are rated.
double sparse_size(double ratings, double others) { return std::ceil(4 * ratings / others); }

void append_line(std::string& text, Index user, const SyntheticRating& rating, bool is_log) {
  std::array<char, max_line_bytes> line{};
  char* const end = is_log ? fmt::format_to(line.data(), FMT_COMPILE("{},{},{}\n"), user + 1,
                                            rating.item + 1, rating.time)
                           : fmt::format_to(line.data(), FMT_COMPILE("{},{},{},{}\n"), user + 1,
                                            rating.item + 1, rating.stars, rating.time);
  text.append(line.data(), end - line.data());
}

}  // namespace

SyntheticShape SyntheticShape::resolved() const {
  if (ratings < 1 || ratings > max_ratings || items > max_items) {
    fail(ErrorCode::invalid_argument, "synthetic data has 1 to {} ratings, and at most {} items",
         max_ratings, max_items);
  }
  const auto count = static_cast<double>(ratings);
  SyntheticShape shape = *this;
  if (users == 0) {
    const double needed = items == 0 ? std::sqrt(count) : sparse_size(count, items);
    shape.users =
        static_cast<Index>(std::min(count, std::max(usual_size(count, 1e3, 48e4), needed)));
  }
  if (items == 0) {
    const double wanted = std::max(usual_size(count, 1700, 18e3), sparse_size(count, shape.users));
    shape.items = static_cast<Index>(std::min<double>(max_items, wanted));
  }
  if (ratings < shape.users || ratings > Offset{shape.users} * shape.items) {
    fail(ErrorCode::invalid_argument,
         "{} users and {} items take from {} to {} ratings, not {}. Change one of the three.",
         shape.users, shape.items, shape.users, Offset{shape.users} * shape.items, ratings);
  }
  return shape;
}

void generate_csv(const SyntheticShape& shape, const std::function<void(std::string_view)>& write,
                  const Context& context) {
  const SyntheticShape full = shape.resolved();
  const double largest_block = ratings_per_block + UserActivity(full).ratings(0);
  const double held = std::min<double>(full.ratings, largest_block * blocks_in_hand(context));
  require_memory(context, held * max_line_bytes, "generating ratings");

  PerWorker<Generator> generators(context);
  const auto format = [&](Block block, std::string& text) {
    Generator& generator = generators.get(block, full, context.seed);
    for (Index user = block.begin; user < block.end; ++user) {
      for (const SyntheticRating& rating : generator.ratings_of(user)) {
        append_line(text, user, rating, full.is_log);
      }
    }
  };
  write(full.is_log ? "user,item,timestamp\n" : csv_header);
  write_in_order(context, full.users, user_grain(full), format, write, "generating ratings");
}

// Users count up from 1, and each one's times rise in equal steps, to the second. A few rows may do
// that by chance.
bool is_generated_csv(std::string_view start) {
  if (!start.starts_with(csv_header)) return false;
  std::istringstream rows{
      std::string(start.substr(0, start.rfind('\n') + 1).substr(csv_header.size()))};
  std::int64_t last_user = 0;
  std::int64_t last_time = 0;
  std::int64_t step = -1;  // Until the user's second row.
  std::size_t equal_steps = 0;
  char comma = 0;
  for (std::int64_t user = 0, item = 0, stars = 0, time = 0;
       rows >> user >> comma >> item >> comma >> stars >> comma >> time;) {
    if (user == last_user + 1) {
      step = -1;
    } else if (user != last_user || time < last_time ||
               (step >= 0 && std::abs(time - last_time - step) > 1)) {
      return false;
    } else if (step < 0) {
      step = time - last_time;
    } else if (step > 0) {
      ++equal_steps;
    }
    if (time < Generator::first_time || time >= Generator::last_time) return false;
    last_user = user;
    last_time = time;
  }
  return rows.eof() && equal_steps >= 10;
}

Ratings generate_ratings(const SyntheticShape& shape, const Context& context) {
  using Row = Triple<std::int64_t>;
  const SyntheticShape full = shape.resolved();
  require_memory(context, 2.0 * sizeof(Row) * full.ratings, "generating ratings in memory");
  Generator generator(full, context.seed);
  std::vector<Row> rows;
  rows.reserve(full.ratings);
  for (Index user = 0; user < full.users; ++user) {
    checkpoint(context, {"generating ratings", user, full.users});
    for (const SyntheticRating& rating : generator.ratings_of(user)) {
      rows.push_back({user + 1, rating.item + 1, static_cast<float>(rating.stars), rating.time});
    }
  }
  return Ratings::from_triples(rows, {}, context);
}

}  // namespace sparserec
