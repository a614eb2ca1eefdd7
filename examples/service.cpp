// A service that answers from one model on many threads, and takes up a new one without a pause.
//
//   sparserec_service RATINGS MODEL_FILE
#include <atomic>
#include <future>
#include <iostream>
#include <mutex>
#include <sparserec/sparserec.hpp>
#include <utility>
#include <vector>

namespace {

class Recommender {
 public:
  explicit Recommender(const std::filesystem::path& file) : model_(sparserec::Model::load(file)) {}

  /// A request keeps its copy to the end, so it never sees half of each model. The lock covers
  /// only the copy, which is that of a pointer.
  sparserec::Model current() const {
    const std::lock_guard lock(mutex_);
    return model_;
  }

  /// If the file is bad this throws, and the old model goes on serving.
  void reload(const std::filesystem::path& file) {
    sparserec::Model other = sparserec::Model::load(file);
    const std::lock_guard lock(mutex_);
    std::swap(model_, other);
  }

 private:
  mutable std::mutex mutex_;
  sparserec::Model model_;
};

/// Stands for a thread of a web server. It returns the number of items that it recommended.
std::size_t serve(const Recommender& recommender, const std::atomic<bool>& is_open) {
  std::size_t recommended = 0;
  sparserec::Index request = 0;
  do {
    const sparserec::Model model = recommender.current();
    const std::string_view user = model.users()[request++ % model.users().size()];
    recommended += model.recommend(user, {.count = 5}).size();
  } while (is_open);
  return recommended;
}

void show_first_user(const sparserec::Model& model) {
  std::cout << model.spec() << ':';
  for (const auto& pick : model.recommend(model.users()[0], {.count = 3})) {
    std::cout << ' ' << pick.item;
  }
  std::cout << '\n';
}

void run(const std::filesystem::path& data, const std::filesystem::path& file) {
  const sparserec::Ratings ratings = sparserec::read_ratings(data);
  sparserec::fit("popular", ratings).save(file);
  Recommender recommender(file);
  show_first_user(recommender.current());

  std::atomic<bool> is_open = true;
  std::vector<std::future<std::size_t>> threads(4);
  for (auto& thread : threads) {
    thread = std::async(std::launch::async, [&] { return serve(recommender, is_open); });
  }
  try {
    // Training is another program's work, as a rule. The model in use has its own copy of the file.
    sparserec::fit("pure-svd", ratings).save(file);
    recommender.reload(file);
  } catch (const sparserec::Error& error) {
    std::cerr << "keeping the old model: " << error.what() << '\n';
  }
  is_open = false;

  std::size_t recommended = 0;
  for (auto& thread : threads) recommended += thread.get();
  show_first_user(recommender.current());
  std::cout << "recommended meanwhile: " << recommended << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: sparserec_service RATINGS MODEL_FILE\n";
    return 2;
  }
  try {
    run(argv[1], argv[2]);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
