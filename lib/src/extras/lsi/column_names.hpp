// What the headers of collections and judgements call their columns.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>

#include "base/strings.hpp"

namespace sparserec {

inline constexpr std::array id_columns{"id", "docid", "documentid", "docno", "qid", "queryid"};
inline constexpr std::array query_columns{"query", "queryid", "qid", "topic", "topicid"};
inline constexpr std::array document_columns{"document", "documentid", "doc",
                                             "docid",    "docno",      "corpusid"};
inline constexpr std::array relevance_columns{"relevance", "relevant", "rel",
                                              "score",     "label",    "grade"};

/// Whether `heading` is one of `names`, in any case and with any punctuation.
inline bool names_column(std::string_view heading, std::span<const char* const> names) {
  std::string name = ascii_lower(heading);
  std::erase_if(name, [](char c) { return c == '_' || c == '-' || c == ' ' || c == '"'; });
  return std::ranges::find(names, name) != names.end();
}

}  // namespace sparserec
