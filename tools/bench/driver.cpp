// sparserec_bench JOB FILE [ARGUMENT]: times the library calls that the tool does not time, and
// prints the result as JSON. OMP_NUM_THREADS sets the threads.

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "recommend/fitted_model.hpp"
#include "sparserec/model.hpp"
#include "sparserec/read.hpp"
#include "sparserec/similarity.hpp"
#include "stopwatch.hpp"

namespace sparserec::bench {
namespace {

void report(double seconds, double quality) {
  fmt::print(R"({{"seconds": {}, "quality": {}}})", seconds, quality);
}

double total_score(const Recommendations& list) {
  double sum = 0;
  for (const auto& pick : list) sum += pick.fallback ? 0 : pick.score;
  return sum;
}

void read(const std::string& path, const std::string& threads) {
  const Context context{.threads = threads == "one-thread" ? 1 : 0};
  // The peers' times leave out their imports too.
  if (path.ends_with(".parquet")) dlopen("libsparserec_parquet.so", RTLD_NOW);
  Offset entries = 0;
  const double seconds = seconds_of([&] { entries = read_ratings(path, {}, context).size(); });
  report(seconds, entries);
}

void similarity(const std::string& path, const std::string& measure) {
  const Ratings ratings = read_ratings(path);
  const SimilarityOptions options{.measure = measure, .count = 100};
  SparseMatrix nearest;
  const double seconds = seconds_of([&] { nearest = all_neighbors(ratings, options); });
  report(seconds, std::accumulate(nearest.values.begin(), nearest.values.end(), 0.0));
}

void list_all(const std::string& path, const std::string& /*argument*/) {
  const Model model = Model::load(path);
  double sum = 0;
  const double seconds = seconds_of([&] {
    model.recommend_all(
        [&](std::string_view, const Recommendations& list) { sum += total_score(list); });
  });
  report(seconds, sum);
}

void time_lists(const Model& model, std::size_t users, const ListOptions& options) {
  std::vector<double> times(users);
  double sum = 0;
  for (std::size_t i = 0; i < times.size(); ++i) {
    const std::string_view user = model.users()[i * model.users().size() / times.size()];
    times[i] = seconds_of([&] { sum += total_score(model.recommend(user, options)); });
  }
  std::ranges::sort(times);
  fmt::print(R"({{"seconds": {}, "p99": {}, "quality": {}}})", times[times.size() / 2],
             times[times.size() * 99 / 100], sum);
}

void list_one(const std::string& path, const std::string& users) {
  time_lists(Model::load(path), std::stoul(users), {});
}

/// "deny" leaves out 100,000 random items, "allow" keeps a random hundredth, and "none" all.
void list_filtered(const std::string& path, const std::string& kind) {
  const Model model = Model::load(path);
  std::vector<std::string> items(model.items().size());
  for (Index item = 0; item < items.size(); ++item) items[item] = model.items()[item];
  Random(0, "filter").shuffle(std::span(items));
  items.resize(kind == "deny" ? 100'000 : items.size() / 100);
  ListOptions options;
  if (kind == "deny") options.filter = model.compile({.exclude = items});
  if (kind == "allow") options.filter = model.compile({.only = items});
  time_lists(model, 5000, options);
}

/// From train.csv in the folder to lists.csv, with the default model.
void file_to_lists(const std::string& folder, const std::string& /*argument*/) {
  fmt::print(R"({{"seconds": {}}})", seconds_of([&] {
               std::ofstream lists(folder + "/lists.csv");
               lists << "user,item,score\n";
               fit(read_ratings(folder + "/train.csv"))
                   .recommend_all([&](std::string_view user, const Recommendations& list) {
                     for (const auto& pick : list)
                       lists << fmt::format("{},{},{}\n", user, pick.item, pick.score);
                   });
             }));
}

void open(const std::string& path, const std::string& /*argument*/) {
  report(seconds_of([&] { Model::load(path); }), std::filesystem::file_size(path));
}

void map(const std::string& path, const std::string& /*argument*/) {
  report(seconds_of([&] { Model::map(path); }), std::filesystem::file_size(path));
}

void read_bytes(const std::string& path, const std::string& /*argument*/) {
  std::vector<char> buffer(1 << 18);
  std::streamsize bytes = 0;
  const double seconds = seconds_of([&] {
    for (std::ifstream file(path, std::ios::binary); file;) {
      bytes += file.read(buffer.data(), buffer.size()).gcount();
    }
  });
  report(seconds, bytes);
}

/// As raw floats, in PATH.users and PATH.items.
void write_factors(const Model& model, const std::string& path) {
  for (const char* side : {"user", "item"}) {
    const auto values =
        model.fitted().arrays().vector<float>(fmt::format("model/{}.factors.values", side));
    std::ofstream(fmt::format("{}.{}s", path, side), std::ios::binary)
        .write(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  }
}

/// So that a peer can rank with the very same ones.
void dump_factors(const std::string& path, const std::string& /*argument*/) {
  write_factors(Model::load(path), path);
}

/// From two columns of integers in memory, as a data frame has them, to a model.
void fit_columns(const std::string& path, const std::string& spec) {
  const Ratings ratings = read_ratings(path);
  std::vector<std::int64_t> users;
  for (Index user = 0; user < ratings.users().size(); ++user)
    users.insert(users.end(), ratings.matrix().row_size(user), user);
  const std::vector<std::int64_t> items(ratings.matrix().indices.begin(),
                                        ratings.matrix().indices.end());
  std::optional<Model> model;
  const double seconds =
      seconds_of([&] { model = fit(spec, Ratings::from_columns({users, items})); });
  report(seconds, model.value().users().size());
}

/// The factors are left for the caller to judge, as it judges the peers'.
void fit_implicit(const std::string& parts, const std::string& spec) {
  const std::string path = parts + "/train.csv";
  const Fold fold =
      read_fold(path, parts + "/test.csv", {.values = {.feedback = Feedback::implicit}});
  std::optional<Model> model;
  fmt::print(R"({{"seconds": {}}})", seconds_of([&] { model = fit(spec, fold.train); }));
  write_factors(*model, path);
}

}  // namespace
}  // namespace sparserec::bench

int main(int argc, char** argv) try {
  namespace bench = sparserec::bench;
  const std::map<std::string, void (*)(const std::string&, const std::string&)> jobs{
      {"read", bench::read},
      {"similarity", bench::similarity},
      {"list-all", bench::list_all},
      {"list-one", bench::list_one},
      {"list-filtered", bench::list_filtered},
      {"file-to-lists", bench::file_to_lists},
      {"open", bench::open},
      {"map", bench::map},
      {"read-bytes", bench::read_bytes},
      {"fit-columns", bench::fit_columns},
      {"fit-implicit", bench::fit_implicit},
      {"dump-factors", bench::dump_factors}};
  if (argc < 3) return 2;
  jobs.at(argv[1])(argv[2], argc > 3 ? argv[3] : "");
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
