#include "split_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <set>

#include "data_options.hpp"
#include "job.hpp"

namespace sparserec::cli {
namespace {

/// "holdout:test=0.2 (ratings drawn at random)"
std::string describe(const SplitKind& kind) {
  std::string spec = kind.name;
  for (const Parameter& parameter : kind.parameters) {
    if (parameter.default_value.empty()) continue;
    spec += fmt::format("{}{}={}", spec == kind.name ? ':' : ',', parameter.name,
                        parameter.default_value);
  }
  return fmt::format("{} ({})", spec, kind.summary);
}

bool leaves_scale(const Ratings& ratings) {
  const Interpretation& meaning = ratings.interpretation();
  const auto is_outside = [&](float value) {
    return value < meaning.scale.min || value > meaning.scale.max;
  };
  return meaning.is_explicit() && std::ranges::any_of(ratings.matrix().values, is_outside);
}

/// Says how the first fold was read, and of later ones only what is new.
class Notices {
 public:
  explicit Notices(const Call& call) : call_(call) {}

  void give(const std::vector<Message>& notices) {
    for (const Message& notice : notices) {
      if (given_.insert(notice).second) call_.notice(notice);
    }
  }

  Fold about(Fold fold) {
    give(given_.empty() ? reading_notices(fold.train) : fold.train.provenance().notes);
    const Provenance& test = fold.test.provenance();
    if (test.duplicates > 0) {
      give({fmt::format("duplicates merged in {}: {}", test.source, test.duplicates)});
    }
    give(test.notes);
    if (job_total(leaves_scale(fold.test) ? 1 : 0) > 0) {
      give(
          {"some test ratings are outside the scale, to which predictions are clipped. If the "
           "scale is wider, give --scale"});
    }
    return fold;
  }

 private:
  Call call_;
  std::set<std::string> given_;
};

}  // namespace

OptionGroup split_options() {
  std::string help = "what to test on (default: holdout):";
  for (const SplitKind& kind : split_kinds()) help += " " + describe(kind) + ",";
  help.pop_back();
  return {
      "Splitting DATA",
      {{"split", "SPEC", help}, {"test", "FILE", "train on all of DATA, and test on this file"}}};
}

Split load_split(const Call& call, const std::string& data) {
  call.at_most_one_of({"split", "test"});
  const ReadOptions options = read_options(call);
  const auto notices = std::make_shared<Notices>(call);
  if (const std::optional<std::string> test = call.text("test")) {
    return Split(
        notices->about(given_fold(locate_data(call, data), *test, options, call.context())));
  }
  const std::string spec = call.text("split").value_or("holdout");
  if (split_kind(spec).name != "given") {
    const Ratings ratings = load_ratings(call, data);
    notices->give(reading_notices(ratings));
    return split(ratings, spec, call.context());
  }
  const Split given = given_split(locate_data(call, data), spec, options);
  const auto read = [=](std::size_t number, const Context& context) {
    return notices->about(given.fold(number, context));
  };
  return {given.size(), read, given.spec()};
}

}  // namespace sparserec::cli
