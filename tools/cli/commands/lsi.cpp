#include "sparserec/lsi.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "command.hpp"
#include "output_path.hpp"

namespace sparserec::cli {
namespace {

OptionGroup indexing_options() {
  return {"Indexing",
          {{"rank", "K", "how many concepts (default: twice the root of the documents, up to 300)"},
           {"language", "NAME", "for stems, such as german, or none (default: english)"},
           {"layout", "lines|tsv|csv|smart", "how a file holds its documents (default: detected)"},
           {"encoding", "NAME", "such as windows-1252 or utf-16 (default: utf-8)"}}};
}

Option weight_option() {
  return {
      "concept-weight", "SHARE",
      fmt::format("0 is term matching, and 1 is LSI alone (default: {})", default_concept_weight)};
}

double concept_weight(const Call& call) {
  return call.real("concept-weight", 0, 1).value_or(default_concept_weight);
}

std::string encoding(const Call& call) { return call.text("encoding").value_or(""); }

std::optional<DocumentLayout> layout(const Call& call) {
  using enum DocumentLayout;
  return call.choice<DocumentLayout>("layout", {lines, tsv, csv, smart});
}

LsiIndex build_index(const Call& call) {
  LsiOptions options{.rank = call.count("rank")};
  options.language = call.text("language").value_or(options.language);
  const Documents documents =
      read_documents(call.arguments()[0], {layout(call), encoding(call)}, call.context());
  LsiIndex index = LsiIndex::build(documents, options, call.context());
  if (const std::size_t empty = index.empty_documents(); empty > 0) {
    call.notice(fmt::format("documents with no word to index, which no search finds: {} of {}",
                            empty, index.documents().size()));
  }
  return index;
}

void make_index(const Call& call) {
  const std::string output = output_path(call);
  const LsiIndex index = build_index(call);
  index.save(output, call.context());
  print_written(call, {{"output", output},
                       {"documents", index.documents().size()},
                       {"empty_documents", index.empty_documents()},
                       {"terms", index.term_count()},
                       {"rank", index.rank()}});
}

void search(const Call& call) {
  SearchOptions options{.concept_weight = concept_weight(call)};
  options.count = call.count("count").value_or(options.count);
  const SearchResult result = LsiIndex::load(call.arguments()[0], call.context())
                                  .search(call.arguments()[1], options, call.context());
  if (!result.unknown_words.empty()) {
    call.notice(
        fmt::format("no document has these words: {}", fmt::join(result.unknown_words, ", ")));
  } else if (result.matches.empty()) {
    call.notice("the query has no word to search for. Stop words, such as 'the', are not indexed");
  }
  RowPrinter rows(call.format(), {{"document"}, {"score"}, {"excerpt"}});
  for (const DocumentMatch& match : result.matches) {
    rows.add({match.document, match.score, match.excerpt});
  }
  rows.finish();
}

/// For people: a line for each concept, with a minus on the words of its opposite side.
void print_concept_lines(const std::vector<Concept>& concepts) {
  RowPrinter rows(Format::table, {{"concept"}, {"singular_value"}, {"terms"}});
  for (std::size_t k = 0; k < concepts.size(); ++k) {
    std::vector<std::string> words;
    words.reserve(concepts[k].terms.size());
    for (const ConceptTerm& term : concepts[k].terms) {
      words.push_back((term.weight < 0 ? "-" : "") + term.word);
    }
    rows.add({k + 1, concepts[k].singular_value, fmt::format("{}", fmt::join(words, " "))});
  }
  rows.finish();
}

void show_concepts(const Call& call) {
  const std::size_t terms = call.count("terms").value_or(8);
  const std::size_t count = call.count("count").value_or(no_index);
  std::vector<Concept> concepts =
      LsiIndex::load(call.arguments()[0], call.context()).concepts(terms);
  concepts.resize(std::min(count, concepts.size()));
  if (call.format() == Format::table) return print_concept_lines(concepts);
  RowPrinter rows(call.format(), {{"concept"}, {"singular_value"}, {"term"}, {"weight"}});
  for (std::size_t k = 0; k < concepts.size(); ++k) {
    for (const ConceptTerm& term : concepts[k].terms) {
      rows.add({k + 1, concepts[k].singular_value, term.word, term.weight});
    }
  }
  rows.finish();
}

void evaluate_index(const Call& call) {
  const double weight = concept_weight(call);
  const std::string judgements_path = call.required("judgements");
  const Documents queries =
      read_documents(call.required("queries"), {.encoding = encoding(call)}, call.context());
  const std::vector<Judgement> judgements =
      read_judgements(judgements_path, encoding(call), call.context());
  const LsiIndex index = build_index(call);
  const RetrievalReport report =
      evaluate_retrieval(index, queries, judgements, weight, call.context());

  const auto notice = [&](const char* what, std::size_t count) {
    if (count > 0) call.notice(fmt::format("{}: {}", what, count));
  };
  notice("queries with no relevant document, left out", report.skipped_queries);
  notice("judged queries that the file of queries lacks, left out", report.absent_queries);
  notice("relevant documents that the collection lacks, counted as missed",
         report.absent_documents);
  print_record(call.format(), {{"map", report.map},
                               {"term_matching_map", report.term_matching_map},
                               {"lsi_map", report.lsi_map},
                               {"rank", index.rank()},
                               {"concept_weight", weight},
                               {"documents", index.documents().size()},
                               {"queries", report.queries},
                               {"skipped_queries", report.skipped_queries},
                               {"absent_queries", report.absent_queries},
                               {"absent_documents", report.absent_documents}});
}

}  // namespace

Command lsi_index_command() {
  return {.name = "lsi index",
          .arguments = {"DOCS"},
          .summary = "Index documents by their words and by latent concepts.",
          .details =
              "DOCS is a folder of text files, a file with a document on each line (after an id "
              "and a tab, if you like), a CSV file with a column called id, or a SMART collection.",
          .groups = {{"Result", {{"output", "FILE", "the index to write"}, force_option()}},
                     indexing_options()},
          .examples = {"sparserec lsi index notes/ --output notes.lsi",
                       "sparserec lsi index artikel.txt --language german --output artikel.lsi"},
          .run = make_index};
}

Command lsi_search_command() {
  return {
      .name = "lsi search",
      .arguments = {"FILE", "QUERY"},
      .summary = "List the documents of an index that best match a query.",
      .details = "A score combines the words that the two share with the concepts that they share.",
      .groups = {{"Searching",
                  {{"count", "N", "the most to list (default: 10)"}, weight_option()}}},
      .examples = {"sparserec lsi search notes.lsi \"oxygen in the blood\" --count 5"},
      .run = search};
}

Command lsi_concepts_command() {
  return {
      .name = "lsi concepts",
      .arguments = {"FILE"},
      .summary = "Show the heaviest terms of each concept of an index.",
      .details = "A concept may set two subjects against each other: their terms differ in sign.",
      .groups = {{"Listing",
                  {{"count", "N", "how many concepts, strongest first (default: all)"},
                   {"terms", "N", "how many terms of each (default: 8)"}}}},
      .examples = {"sparserec lsi concepts notes.lsi --count 10"},
      .run = show_concepts};
}

Command lsi_evaluate_command() {
  return {.name = "lsi evaluate",
          .arguments = {"DOCS"},
          .summary = "Measure search against judgements of relevance.",
          .details =
              "It reports the mean average precision of the combined ranking, of term matching and "
              "of LSI alone.",
          .groups = {{"Evaluating",
                      {{"queries", "FILE", "the queries, in any form that DOCS may have"},
                       {"judgements", "FILE", "lines of query, 0, document and relevance"},
                       weight_option()}},
                     indexing_options()},
          .examples = {"sparserec lsi evaluate MED.ALL --queries MED.QRY --judgements MED.REL"},
          .run = evaluate_index};
}

}  // namespace sparserec::cli
