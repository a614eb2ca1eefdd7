#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "base/random.hpp"
#include "extras/lsi/indexing.hpp"
#include "io/tables/records.hpp"
#include "metrics/metric.hpp"

namespace sparserec {
namespace {

using Places = std::unordered_map<std::string_view, Index>;

Places places_of(const Texts& ids) {
  Places places;
  for (Index i = 0; i < ids.size(); ++i) places.emplace(ids[i], i);
  return places;
}

/// A query that has relevant documents.
struct Topic {
  Index query = 0;
  std::vector<Index> indexed;  ///< Those of them that the index holds.
  std::size_t relevant = 0;
};

/// Ties are broken at random: in test collections, a query's documents often have neighbouring ids.
double average_precision(std::span<const float> scores, const Topic& topic,
                         const Random& tie_breaks) {
  const auto key = [&](Index document) {
    return std::pair(-scores[document], tie_breaks.at(document).bits());
  };
  std::vector<std::pair<float, std::uint64_t>> keys = mapped(topic.indexed, key);
  std::ranges::sort(keys);

  // A relevant document's place is the number of documents that come before it.
  std::vector<std::size_t> places(keys.size() + 1);
  for (Index document = 0; document < scores.size(); ++document) {
    ++places[std::ranges::upper_bound(keys, key(document)) - keys.begin()];
  }
  places.pop_back();
  std::partial_sum(places.begin(), places.end(), places.begin());
  return list_accuracy({Metric::Kind::map, scores.size()}, places, topic.relevant);
}

[[noreturn]] void fail_as_mismatched(std::string_view role, std::string_view judged,
                                     std::string_view given) {
  fail(ErrorCode::bad_data,
       "the judgements do not fit the {0}: they name {1}, and the {0} have ids such as {2}. Make "
       "the ids agree",
       role, excerpt(judged), excerpt(given));
}

/// For each query, whether each judged document is relevant. The last judgement of a pair counts.
using Relevance = std::map<std::string_view, std::map<std::string_view, bool>>;

/// Either side may cover more queries than the other. When both do, their ids are not the same.
void check_queries(const Relevance& relevance, const Texts& ids, const Places& places) {
  const auto absent = std::ranges::find_if(
      relevance, [&](const auto& judged) { return !places.contains(judged.first); });
  if (absent == relevance.end()) return;
  for (Index query = 0; query < ids.size(); ++query) {
    if (!relevance.contains(ids[query])) fail_as_mismatched("queries", absent->first, ids[query]);
  }
}

/// Fills in the report's counts.
std::vector<Topic> match_judgements(const Texts& documents, const Texts& queries,
                                    const std::vector<Judgement>& judgements,
                                    RetrievalReport& report) {
  Relevance relevance;
  for (const Judgement& each : judgements) relevance[each.query][each.document] = each.is_relevant;
  const Places query_places = places_of(queries);
  const Places document_places = places_of(documents);
  check_queries(relevance, queries, query_places);

  std::vector<Topic> topics;
  std::string_view absent_document;
  for (const auto& [query, judged] : relevance) {
    if (!query_places.contains(query)) {
      ++report.absent_queries;
      continue;
    }
    Topic topic{query_places.at(query)};
    for (const auto& [document, is_relevant] : judged) {
      if (!is_relevant) continue;
      ++topic.relevant;
      if (document_places.contains(document)) {
        topic.indexed.push_back(document_places.at(document));
      } else {
        absent_document = document;
      }
    }
    report.absent_documents += topic.relevant - topic.indexed.size();
    if (topic.relevant > 0) topics.push_back(std::move(topic));
  }
  if (topics.empty()) fail(ErrorCode::bad_data, "no query has a document that is judged relevant");
  if (std::ranges::all_of(topics, [](const Topic& topic) { return topic.indexed.empty(); })) {
    fail_as_mismatched("documents", absent_document, documents.empty() ? "" : documents[0]);
  }
  report.queries = topics.size();
  report.skipped_queries = queries.size() - topics.size();
  return topics;
}

}  // namespace

RetrievalReport evaluate_retrieval(const LsiIndex& index, const Documents& queries,
                                   const std::vector<Judgement>& judgements, double concept_weight,
                                   const Context& context) {
  validate(queries, "queries");
  RetrievalReport report;
  const std::vector<Topic> topics =
      match_judgements(index.documents(), queries.ids, judgements, report);

  std::vector<RetrievalReport> each(topics.size());
  const auto measure = [&](Block block) {
    const Topic& topic = topics[block.begin];
    const QueryScores scores = index.scores(queries.texts[topic.query], context);
    const Random tie_breaks = Random(context.seed, "ties among documents").at(topic.query);
    each[block.begin] = {average_precision(scores.combined(concept_weight), topic, tie_breaks),
                         average_precision(scores.by_terms, topic, tie_breaks),
                         average_precision(scores.by_concepts, topic, tie_breaks)};
  };
  parallel_for(context, topics.size(), 1, measure, "searching");
  for (const auto mean :
       {&RetrievalReport::map, &RetrievalReport::term_matching_map, &RetrievalReport::lsi_map}) {
    for (const RetrievalReport& one : each) report.*mean += one.*mean;
    report.*mean /= topics.size();
  }
  return report;
}

}  // namespace sparserec
