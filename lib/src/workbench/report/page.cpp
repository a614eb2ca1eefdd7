#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "base/settings.hpp"
#include "base/strings.hpp"
#include "data/time.hpp"
#include "sparserec/build_info.hpp"
#include "sparserec/error.hpp"
#include "sparserec/svd.hpp"
#include "sparserec/workbench/records.hpp"
#include "sparserec/workbench/report.hpp"
#include "workbench/report/chart.hpp"
#include "workbench/report/style.hpp"

namespace sparserec::workbench {
namespace {

using Labels = std::vector<std::string>;

bool is_error_metric(const std::string& metric) { return metric.find('@') == std::string::npos; }

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>", tag, escaped(text));
}

std::string figure(const std::string& title, const std::string& caption, const std::string& svg) {
  return fmt::format("<figure><figcaption>{}{}</figcaption>{}</figure>\n", element("h2", title),
                     element("p", caption), svg);
}

std::string axis_title(const std::string& metric) {
  return metric + (is_error_metric(metric) ? " (lower is better)" : " (higher is better)");
}

std::string metric_cell(const MetricResult* metric, bool is_compared) {
  if (metric == nullptr) return "<td>–</td>";
  const double margin = margin_of(metric->mean);
  const char* const rival = metric->is_within_noise_of_best() ? "rival" : "";
  return fmt::format(R"(<td><span class="{}">{:.4f}</span> <small>{}</small></td>)",
                     is_compared && !metric->against_best ? "best" : rival, metric->mean.value,
                     std::isnan(margin) ? "" : fmt::format("±{:.4f}", margin));
}

std::string results_table(const Evaluation& evaluation, const Labels& labels) {
  std::string html = "<table><tr><th>model</th>";
  for (const std::string& metric : evaluation.metrics) html += element("th", metric);
  html += "<th>fallbacks</th><th>fit, s</th><th>test, s</th></tr>\n";
  for (std::size_t r = 0; r < labels.size(); ++r) {
    const ModelResult& result = evaluation.results[r];
    html +=
        fmt::format(R"(<tr><td><i class="{}"></i>{}</td>)", colour_class(r), escaped(labels[r]));
    for (const std::string& metric : evaluation.metrics) {
      html += metric_cell(result.find(metric), labels.size() > 1);
    }
    html += element("td", std::to_string(result.rating_fallbacks + result.list_fallbacks));
    for (const double seconds : {result.fit_seconds, result.test_seconds}) {
      html += element("td", result.is_outside ? "–" : fmt::format("{:.3f}", seconds));
    }
    html += "</tr>\n";
  }
  return html + R"(</table><p>± is a 95% interval over users. <span class="best">Best</span>
<span class="rival">Within noise of the best</span> by a comparison paired by user.</p>)";
}

std::string users_section(const Evaluation& evaluation, const Labels& labels) {
  if (!evaluation.is_cut_in_time || !evaluation.best_lists) return "";
  const std::string& metric = evaluation.best_lists->metric;
  std::string html = "<section><h2>New and returning users</h2>" +
                     element("p", describe_test_users(evaluation) + '.') + "<table><tr>" +
                     element("th", metric) + "<th>new users</th><th>returning users</th></tr>\n";
  for (std::size_t r = 0; r < labels.size(); ++r) {
    const MetricResult* const found = evaluation.results[r].find(metric);
    if (found == nullptr) continue;
    html += "<tr>" + element("td", labels[r]);
    for (const std::optional<Interval>& mean : {found->new_users, found->returning_users}) {
      const MetricResult of_group{.mean = mean.value_or(Interval())};
      html += metric_cell(mean ? &of_group : nullptr, false);
    }
    html += "</tr>\n";
  }
  return html + "</table></section>";
}

std::string examples_section(const Evaluation& evaluation, const Labels& labels) {
  if (evaluation.examples.empty()) return "";
  std::string html =
      R"(<section><h2>A few users</h2><p>What they had last, and the top of each model's list.
<span class="best">Marked</span> items are those that they went on to have.</p>)";
  for (const ExampleUser& user : evaluation.examples) {
    html += "<dl class=\"titles\"><dt>History</dt>" + element("dd", join(user.history, " · "));
    for (std::size_t r = 0; r < user.lists.size(); ++r) {
      const auto show = [](const ExampleUser::Pick& pick) {
        return pick.is_hit ? fmt::format(R"(<span class="best">{}</span>)", escaped(pick.item))
                           : escaped(pick.item);
      };
      html +=
          element("dt", labels[r]) + "<dd>" + join(mapped(user.lists[r], show), " · ") + "</dd>\n";
    }
    html += "</dl>";
  }
  return html + "</section>";
}

/// The metrics that name the winners, or else the first.
std::vector<std::string> leading_metrics(const Evaluation& evaluation) {
  std::vector<std::string> metrics;
  for (const auto& winner : {evaluation.best_ratings, evaluation.best_lists}) {
    if (winner) metrics.push_back(winner->metric);
  }
  if (metrics.empty()) metrics.push_back(evaluation.metrics.front());
  return metrics;
}

