// Latent semantic indexing: search that also finds documents which share a query's subject and
// none of its words.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sparserec/context.hpp"
#include "sparserec/ids.hpp"
#include "sparserec/readers.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

/// Distinct ids, and a text in UTF-8 for each.
struct Documents {
  Texts ids;
  Texts texts;
  Readers readers;
};

enum class DocumentLayout {
  lines,  ///< A document on each line that is not blank. Its id is the line's number.
  tsv,    ///< An id, a tab and a document on each line.
  csv,    ///< Ids in the column that a header calls so, or else the first. The others are text.
  smart,  ///< ".I id" opens a document, and ".T", ".W" and the like open its fields.
};

struct DocumentOptions {
  /// Of a file; otherwise it is found from the text.
  std::optional<DocumentLayout> layout;
  std::string encoding;
};

/// From one file, or from a folder, where each file at any depth is a document named by its path.
Documents read_documents(const std::filesystem::path& path, const DocumentOptions& options = {},
                         const Context& context = {});

struct LsiOptions {
  /// The number of concepts. The default is twice the root of the number of documents, up to 300.
  std::optional<std::size_t> rank;
  /// One of Snowball's, for stems, or "none". Only English has stop words.
  std::string language = "english";
};

/// The share of a score that comes from the concepts: 0 is term matching, and 1 is LSI alone.
inline constexpr double default_concept_weight = 0.8;

struct SearchOptions {
  std::size_t count = 10;
  double concept_weight = default_concept_weight;
};

/// A query's cosine with each document.
struct QueryScores {
  std::vector<float> by_terms;     ///< With the document as it is.
  std::vector<float> by_concepts;  ///< With its projection on the concepts.
  std::vector<std::string> unknown_words;

  std::vector<float> combined(double concept_weight) const;
};

struct DocumentMatch {
  std::string document;
  float score = 0;
  std::string excerpt;  ///< Its first words.
};

struct SearchResult {
  std::vector<DocumentMatch> matches;      ///< Best first, and without unrelated documents.
  std::vector<std::string> unknown_words;  ///< Those in no document, other than stop words.
};

struct ConceptTerm {
  std::string word;  ///< The term's commonest spelling.
  float weight = 0;
};

struct Concept {
  double singular_value = 0;
  std::vector<ConceptTerm> terms;  ///< By size of weight. The two signs are opposite subjects.
};

/// Immutable, cheap to copy, and safe to share between threads.
class LsiIndex {
 public:
  static LsiIndex build(const Documents& documents, const LsiOptions& options = {},
                        const Context& context = {});
  static LsiIndex load(const std::filesystem::path& path, const Context& context = {});
  void save(const std::filesystem::path& path, const Context& context = {}) const;

  const Texts& documents() const;
  std::size_t term_count() const;
  /// Documents without a term. No search finds them.
  std::size_t empty_documents() const;
  std::size_t rank() const;

  QueryScores scores(std::string_view query, const Context& context = {}) const;
  SearchResult search(std::string_view query, const SearchOptions& options = {},
                      const Context& context = {}) const;
  /// Strongest first, each with its `terms` heaviest terms.
  std::vector<Concept> concepts(std::size_t terms) const;

 private:
  struct Contents;
  explicit LsiIndex(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

  std::shared_ptr<const Contents> contents_;
};

struct Judgement {
  std::string query;
  std::string document;
  bool is_relevant = true;
};

/// Rows of query, iteration, document and relevance, as in TREC; the iteration, the relevance or
/// both may be absent.
std::vector<Judgement> read_judgements(const std::filesystem::path& path,
                                       const std::string& encoding = {},
                                       const Context& context = {});

/// Mean average precision over full rankings, with ties in an order that the seed decides.
struct RetrievalReport {
  double map = 0;
  double term_matching_map = 0;
  double lsi_map = 0;
  std::size_t queries = 0;           ///< Those in the means.
  std::size_t skipped_queries = 0;   ///< Asked, with no relevant document.
  std::size_t absent_queries = 0;    ///< Judged, and not asked.
  std::size_t absent_documents = 0;  ///< Relevant pairs whose document is not indexed: misses.
};

RetrievalReport evaluate_retrieval(const LsiIndex& index, const Documents& queries,
                                   const std::vector<Judgement>& judgements,
                                   double concept_weight = default_concept_weight,
                                   const Context& context = {});

}  // namespace sparserec
#pragma GCC visibility pop
