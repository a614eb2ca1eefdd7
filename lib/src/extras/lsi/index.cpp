// For a query q and a document d, both TF-IDF vectors of length 1, and the concepts V:
//
//   score = (1 − w) q·d + w (qV)·(dV) / ‖dV‖.
//
// The second cosine is q's with d's projection on the concepts. Since qV is not rescaled, the
// concepts have little say on a query that they hardly cover, such as a rare name.
#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "data/text/tf_idf.hpp"
#include "extras/lsi/indexing.hpp"
#include "io/container.hpp"
#include "kernels/vector.hpp"
#include "linalg/csr.hpp"
#include "linalg/top_k.hpp"

namespace sparserec {
namespace {

/// About the most that the SVD leaves in a cosine or a weight that should be 0.
constexpr float rounding_error = 1e-3;

Arrays validated(Arrays arrays) {
  if (const double version = arrays.number("version"); version != index_version) {
    fail(ErrorCode::bad_data, "it is in format {}, and this release reads {}. Upgrade sparserec",
         version, index_version);
  }
  if (const auto name = arrays.find_non_finite()) fail_malformed_array(*name);
  return arrays;
}

}  // namespace

struct LsiIndex::Contents {
  explicit Contents(Arrays stored) : arrays(validated(std::move(stored))) {
    if (excerpts.size() != documents.size()) fail_malformed_array("excerpts");
    if (spellings.size() != terms.size()) fail_malformed_array("spellings");
    if (std::ranges::any_of(idf, [](float each) { return each <= 0; })) fail_malformed_array("idf");
    const Tokenizer known_language(language);
  }

  /// One row of weights.
  SparseMatrix weigh(std::string_view query, std::vector<std::string>& unknown_words,
                     const Context& context) const {
    Tokenizer tokenizer(language);
    std::vector<Index> known;
    for_each_word(query, [&](std::string_view word) {
      const std::string term = tokenizer.term(word);
      if (term.empty()) return;
      if (const std::optional<Index> found = terms.find(term)) return known.push_back(*found);
      unknown_words.emplace_back(word);
    });
    SparseMatrix row{.columns = terms.size()};
    append_counts(known, row);
    weigh_counts(row, idf, context);
    return row;
  }

  Arrays arrays;
  std::string language{arrays.text("language")};
  Texts documents = arrays.texts("documents");
  Texts excerpts = arrays.texts("excerpts");
  Ids terms{arrays.texts("terms")};
  Texts spellings = arrays.texts("spellings");
  std::span<const float> idf = arrays.vector<float>("idf", terms.size());
  SparseView postings = arrays.sparse("postings", terms.size(), documents.size());
  std::span<const double> singular_values = arrays.vector<double>("singular_values");
  MatrixView concepts = arrays.matrix("concepts", terms.size(), singular_values.size());
  MatrixView directions = arrays.matrix("directions", documents.size(), singular_values.size());
};

LsiIndex LsiIndex::build(const Documents& documents, const LsiOptions& options,
                         const Context& context) {
  Arrays arrays = index_documents(documents, options, context);
  arrays.readers = documents.readers;
  return LsiIndex(std::make_shared<const Contents>(std::move(arrays)));
}

LsiIndex LsiIndex::load(const std::filesystem::path& path, const Context& context) {
  Arrays arrays = load_container(path, index_kind, context);
  try {
    return LsiIndex(std::make_shared<const Contents>(std::move(arrays)));
  } catch (const Error& error) {
    fail(ErrorCode::bad_data, "{}: {}", path.string(), error.message().marked());
  }
}

void LsiIndex::save(const std::filesystem::path& path, const Context& context) const {
  save_container(path, index_kind, contents_->arrays, context);
}

const Texts& LsiIndex::documents() const { return contents_->documents; }

std::size_t LsiIndex::term_count() const { return contents_->terms.size(); }

std::size_t LsiIndex::empty_documents() const {
  return std::ranges::count(column_sizes(contents_->postings, {.threads = 1}), 0U);
}

std::size_t LsiIndex::rank() const {
  return std::ranges::count_if(contents_->singular_values, [](double value) { return value > 0; });
}

QueryScores LsiIndex::scores(std::string_view query, const Context& context) const {
  const Contents& index = *contents_;
  const Index count = index.documents.size();
  QueryScores found{std::vector<float>(count), std::vector<float>(count)};
  const SparseMatrix weights = index.weigh(query, found.unknown_words, context);

  std::vector<float> projection(padded(index.concepts.columns));
  for (std::size_t i = 0; i < weights.entries(); ++i) {
    const SparseRow postings = index.postings.row(weights.indices[i]);
    for (std::size_t j = 0; j < postings.size(); ++j) {
      found.by_terms[postings.indices[j]] += weights.values[i] * postings.values[j];
    }
    kernels::add_scaled(weights.values[i], index.concepts.row(weights.indices[i]), projection);
  }
  parallel_each(context, count, 8192, [&](Index document) {
    found.by_concepts[document] = kernels::dot(projection, index.directions.row(document));
  });
  return found;
}

std::vector<float> QueryScores::combined(double concept_weight) const {
  const bool is_share = concept_weight >= 0 && concept_weight <= 1;
  if (!is_share) {
    fail(ErrorCode::invalid_argument, "the concepts' weight must be from 0 to 1; got {}",
         concept_weight);
  }
  std::vector<float> scores(by_terms.size());
  for (std::size_t i = 0; i < scores.size(); ++i) {
    scores[i] = (1 - concept_weight) * by_terms[i] + concept_weight * by_concepts[i];
  }
  return scores;
}

SearchResult LsiIndex::search(std::string_view query, const SearchOptions& options,
                              const Context& context) const {
  QueryScores parts = scores(query, context);
  const std::vector<float> score = parts.combined(options.concept_weight);
  Selector related({options.count, TopK::any_score});
  for (Index i = 0; i < score.size(); ++i) {
    if (parts.by_terms[i] > 0 || score[i] > rounding_error) related.offer(i, score[i]);
  }

  SearchResult result{.unknown_words = std::move(parts.unknown_words)};
  for (const Ranked& match : related.ranked()) {
    result.matches.push_back({std::string(contents_->documents[match.item]), match.score,
                              std::string(contents_->excerpts[match.item])});
  }
  return result;
}

std::vector<Concept> LsiIndex::concepts(std::size_t terms) const {
  const Contents& index = *contents_;
  std::vector<Concept> found(rank());
  for (std::size_t k = 0; k < found.size(); ++k) {
    Selector heaviest({terms, rounding_error});
    for (Index term = 0; term < index.terms.size(); ++term) {
      heaviest.offer(term, std::abs(index.concepts(term, k)));
    }
    found[k].singular_value = index.singular_values[k];
    for (const Ranked& term : heaviest.ranked()) {
      found[k].terms.push_back(
          {std::string(index.spellings[term.item]), index.concepts(term.item, k)});
    }
  }
  return found;
}

}  // namespace sparserec