std::string accuracy_figures(const Evaluation& evaluation, const Labels& labels,
                             const std::string& metric) {
  std::vector<Series> all;
  std::vector<Series> timed;
  for (std::size_t r = 0; r < labels.size(); ++r) {
    const ModelResult& result = evaluation.results[r];
    const MetricResult* const found = result.find(metric);
    if (found == nullptr) continue;
    const double seconds = std::max(result.fit_seconds + result.test_seconds, 1e-6);
    all.push_back({labels[r], r, {{seconds, found->mean}}});
    if (!result.is_outside) timed.push_back(all.back());
  }
  const double sign = is_error_metric(metric) ? 1 : -1;
  std::ranges::sort(all, {}, [&](const Series& series) {
    return std::pair(sign * series.marks[0].y.value, series.colour);
  });
  std::string html = figure(is_error_metric(metric) ? "Predicting ratings" : "Making lists",
                            "Each model's value with its 95% interval, best first.",
                            interval_chart(all, axis_title(metric)));
  if (timed.empty()) return html;
  return html + figure("Accuracy against time", "Fitting and testing, summed over the folds.",
                       xy_chart(timed, {"seconds", true}, {axis_title(metric)}));
}

std::string window_figure(const Evaluation& evaluation, const Labels& labels,
                          const std::string& metric) {
  const std::size_t windows = evaluation.test_checksums.size();
  if (!evaluation.is_cut_in_time || windows < 2) return "";
  std::vector<Series> lines;
  for (std::size_t r = 0; r < labels.size(); ++r) {
    const MetricResult* const found = evaluation.results[r].find(metric);
    if (found == nullptr || found->by_fold.size() != windows) continue;
    Series& line = lines.emplace_back(Series{labels[r], r});
    for (const double value : found->by_fold)
      line.marks.push_back({line.marks.size() + 1.0, {value, NAN, NAN}});
  }
  std::string caption = "Each model is fitted anew before each window.";
  if (const std::vector<Window>& known = evaluation.windows; !known.empty())
    caption += fmt::format(" They run from {} to {}.", spell_time(known.front().begin),
                           spell_time(known.back().end));
  return figure("By window", caption, xy_chart(lines, {"window"}, {axis_title(metric)}));
}

/// A line for each set of models whose labels differ in `key` alone.
std::vector<Series> curves(const Evaluation& evaluation, const Labels& labels,
                           const std::string& metric, const std::string& key) {
  std::vector<Series> lines;
  for (std::size_t r = 0; r < labels.size(); ++r) {
    const ModelResult& result = evaluation.results[r];
    const MetricResult* const found = result.find(metric);
    if (result.is_outside || found == nullptr) continue;
    const double x = parse_number(spec_value(result.model, key).value_or("")).value_or(0);
    if (x <= 0) continue;
    const std::string rest = spec_without(labels[r], key);
    auto line = std::ranges::find(lines, rest, &Series::label);
    if (line == lines.end()) line = lines.insert(line, Series{rest, r});
    line->marks.insert(std::ranges::upper_bound(line->marks, x, {}, &Mark::x), {x, found->mean});
  }
  std::erase_if(lines, [](const Series& line) { return line.marks[0].x == line.marks.back().x; });
  return lines;
}

std::string curve_figure(const std::vector<Series>& lines, const std::string& metric,
                         const std::string& key, const std::string& caption) {
  if (lines.empty()) return "";
  return figure((is_error_metric(metric) ? "Error against " : "Accuracy against ") + key, caption,
                xy_chart(lines, {key, true}, {axis_title(metric)}));
}

std::string sweep_figure(const Split& split, const EvaluationOptions& options, const Labels& labels,
                         const std::string& metric, const Context& context) {
  const Evaluation sweep = evaluate_ranks(split, metric, options, context);
  std::vector<Series> lines = curves(sweep, result_labels(sweep, {}), metric, "rank");
  for (Series& line : lines) line.colour = std::ranges::find(labels, line.label) - labels.begin();
  return curve_figure(lines, metric, "rank",
                      "On the first fold's test part. To choose a rank, use tune.");
}

