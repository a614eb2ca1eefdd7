#include "eval/validation.hpp"

#include <utility>

#include "base/settings.hpp"
#include "data/interpret.hpp"
#include "data/reindex.hpp"

namespace sparserec {

Ratings isolate(const Ratings& train, ValueOptions options, bool keeps_described,
                const Context& context) {
  validate(options);
  options.ordered = train.is_ordered();
  const ItemMetadata& metadata = train.metadata();
  const auto keeps = [&](Index item) {
    return keeps_described && metadata.is_whole && metadata.describes(item);
  };
  Ratings::Contents contents = narrow(train, keeps, context).contents();
  contents.metadata.is_whole = keeps_described && metadata.is_whole;
  contents.options = options;
  interpret(contents, context);
  contents.provenance = train.provenance();  // Doubts are those of the data as it was read.
  return Ratings(std::move(contents), context);
}

std::string validation_split(std::string_view test_split) {
  const std::string name = spec_name(test_split);
  if (name == "last" || name == "users" || name == "items") return std::string(test_split);
  return name == "time" ? "time" : "holdout";
}

}  // namespace sparserec
