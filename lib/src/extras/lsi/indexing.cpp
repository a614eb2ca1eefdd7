// With A the documents × terms matrix of TF-IDF weights, A ≈ U Σ Vᵀ (Deerwester, Dumais, Furnas,
// Landauer and Harshman 1990). V's columns are the concepts, and A V = U Σ places documents on
// them.
#include "extras/lsi/indexing.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>
#include <utility>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "data/text/tf_idf.hpp"
#include "io/tables/records.hpp"
#include "kernels/vector.hpp"
#include "linalg/csr.hpp"
#include "linalg/products.hpp"
#include "linalg/rows.hpp"
#include "linalg/truncated_svd.hpp"

namespace sparserec {
namespace {

constexpr std::size_t grain = 4096;

/// The term of each word, as a words × terms matrix in which a stop word's row is empty.
TermCounts stem_words(const Ids& words, const std::string& language, const Context& context) {
  std::vector<std::string> stems(words.size());
  parallel_for(context, words.size(), grain, [&](Block block) {
    Tokenizer tokenizer(language);
    for (Index word = block.begin; word < block.end; ++word)
      stems[word] = tokenizer.term(words[word]);
  });
  const auto list = [&](Index word, WordVisitor add) {
    if (!stems[word].empty()) add(stems[word]);
  };
  return count_terms(words.size(), list, context);
}

SparseMatrix merge_words(SparseView word_counts, SparseView term_of_word) {
  SparseMatrix counts{.columns = term_of_word.columns};
  std::vector<Index> terms;
  for (Index document = 0; document < word_counts.rows; ++document) {
    const SparseRow words = word_counts.row(document);
    terms.clear();
    for (std::size_t i = 0; i < words.size(); ++i) {
      for (const Index term : term_of_word.row(words.indices[i]).indices) {
        terms.insert(terms.end(), static_cast<std::size_t>(words.values[i]), term);
      }
    }
    append_counts(terms, counts);
  }
  return counts;
}

/// For each term, the word that gives it in the most documents.
Texts commonest_spellings(const TermCounts& words, SparseView term_of_word,
                          const Context& context) {
  const std::vector<Index> frequencies = column_sizes(words.counts, context);
  std::vector<std::string_view> spellings(term_of_word.columns);
  std::vector<Index> most(term_of_word.columns);
  for (Index word = 0; word < term_of_word.rows; ++word) {
    for (const Index term : term_of_word.row(word).indices) {
      if (frequencies[word] <= most[term]) continue;
      most[term] = frequencies[word];
      spellings[term] = words.terms[word];
    }
  }
  return Texts(spellings);
}

/// The start of a text, on one line.
std::string opening(std::string_view text) {
  constexpr std::size_t length = 80;
  std::string line;
  bool is_after_space = false;
  for (const unsigned char byte : text) {
    if (byte <= ' ') {
      is_after_space = !line.empty();
      continue;
    }
    const bool starts_character = (byte & 0xC0) != 0x80;
    if (line.size() >= length && starts_character) return line + "…";
    if (std::exchange(is_after_space, false)) line += ' ';
    line += static_cast<char>(byte);
  }
  return line;
}

Texts openings(const Texts& texts) {
  std::vector<std::string> lines(texts.size());
  for (Index i = 0; i < texts.size(); ++i) lines[i] = opening(texts[i]);
  return Texts(lines);
}

std::size_t choose_rank(const LsiOptions& options, SparseView weights) {
  constexpr std::size_t highest_default = 300;
  const std::size_t most = std::min(weights.rows, weights.columns);
  if (most == 0) {
    fail(ErrorCode::bad_data, "there is nothing to index: no document has a word but stop words");
  }
  if (options.rank > most) {
    fail(ErrorCode::bad_data,
         "rank {} is too high for {} documents of {} terms; ask for at most {}", *options.rank,
         weights.rows, weights.columns, most);
  }
  const auto by_size = static_cast<std::size_t>(std::lround(2 * std::sqrt(weights.rows)));
  return options.rank.value_or(std::min({by_size, highest_default, most}));
}

/// The rows of A V, at length 1. A document that the concepts all but miss stays short, since its
/// direction is mostly rounding error.
Matrix document_directions(SparseView weights, MatrixView concepts, const Context& context) {
  constexpr float shortest = 0.1;
  Matrix directions(weights.rows, concepts.columns);
  multiply(weights, concepts, directions, context);
  for_each_row(directions.rows(), context, [&](std::size_t document) {
    const std::span<float> row = directions.row(document);
    const float length = std::max(kernels::norm(row), shortest);
    for (float& value : row) value /= length;
  });
  return directions;
}

/// Puts the vocabulary, and returns A.
SparseMatrix weigh_documents(const Texts& texts, const std::string& language, Arrays& arrays,
                             const Context& context) {
  // Words are counted first, so that each is stemmed only once.
  const auto list = [&](Index document, WordVisitor add) { for_each_word(texts[document], add); };
  const TermCounts words = count_terms(texts.size(), list, context);
  const TermCounts stems = stem_words(words.terms, language, context);
  TfIdf weighted = tf_idf({stems.terms, merge_words(words.counts, stems.counts)}, context);
  arrays.put("terms", weighted.terms.texts());
  arrays.put("spellings", commonest_spellings(words, stems.counts, context));
  arrays.put("idf", std::move(weighted.idf));
  return std::move(weighted.rows);
}

}  // namespace

void validate(const Documents& documents, std::string_view role) {
  if (documents.ids.size() != documents.texts.size()) {
    fail(ErrorCode::invalid_argument, "the {} have {} ids and {} texts", role, documents.ids.size(),
         documents.texts.size());
  }
  std::unordered_set<std::string_view> seen;
  for (Index i = 0; i < documents.ids.size(); ++i) {
    if (seen.insert(documents.ids[i]).second) continue;
    fail(ErrorCode::bad_data, "two {} have the id {}. Give each its own", role,
         excerpt(documents.ids[i]));
  }
}

Arrays index_documents(const Documents& documents, const LsiOptions& options,
                       const Context& context) {
  if (options.rank == 0) fail(ErrorCode::invalid_argument, "the rank must be at least 1");
  validate(documents, "documents");
  require_memory(context, 5.0 * documents.texts.bytes().size(), "counting the words");

  Arrays arrays;
  const SparseMatrix weights = weigh_documents(documents.texts, options.language, arrays, context);
  SparseMatrix postings = transpose(weights, context);
  const SvdRequest request{.rank = choose_rank(options, weights), .negligible = 1e-6};
  SvdFactors svd = truncated_svd(SparseOperator(weights, postings), request, context);
  svd.left = {};

  arrays.put_number("version", index_version);
  arrays.put_text("language", options.language);
  arrays.put("documents", documents.ids);
  arrays.put("excerpts", openings(documents.texts));
  arrays.put("postings", std::move(postings));
  arrays.put("directions", document_directions(weights, svd.right, context));
  arrays.put("concepts", std::move(svd.right));
  arrays.put("singular_values", std::move(svd.values));
  return arrays;
}

}  // namespace sparserec