std::string spectrum_figure(const Ratings& train, const Context& context) {
  constexpr Index most_values = 50;
  const bool is_explicit = train.interpretation().is_explicit();
  const Ratings rated = train.rated(context);
  const std::vector<float> ones(is_explicit ? 0 : rated.size(), 1);
  const SparseView matrix = is_explicit ? rated.matrix() : rated.matrix().with_values(ones);
  const Svd svd = truncated_svd(
      matrix, {.rank = std::min({most_values, matrix.rows, matrix.columns}), .tolerance = 1e-3},
      context);
  Series spectrum{.colour = grey};
  for (const double value : svd.singular_values) {
    if (value > 0) spectrum.marks.push_back({spectrum.marks.size() + 1.0, {value, NAN, NAN}});
  }
  if (spectrum.marks.empty()) return "";
  const bool is_steep = spectrum.marks.front().y.value > 5 * spectrum.marks.back().y.value;
  return figure("Singular values",
                fmt::format("Of the first fold's training {}. These {} hold {:.0f}% of the energy.",
                            is_explicit ? "ratings" : "interactions", spectrum.marks.size(),
                            100 * svd.energy_curve.back()),
                xy_chart({&spectrum, 1}, {"number"}, {"singular value", is_steep}));
}

/// The results are worth a page even if a further plot will not fit in memory.
template <class Draw>
std::string unless_refused(const Spelling& spelling, const Draw& draw) {
  try {
    return draw();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::cancelled) throw;
    return figure("A plot is missing", spelling(error.message()), "");
  }
}

/// Those that take more computing need the split.
std::string figures(const Split* split, const EvaluationOptions& options,
                    const Evaluation& evaluation, const Labels& labels, const Context& context,
                    const Spelling& spelling) {
  const std::vector<std::string> metrics = leading_metrics(evaluation);
  std::string html;
  std::string lines;
  for (const std::string& metric : metrics) {
    html +=
        accuracy_figures(evaluation, labels, metric) + window_figure(evaluation, labels, metric);
    for (const std::string key : {"rank", "epochs"}) {
      lines += curve_figure(curves(evaluation, labels, metric, key), metric, key,
                            "The models above that differ in this alone.");
    }
  }
  if (split == nullptr) return html + lines;
  if (lines.empty()) {
    lines = unless_refused(
        spelling, [&] { return sweep_figure(*split, options, labels, metrics[0], context); });
  }
  return html + lines + unless_refused(spelling, [&] {
           return spectrum_figure(split->fold(0, context).train, context);
         });
}

std::string provenance(const Evaluation& evaluation, const Context& context) {
  std::string html = "<h2>To get the same digits</h2><dl>";
  const auto add = [&](std::string_view term, const std::string& text) {
    html += element("dt", term) + element("dd", text) + '\n';
  };
  add("Checksum", checksum_text(evaluation.data.checksum));
  add("Taken as", describe(evaluation.data.interpretation));
  add("Split", fmt::format("{}, seed {}", evaluation.split, context.seed));
  add("Version", fmt::format("sparserec {} ({})", version(), instruction_set()));
  for (const ModelResult& result : evaluation.results) {
    add(result.is_outside ? "Scores" : "Model", result.model);
  }
  for (const std::string& note : evaluation.notes) add("Note", note);
  return html + "</dl>";
}

std::string page_of(const std::string& title, const Split* split, const EvaluationOptions& options,
                    const Evaluation& evaluation, const Context& context,
                    const Spelling& spelling) {
  const Labels labels = result_labels(evaluation, options.models);
  const DataRecord& data = evaluation.data;
  std::string winners;
  for (const std::string& winner : describe_winners(evaluation, labels))
    winners += element("li", winner);
  return fmt::format(
      R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0} · sparserec</title><style>{1}</style></head><body>
<header><small>sparserec evaluation</small><h1>{0}</h1>
<p>{2} ratings, {3} users, {4} items · {5}</p><ul>{6}</ul></header>
<section>{7}</section>
<main>{8}</main>{10}
<section>{9}</section>
</body></html>
)",
      escaped(title), report_style, data.ratings, data.users, data.items,
      escaped(describe_split(evaluation)), winners, results_table(evaluation, labels),
      figures(split, options, evaluation, labels, context, spelling),
      provenance(evaluation, context),
      users_section(evaluation, labels) + examples_section(evaluation, labels));
}

}  // namespace

std::string report_page(const std::string& title, const Split& split,
                        const EvaluationOptions& options, const Evaluation& evaluation,
                        const Context& context, const Spelling& spelling) {
  return page_of(title, &split, options, evaluation, context, spelling);
}

std::string summary_page(const std::string& title, const EvaluationOptions& options,
                         const Evaluation& evaluation, const Context& context) {
  return page_of(title, nullptr, options, evaluation, context, with_keywords);
}

bool is_report_page(std::string_view start) {
  return start.find(" · sparserec</title>") != std::string_view::npos;
}

OutputOptions report_output(const std::filesystem::path& path, const Evaluation& evaluation,
                            const Context& context) {
  // The extension keeps a slip from overwriting data.
  if (!path.string().ends_with(".html") && !path.string().ends_with(".htm")) {
    fail(ErrorCode::invalid_argument, "⟦report⟧ must name a file that ends in .html; got '{}'",
         path.string());
  }
  return {"a sparserec report", is_report_page, context.force,
          evaluation.examples.empty() ? Readers() : evaluation.data.readers};
}

}  // namespace sparserec::workbench
