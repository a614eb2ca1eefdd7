// Text → words → terms: "The Cafés' owners" → the, cafés, owners → cafe, owner.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.hpp"

struct sb_stemmer;

namespace sparserec {

using WordVisitor = FunctionRef<void(std::string_view)>;

/// Calls `visit(code point, its bytes)`; an invalid byte has the code point -1.
void for_each_character(std::string_view text, FunctionRef<void(int, std::string_view)> visit);

/// Visits each run of letters and digits, in Unicode's form for caseless matching (NFKC, folded).
/// A Chinese character is a word of its own. Throws ErrorCode::bad_data unless the text is UTF-8.
void for_each_word(std::string_view text, WordVisitor visit);

/// Other marks stay: in Indian scripts they are the vowels.
std::string without_accents(std::string_view word);

/// Drops stop words, and reduces the rest to stems without accents. Each thread needs its own.
class Tokenizer {
 public:
  /// One of Snowball's languages, or "none" to keep words whole. Only English has stop words.
  explicit Tokenizer(const std::string& language = "english");

  /// The term for one of for_each_word's words; empty for a stop word.
  std::string term(std::string_view word);
  /// In the order of the text, with repeats.
  std::vector<std::string> terms(std::string_view text);

 private:
  std::string stem(std::string_view word);

  bool is_english_;
  std::unique_ptr<sb_stemmer, void (*)(sb_stemmer*)> stemmer_;
};

}  // namespace sparserec
