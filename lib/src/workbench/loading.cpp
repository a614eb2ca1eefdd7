#include "sparserec/workbench/loading.hpp"

#include <algorithm>
#include <memory>
#include <set>
#include <utility>

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "data/counts.hpp"
#include "sparserec/workbench/datasets.hpp"
#include "sparserec/workbench/describe.hpp"
#include "sparserec/workbench/options.hpp"

namespace sparserec::workbench {
namespace {

bool leaves_scale(const Ratings& ratings) {
  const Interpretation& meaning = ratings.interpretation();
  const auto is_outside = [&](float value) {
    return value < meaning.scale.min || value > meaning.scale.max;
  };
  return meaning.is_explicit() && std::ranges::any_of(ratings.matrix().values, is_outside);
}

/// Says how the first fold was read, and of later ones only what is new.
class FoldNotices {
 public:
  explicit FoldNotices(Context context) : context_(std::move(context)) {}

  void give(const std::vector<Message>& notices) {
    for (const Message& notice : notices) {
      if (given_.insert(notice).second) context_.notify(notice);
    }
  }

  Fold about(Fold fold) {
    give(given_.empty() ? reading_notices(fold.train) : fold.train.provenance().notes);
    const Provenance& test = fold.test.provenance();
    if (test.duplicates > 0) {
      give({fmt::format("duplicates merged in {}: {}", test.source, test.duplicates)});
    }
    give(test.notes);
    if (total_count(leaves_scale(fold.test) ? 1 : 0, context_) > 0) {
      give(
          {"some test ratings are outside the scale, to which predictions are clipped. If the "
           "scale is wider, give ⟦scale⟧"});
    }
    return fold;
  }

 private:
  Context context_;
  std::set<std::string> given_;
};

}  // namespace

std::filesystem::path locate_data(const std::string& data, const Context& context) {
  std::error_code ignored;
  if (data == "-" || exists(std::filesystem::symlink_status(data, ignored))) return data;
  if (const Dataset* const dataset = find_dataset(data)) return fetch_once(*dataset, context);
  const std::string near = did_you_mean(data, names_of(catalogue()));
  if (near.empty()) return data;
  fail(ErrorCode::io, "there is no file, folder or data set '{}'.{}", data, near);
}

std::string DataNames::label() const {
  return size() == 1 ? front() : fmt::format("{} and {} more", at(0), size() - 1);
}

std::vector<std::filesystem::path> DataNames::locate(const Context& context) const {
  return mapped(*this, [&](const std::string& name) { return locate_data(name, context); });
}

Ratings load_ratings(const DataNames& data, const ReadOptions& options, const Context& context) {
  return load_ratings(data, {.items = options.item_stream}, options, context);
}

Ratings load_ratings(const DataNames& data, const InMemory& held, ReadOptions options,
                     const Context& context) {
  options.item_stream = held.items;
  Ratings ratings = held.matrix ? Ratings::borrow_csr(*held.matrix, options.values, context)
                    : held.data != nullptr ? read_ratings(*held.data, options, context)
                                           : read_ratings(data.locate(context), options, context);
  if (held.matrix && (held.items != nullptr || !options.items.empty()))
    ratings = describe_items(ratings, options, context);
  for (const Message& notice : reading_notices(ratings)) context.notify(notice);
  return ratings;
}

Split load_split(const DataNames& data, const OptionValues& given, const Context& context) {
  return load_split(data, {}, given, context);
}

Split load_split(const DataNames& data, const InMemory& held, const OptionValues& given,
                 const Context& context) {
  const std::optional<std::string> test = given.text("test");
  if (given.has("split") && (test || held.test != nullptr))
    fail(ErrorCode::invalid_argument, "⟦split⟧ and ⟦test⟧ exclude each other");
  ReadOptions options = to_read_options(given);
  const auto notices = std::make_shared<FoldNotices>(context);
  if (test || held.test != nullptr) {
    options.item_stream = held.items;
    const std::vector<std::filesystem::path> train = data.locate(context);
    if (test && train.size() == 1)
      return Split(notices->about(given_fold(train.front(), *test, options, context)));
    return Split(
        notices->about(read_fold(TableInput{train, held.data},
                                 TableInput{{test.value_or("")}, held.test}, options, context)));
  }
  if (!given.has("split")) {
    options.keep_unrated_items_of_logs = true;
    Ratings ratings = load_ratings(data, held, options, context);
    const std::string spec = default_split(ratings, context);
    return split(std::move(ratings), spec, context);
  }
  const std::string spec = given.required("split");
  if (split_kind(spec).name != "given") {
    // Models that rank new items then get all of the table, and not those that the future chose.
    options.keep_unrated_items = is_chronological(spec);
    return split(load_ratings(data, held, options, context), spec, context);
  }
  if (data.size() != 1 || held.items != nullptr)
    fail(ErrorCode::invalid_argument, "⟦split=given⟧ takes one folder, and any ⟦items⟧ as a file");
  const Split folds = given_split(data.locate(context).front(), spec, options);
  const auto read = [=](std::size_t number, const Context& of_fold) {
    return notices->about(folds.fold(number, of_fold));
  };
  return {folds.size(), read, folds.spec()};
}

}  // namespace sparserec::workbench
