#include <algorithm>
#include <cctype>
#include <fstream>
#include <initializer_list>
#include <stdexcept>
#include <utility>

#include "base/fail.hpp"
#include "base/strings.hpp"
#include "sparserec/workbench/datasets.hpp"
#include "workbench/datasets/sources.hpp"
#include "workbench/json.hpp"

namespace sparserec::workbench {
namespace {

constexpr const char* built_in_catalogue =
#include "embedded/catalogue.inc"
    ;

/// A misspelt "md5" must not turn the check off.
void allow_only(const Json& object, std::initializer_list<std::string_view> keys) {
  for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
    if (std::ranges::count(keys, key) == 0) throw std::runtime_error("unknown key '" + key + "'");
  }
}

/// These names become paths in the cache, where those that start with a dot are its own.
std::string plain_name(std::string name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_';
  };
  if (!name.empty() && name[0] != '.' && std::ranges::all_of(name, is_plain)) return name;
  throw std::runtime_error(fmt::format(
      "the name '{}' must be letters, digits, '-', '_' and '.', with no dot first", name));
}

std::optional<std::uint64_t> count(const Json& object, const char* key) {
  return object.contains(key) ? std::optional(object.at(key).get<std::uint64_t>()) : std::nullopt;
}

Download parse_download(const Json& entry) {
  allow_only(entry, {"url", "md5", "unpack"});
  const Json& url = entry.at("url");
  const auto urls =
      url.is_array() ? url.get<std::vector<std::string>>() : std::vector{url.get<std::string>()};
  if (urls.empty()) throw std::runtime_error("a download's 'url' is an empty list");
  Download download{urls.front(),
                    ascii_lower(entry.value("md5", "")),
                    entry.value("unpack", false),
                    {urls.begin() + 1, urls.end()}};
  plain_name(download.file_name());
  return download;
}

ExpectedFile parse_content(const Json& entry) {
  allow_only(entry, {"file", "starting", "lines", "fields"});
  return {plain_name(entry.at("file")), entry.value("starting", ""), count(entry, "lines"),
          count(entry, "fields")};
}

Dataset parse_dataset(const Json& entry) {
  constexpr std::uint64_t default_megabytes = 10'000;
  allow_only(entry,
             {"name", "summary", "citation", "terms", "max_megabytes", "downloads", "contents"});
  Dataset dataset{plain_name(entry.at("name")), entry.value("summary", ""),
                  entry.value("citation", ""), entry.value("terms", ""),
                  count(entry, "max_megabytes").value_or(default_megabytes) * 1'000'000};
  for (const Json& part : entry.at("downloads")) dataset.downloads.push_back(parse_download(part));
  if (dataset.downloads.empty()) throw std::runtime_error(dataset.name + " has no downloads");
  for (const Json& part : entry.value("contents", Json::array())) {
    dataset.contents.push_back(parse_content(part));
  }
  return dataset;
}

/// A later set replaces an earlier one of the same name.
void add_datasets(std::vector<Dataset>& datasets, const Json& entries) {
  for (const Json& entry : entries.get_ref<const Json::array_t&>()) {
    Dataset dataset = parse_dataset(entry);
    std::erase_if(datasets, [&](const Dataset& other) { return other.name == dataset.name; });
    datasets.push_back(std::move(dataset));
  }
}

std::vector<Dataset> load_catalogue() {
  std::vector<Dataset> datasets;
  add_datasets(datasets, Json::parse(built_in_catalogue));
  const std::optional<std::string> path = environment("SPARSEREC_CATALOGUE");
  if (!path) return datasets;
  try {
    std::ifstream file(*path);
    if (!file) throw std::runtime_error("cannot open it");
    add_datasets(datasets, Json::parse(file));
  } catch (const std::exception& error) {
    fail(ErrorCode::bad_data, "{} (SPARSEREC_CATALOGUE): {}", *path, error.what());
  }
  return datasets;
}

}  // namespace

const std::vector<Dataset>& catalogue() {
  static const std::vector<Dataset> datasets = load_catalogue();
  return datasets;
}

const Dataset* find_dataset(std::string_view name) {
  const auto found = std::ranges::find(catalogue(), name, &Dataset::name);
  return found == catalogue().end() ? nullptr : &*found;
}

}  // namespace sparserec::workbench
