#include "sparserec/similarity.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/settings.hpp"
#include "base/strings.hpp"
#include "data/footprint.hpp"
#include "data/interpret.hpp"
#include "linalg/csr.hpp"
#include "similarity/caps.hpp"
#include "similarity/index.hpp"
#include "similarity/neighbors.hpp"

namespace sparserec {
namespace {

using Kind = Measure::Kind;

Kind kind_named(std::string_view name) {
  const std::vector<std::string>& names = similarity_names();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    fail(ErrorCode::invalid_argument, "there is no similarity '{}'.{} The measures are {}.", name,
         did_you_mean(name, names), join(names, ", "));
  }
  return static_cast<Kind>(found - names.begin());
}

std::vector<Parameter> declare(const Measure& measure) {
  // Whole rows discount a small overlap by themselves. The other measures need shrinkage.
  std::vector<Parameter> parameters{
      {"shrinkage",
       reals(0, 1e9),
       measure.sees_whole_rows() ? "0" : "25",
       {},
       "a score from n shared entries is multiplied by n / (n + shrinkage)"},
      {"min_overlap", integers(1, 1e9), "2", {}, "the fewest entries that neighbours share"}};
  if (measure.has_full_norms()) {
    parameters.push_back(
        {"damping", reals(0, 2), "0", {}, "a column with c entries weighs c^-damping"});
  }
  if (measure.kind == Kind::bm25) {
    parameters.push_back({"k1", reals(0, 1e9), "1.2", {}, "the count that earns half the weight"});
    parameters.push_back({"b", reals(0, 1), "0.75", {}, "how far long rows are discounted"});
  }
  return parameters;
}

/// Only Jaccard can use entries that have no rating.
Ratings usable_ratings(const Ratings& ratings, const Measure& measure, const Context& context) {
  require_no_doubts(ratings);
  require_memory(
      context,
      footprint(ratings) +
          sparse_bytes(1.0 * ratings.users().size() + ratings.items().size(), 2.0 * ratings.size()),
      "comparing rows");
  return measure.kind == Kind::jaccard ? ratings : ratings.rated(context);
}

}  // namespace

const std::vector<std::string>& similarity_names() {
  static const std::vector<std::string> in_order_of_kind{"cosine",   "overlap-cosine", "pearson",
                                                         "spearman", "euclidean",      "msd",
                                                         "jaccard",  "tfidf",          "bm25"};
  return in_order_of_kind;
}

std::span<const Parameter> similarity_parameters(std::string_view name) {
  static const auto declared = mapped(
      similarity_names(), [](const std::string& each) { return declare({kind_named(each)}); });
  return declared[static_cast<std::size_t>(kind_named(name))];
}

std::string resolve_similarity(std::string_view spec) {
  return Settings(spec, similarity_parameters(spec_name(spec))).spec();
}

Measure Measure::parse(std::string_view spec) {
  const Settings settings(spec, similarity_parameters(spec_name(spec)));
  Measure measure{kind_named(settings.name())};
  measure.support.shrinkage = settings.real("shrinkage");
  measure.support.min_overlap = settings.real("min_overlap");
  if (measure.has_full_norms()) measure.damping = settings.real("damping");
  if (measure.kind == Kind::bm25) {
    measure.k1 = settings.real("k1");
    measure.b = settings.real("b");
  }
  return measure;
}

SparseMatrix all_neighbors(const Ratings& ratings, const SimilarityOptions& options,
                           const Context& context) {
  const Measure measure = Measure::parse(options.measure);
  const Ratings usable = usable_ratings(ratings, measure, context);
  const bool of_items = options.between == Between::items;
  Entries entries =
      of_items ? Entries(usable.matrix()) : Entries(transpose(usable.matrix(), context));
  const std::vector<Index> sizes = row_sizes(entries.pattern());
  const std::size_t cap = options.max_links.value_or(outlier_cap(sizes));
  report_cap(sizes, cap, of_items ? Between::users : Between::items,
             of_items ? ratings.users() : ratings.items(), "finding neighbours", "⟦max_links=0⟧",
             context);
  entries = cap_entries(std::move(entries), cap);
  const SparseView matrix = entries.pattern();
  const Context inner =
      holding(context, footprint(ratings) + sparse_bytes(1.0 * matrix.rows + matrix.columns,
                                                         2.0 * matrix.entries()));
  const TopK top{options.count, TopK::any_score};
  if (2 * sparse_bytes(0, 1.0 * matrix.columns * top.count) > memory_left(inner)) {
    Schedule(transpose(matrix, context), row_sizes(matrix), matrix.columns, context)
        .require_room(top, inner);
  }
  return column_neighbors(std::move(entries), measure, top, inner);
}

std::vector<Neighbor> neighbors_of(const Ratings& ratings, std::string_view id,
                                   const SimilarityOptions& options, const Context& context) {
  const Measure measure = Measure::parse(options.measure);
  const bool of_item = options.between == Between::items;
  const std::optional<Index> row = (of_item ? ratings.items() : ratings.users()).find(id);
  if (!row) fail(ErrorCode::bad_data, "the ratings have no {} '{}'", of_item ? "item" : "user", id);

  const Ratings usable = usable_ratings(ratings, measure, context);
  const SparseMatrix items = of_item ? transpose(usable.matrix(), context) : SparseMatrix();
  const SparseView rows = of_item ? items.view() : usable.matrix();
  const Context inner = holding(
      context, footprint(ratings) + sparse_bytes(2.0 * (rows.rows + rows.columns), rows.entries()));
  SimilarityIndex::Workspace workspace;
  const RowScores scores = SimilarityIndex(rows, measure, inner).compare(rows.row(*row), workspace);
  scores.exclude(*row);
  Selector selector({options.count, TopK::any_score});
  selector.offer(scores.values, scores.rows);
  return mapped(selector.ranked(), [](Ranked other) { return Neighbor{other.item, other.score}; });
}

}  // namespace sparserec
