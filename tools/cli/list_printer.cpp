#include "list_printer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace sparserec::cli {

RowPrinter& ListPrinter::rows() {
  if (rows_) return *rows_;
  std::vector<Column> columns{{"item"}, {"score"}, {"fallback"}};
  if (has_user()) columns.insert(columns.begin(), {"user"});
  if (has_titles()) columns.push_back({"title"});
  if (options_.explains && options_.format == Format::json) {
    columns.push_back({"explanation"});
  } else if (options_.explains) {
    columns.insert(columns.end(), {{"contribution"}, {"because"}});
    if (has_titles() && options_.format == Format::csv) columns.push_back({"because_title"});
  }
  return rows_.emplace(options_.format, std::move(columns));
}

void ListPrinter::add(std::optional<std::string_view> user, const Recommendations& list) {
  for (const Recommendation& pick : list) {
    List row;
    if (has_user()) row.emplace_back(user);
    row.insert(row.end(), {pick.item, pick.score, pick.fallback});
    if (has_titles()) row.emplace_back(pick.title);
    if (options_.explains && options_.format == Format::csv) {
      add_csv_reasons(row, pick);
    } else if (options_.explains && options_.format == Format::table) {
      add_table_reasons(std::move(row), pick);
    } else {
      if (options_.explains) row.push_back(pick.reasons ? as_json(*pick.reasons) : Value());
      rows().add(row);
    }
  }
}

Value ListPrinter::as_json(const Reasons& reasons) const {
  List terms;
  for (const auto& [item, contribution] : reasons.terms) {
    Record term{{"item", item}, {"contribution", contribution}};
    if (has_titles()) term.emplace_back("title", model_.title(item));
    terms.emplace_back(std::move(term));
  }
  return Record{{"base", reasons.base}, {"terms", std::move(terms)}};
}

// A row for each term. The base has no item; so has the one row of a pick with no reasons.
void ListPrinter::add_csv_reasons(const List& row, const Recommendation& pick) {
  const auto add_term = [&](const Value& contribution, const std::optional<std::string>& item) {
    List cells{contribution, item};
    if (has_titles()) cells.push_back(item ? model_.title(*item) : Value());
    rows().add(joined(row, cells));
  };
  if (!pick.reasons) return add_term({}, {});
  for (const auto& [item, contribution] : pick.reasons->terms) add_term(contribution, item);
  if (pick.reasons->base != 0 || pick.reasons->terms.empty()) add_term(pick.reasons->base, {});
}

// The largest terms, the sum of the others, and the base.
void ListPrinter::add_table_reasons(List row, const Recommendation& pick) {
  const auto add_term = [&](const Value& contribution, const std::string& cause) {
    rows().add(joined(row, {contribution, cause}));
    std::ranges::fill(row, "");
  };
  if (!pick.reasons) return add_term({}, pick.fallback ? "(popular)" : "");
  const std::vector<Reasons::Term>& terms = pick.reasons->terms;
  const std::size_t shown = terms.size() <= 4 ? terms.size() : 3;
  double others = 0;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (i < shown) {
      const std::string title = model_.title(terms[i].item);
      add_term(terms[i].contribution, title.empty() ? terms[i].item : title);
    } else {
      others += terms[i].contribution;
    }
  }
  if (shown < terms.size()) add_term(others, fmt::format("({} others)", terms.size() - shown));
  if (pick.reasons->base != 0 || terms.empty()) add_term(pick.reasons->base, "(for anyone)");
}

}  // namespace sparserec::cli
