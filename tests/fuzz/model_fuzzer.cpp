// libFuzzer targets for model files and for histories; --parser=NAME picks one. Any input may be
// refused, but only with an Error.
//
// Random bytes would never get past the checksum. So for "model" and "container" an input is a
// choice of model and a list of edits: to its arrays, or to its file, which then gets a right
// checksum.
#include <fuzzer/FuzzedDataProvider.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>

#include "base/function_ref.hpp"
#include "io/container.hpp"
#include "recommend/fitted_model.hpp"
#include "recommend/models/table.hpp"
#include "sparserec/error.hpp"
#include "sparserec/learnt.hpp"
#include "sparserec/requests.hpp"

namespace sparserec {
namespace {

using Bytes = Buffer<char>;

Ratings small_ratings() {
  constexpr Index users = 12;
  const std::vector<std::string> titles{
      "Heat (1995)", "Heat, The (2013)", "Heat 2", "300 (2007)", "Été (L'), A", "", "(a) (b)", "1"};
  SparseMatrix matrix{users, 8};
  for (Index user = 0; user < users; ++user) {
    for (Index item = 0; item < matrix.columns; ++item) {
      if ((user + item) % 3 == 0) continue;
      matrix.indices.push_back(item);
      matrix.values.push_back(5 - user * item % 5);
    }
    matrix.offsets.push_back(matrix.indices.size());
  }
  return Ratings({.users = Ids::numbered(users, 0),
                  .items = Ids::numbered(matrix.columns, 0),
                  .merged = Events::owning(matrix),
                  .interpretation = {.scale = {1, 5}, .liked = 4},
                  .options = {.ordered = true},
                  .metadata = {{{"title", false, Texts(titles)}}}});
}

const Model& any_model(std::size_t choice) {
  static std::map<std::string, Model> models;
  const std::string& name = all_models()[choice % all_models().size()].name;
  if (!models.contains(name)) models.emplace(name, fit(name, small_ratings(), {.threads = 1}));
  return models.at(name);
}

/// The path of a file that is removed at exit.
const std::filesystem::path& temporary_file() {
  static const auto path =
      std::filesystem::temp_directory_path() / ("sparserec-fuzz-" + std::to_string(getpid()));
  [[maybe_unused]] static const int registered = std::atexit([] { unlink(path.c_str()); });
  return path;
}

void allow_refusal(FunctionRef<void()> action) {
  try {
    action();
  } catch (const Error& error) {
    if (*error.what() == '\0') std::abort();
  }
}

void ask_everything(const Model& model) {
  const History history{{"0"}, {"2", 2}, {"7"}};
  const std::vector<std::string> items{"0", "3", "7", "unknown"};
  allow_refusal([&] { model.recommend("1", {.count = 2, .explain = true}); });
  allow_refusal([&] { model.recommend(history, {.keep_seen = true, .explain = true}); });
  allow_refusal([&] { model.recommend_all([](auto, const auto&) {}, {}, {.threads = 1}); });
  allow_refusal([&] {
    const ItemFilter filter = model.compile({.where = {"genres!=genre1"}, .max_per = {"genres=1"}});
    model.recommend_with("1", history, {.filter = filter});
  });
  allow_refusal([&] { model.predict("11", "7"); });
  allow_refusal([&] { model.predict(history, items); });
  allow_refusal([&] { model.score(history, items); });
  allow_refusal([&] { model.similar_items("7"); });
  allow_refusal([&] { model.similar_users("11"); });
  allow_refusal([&] { learnt(model, 3, {.threads = 1}); });
}

void edit(Bytes& bytes, FuzzedDataProvider& input) {
  constexpr std::array<std::uint32_t, 8> extremes{0,          1,          0xffffffff, 0x7fc00000,
                                                  0x7f800000, 0x7f7fffff, 0xff7fffff, 0x7fefffff};
  const std::size_t at = input.ConsumeIntegral<std::uint16_t>() % (bytes.size() + 1);
  const auto kind = input.ConsumeIntegralInRange(0, 7);
  const auto value = input.ConsumeIntegral<std::uint8_t>();
  if (kind == 0) {
    bytes.resize(at / 4 * 4 + value % 16 * 4);
  } else if (kind == 1) {
    bytes.insert(bytes.begin() + at, value % 9, static_cast<char>('0' + value % 10));
  } else if (kind <= 4 && at / 4 * 4 + 4 <= bytes.size()) {
    std::memcpy(&bytes[at / 4 * 4], &extremes[value % extremes.size()], 4);
  } else if (at < bytes.size()) {
    bytes[at] = static_cast<char>(value);
  }
}

void fuzz_model(FuzzedDataProvider& input) {
  const Model& model = any_model(input.ConsumeIntegral<std::uint8_t>());
  Arrays::Map all = model.fitted().arrays().all();
  while (input.remaining_bytes() > 0 && !all.empty()) {
    const auto choice = input.ConsumeIntegral<std::uint8_t>();
    const auto chosen = std::next(all.begin(), choice % all.size());
    if (choice >= 240) {
      all.erase(chosen);
      continue;
    }
    const auto* const old = reinterpret_cast<const char*>(chosen->second.bytes.data());
    const auto bytes = std::make_shared<Bytes>(old, old + chosen->second.bytes.size());
    edit(*bytes, input);
    bytes->shrink_to_fit();  // So that the sanitizer sees a read past the end.
    chosen->second = {chosen->second.type, std::as_bytes(std::span(*bytes)), bytes};
  }
  Arrays arrays;
  for (const auto& [name, array] : all) arrays.put(name, array);
  ask_everything(Model(FittedModel(arrays)));
}

void fuzz_container(FuzzedDataProvider& input) {
  static const Bytes saved = [] {
    fit("pure-svd:rank=2", small_ratings()).save(temporary_file());
    std::ifstream file(temporary_file(), std::ios::binary);
    return Bytes(std::istreambuf_iterator<char>(file), {});
  }();
  Bytes file = saved;
  while (input.remaining_bytes() > 0) edit(file, input);
  file.shrink_to_fit();
  const std::span<const std::byte> bytes = std::as_bytes(std::span(file));
  if (const std::uint64_t size = file.size(); size >= 32) {
    std::memcpy(&file[16], &size, 8);
    const std::uint64_t sum = container_checksum(bytes.first(size - 8), {});
    std::memcpy(&file[size - 8], &sum, 8);
  }
  ask_everything(Model(FittedModel(open_container(bytes, {}, "file", "model", {}))));
}

void fuzz_requests(FuzzedDataProvider& input) {
  std::ofstream(temporary_file(), std::ios::binary) << input.ConsumeRemainingBytesAsString();
  allow_refusal([] { read_history(temporary_file(), any_model(0)); });
  allow_refusal([] { read_items(temporary_file(), any_model(0)); });
  read_pairs(temporary_file(), {}, {.threads = 1});
}

using Target = void (*)(FuzzedDataProvider&);
Target target = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  const std::map<std::string, Target> targets{{"--parser=model", fuzz_model},
                                              {"--parser=container", fuzz_container},
                                              {"--parser=requests", fuzz_requests}};
  for (const char* argument : std::span(*arguments, *count)) {
    if (targets.contains(argument)) target = targets.at(argument);
  }
  if (target == nullptr) std::abort();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  FuzzedDataProvider input(data, size);
  allow_refusal([&] { target(input); });
  return 0;
}

}  // namespace sparserec
