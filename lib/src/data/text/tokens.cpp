#include "data/text/tokens.hpp"

#include <libstemmer.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <new>
#include <set>

#include "base/fail.hpp"
#include "base/strings.hpp"

namespace sparserec {
namespace {

/// Words that carry grammar and no subject, by word class.
constexpr std::string_view english_stop_words =
    "a an the this that these those each every either neither some any no all both few many much "
    "more most less least several such other others another own same "
    "i me my mine myself we our ours ourselves you your yours yourself yourselves he him his "
    "himself she her hers herself it its itself they them their theirs themselves "
    "anybody anyone anything everybody everyone everything nobody none nothing somebody someone "
    "something who whom whose which what whatever whichever whoever when whenever where wherever "
    "why how "
    "am is are was were be been being have has had having do does did doing done can cannot could "
    "may might must shall should will would ought "
    "aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mustn't shouldn't "
    "wasn't weren't won't wouldn't "
    "about above across after against along among amongst around as at before behind below beside "
    "besides between beyond by despite down during except for from in into of off on onto out over "
    "per since through throughout till to toward towards under until up upon via with within "
    "without "
    "and or nor but yet so if unless because although though while whereas whether than "
    "again almost already also always else even ever further furthermore hence here however indeed "
    "just moreover never nevertheless not now often once only otherwise perhaps quite rather "
    "sometimes still then there thereby therefore thus too very etc";

/// After an apostrophe these stay with their word, as in "isn't". Anything else is a new word, as
/// in "l'amour".
constexpr std::array<std::string_view, 7> english_endings{"s", "t", "d", "m", "ll", "re", "ve"};

bool is_stop_word(std::string_view word) {
  static const std::set<std::string, std::less<>> words = [] {
    std::set<std::string, std::less<>> listed;
    for_each_word(english_stop_words, [&](std::string_view each) { listed.emplace(each); });
    return listed;
  }();
  return words.contains(word) || words.contains(word.substr(0, word.find('\'')));
}

bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

bool may_be_in_word(char byte) {
  const int lower = byte | 0x20;
  return (lower >= 'a' && lower <= 'z') || (byte >= '0' && byte <= '9') || byte == '\'' ||
         !is_ascii(byte);
}

/// Letters, marks and numbers.
bool is_in_word(char32_t code) {
  const utf8proc_category_t category = utf8proc_category(code);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

bool is_ideograph(char32_t code) {
  return (code >= 0x3400 && code <= 0x9FFF) || (code >= 0x20000 && code <= 0x3FFFF);
}

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

std::string normalized(std::string_view text, int options) {
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(bytes_of(text), text.size(), &bytes, static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<void, void (*)(void*)> owner(bytes, std::free);
  if (size == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  if (size < 0) fail(ErrorCode::bad_data, "a text is not in UTF-8. Convert it first");
  return {reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)};
}

void split_at_apostrophes(std::string_view run, WordVisitor visit) {
  while (!run.empty()) {
    std::size_t end = std::min(run.find('\''), run.size());
    if (end > 0 && end < run.size()) {
      const std::string_view next = run.substr(end + 1, run.find('\'', end + 1) - end - 1);
      if (std::ranges::count(english_endings, next) > 0) end += 1 + next.size();
    }
    if (end > 0) visit(run.substr(0, end));
    run.remove_prefix(std::min(end + 1, run.size()));
  }
}

void split_unicode(std::string_view text, WordVisitor visit) {
  constexpr int caseless = UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE;
  std::string run;
  for_each_character(normalized(text, caseless), [&](char32_t code, std::string_view bytes) {
    if (code == U'\'' || code == U'’') {
      run += '\'';
    } else if (is_in_word(code) && !is_ideograph(code)) {
      run += bytes;
    } else {
      split_at_apostrophes(run, visit);
      run.clear();
      if (is_ideograph(code)) visit(bytes);
    }
  });
  split_at_apostrophes(run, visit);
}

sb_stemmer* new_stemmer(const std::string& language) {
  if (language == "none") return nullptr;
  std::vector<std::string> known;
  for (const char** name = sb_stemmer_list(); *name != nullptr; ++name) known.emplace_back(*name);
  if (std::ranges::count(known, language) == 0) {
    fail(ErrorCode::invalid_argument, "unknown language '{}'. The languages are {} and none",
         language, join(known, ", "));
  }
  sb_stemmer* const stemmer = sb_stemmer_new(language.c_str(), "UTF_8");
  if (stemmer == nullptr) throw std::bad_alloc();
  return stemmer;
}

}  // namespace

void for_each_character(std::string_view text, FunctionRef<void(int, std::string_view)> visit) {
  while (!text.empty()) {
    utf8proc_int32_t code = -1;
    const auto size =
        std::max<utf8proc_ssize_t>(1, utf8proc_iterate(bytes_of(text), text.size(), &code));
    visit(code, text.substr(0, size));
    text.remove_prefix(size);
  }
}

std::string without_accents(std::string_view word) {
  if (std::ranges::all_of(word, is_ascii)) return std::string(word);
  std::string bare;
  for_each_character(normalized(word, UTF8PROC_DECOMPOSE),
                     [&](char32_t code, std::string_view bytes) {
                       if (code < 0x300 || code > 0x36F) bare += bytes;
                     });
  return normalized(bare, UTF8PROC_COMPOSE);
}

void for_each_word(std::string_view text, WordVisitor visit) {
  for (auto at = text.begin(); at != text.end();) {
    const auto begin = std::find_if(at, text.end(), may_be_in_word);
    at = std::find_if_not(begin, text.end(), may_be_in_word);
    const std::string_view run(begin, at);
    if (std::ranges::all_of(run, is_ascii)) {
      split_at_apostrophes(ascii_lower(run), visit);
    } else {
      split_unicode(run, visit);
    }
  }
}

Tokenizer::Tokenizer(const std::string& language)
    : is_english_(language == "english"), stemmer_(new_stemmer(language), sb_stemmer_delete) {}

std::string Tokenizer::term(std::string_view word) {
  // The rules of other languages need their accents. Those of English would trip over them.
  if (!is_english_) return without_accents(stem(word));
  return is_stop_word(word) ? std::string() : stem(without_accents(word));
}

std::vector<std::string> Tokenizer::terms(std::string_view text) {
  std::vector<std::string> found;
  for_each_word(text, [&](std::string_view word) {
    if (std::string each = term(word); !each.empty()) found.push_back(std::move(each));
  });
  return found;
}

std::string Tokenizer::stem(std::string_view word) {
  constexpr std::size_t longest_word = 256;
  if (!stemmer_ || word.size() > longest_word) return std::string(word);
  const sb_symbol* const bytes = sb_stemmer_stem(stemmer_.get(), bytes_of(word), word.size());
  if (bytes == nullptr) throw std::bad_alloc();
  return {bytes, bytes + sb_stemmer_length(stemmer_.get())};
}

}  // namespace sparserec
