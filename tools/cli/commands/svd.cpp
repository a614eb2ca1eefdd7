#include "sparserec/svd.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <filesystem>
#include <functional>
#include <span>

#include "command.hpp"
#include "job.hpp"
#include "output_path.hpp"
#include "sparserec/error.hpp"
#include "sparserec/output_file.hpp"
#include "sparserec/workbench/loading.hpp"
#include "sparserec/workbench/options.hpp"

namespace sparserec::cli {
namespace {

SvdOptions svd_options(const Call& call) {
  using enum SvdSolver;
  call.exactly_one_of({"rank", "energy"});
  SvdOptions options{
      .rank = call.count("rank"),
      .energy = call.real("energy", 0, 1),
      .center = call.has("center"),
      .solver = call.choice<SvdSolver>("solver", {automatic, block, spectra}).value_or(automatic)};
  if (options.energy == 0) bad_call("--energy must be above 0; 0.9 is the usual share");
  return options;
}

void write_vectors(const std::function<void(std::string_view)>& write, const char* label,
                   const Ids& ids, std::span<const float> vectors, const Context& context) {
  const std::size_t rank = vectors.size() / ids.size();
  List cells{label};
  for (std::size_t k = 1; k <= rank; ++k) cells.emplace_back(fmt::format("component_{}", k));
  if (is_root_rank()) write(csv_line(cells));
  for (Index row = 0; row < ids.size(); ++row) {
    if (context.cancelled && context.cancelled()) throw Error(ErrorCode::cancelled, "cancelled");
    cells[0] = ids[row];
    for (std::size_t k = 0; k < rank; ++k) cells[k + 1] = vectors[row * rank + k];
    write(csv_line(cells));
  }
}

/// `file` is null on the processes that only send their users' rows to the first.
void write_users(OutputFile* file, const Ids& users, const Svd& svd, const Context& context) {
  const auto write = [&](std::string_view text) { file->write(text); };
  if (job_cluster() == nullptr) return write_vectors(write, "user", users, svd.u, context);
  std::string lines;
  write_vectors([&](std::string_view line) { lines += line; }, "user", users, svd.u, context);
  job_cluster()->funnel(lines, write);
}

/// Only the root has a folder.
void write_factors(std::optional<OutputFolder>& folder, const Ratings& ratings, const Svd& svd,
                   const Context& context) {
  if (!folder) return write_users(nullptr, ratings.users(), svd, context);
  OutputFile& u = folder->add("u.csv");
  OutputFile& v = folder->add("v.csv");
  write_users(&u, ratings.users(), svd, context);
  write_vectors([&](std::string_view line) { v.write(line); }, "item", ratings.items(), svd.v,
                context);

  OutputFile& sigma = folder->add("sigma.csv");
  sigma.write(csv_line({"component", "singular_value", "energy"}));
  for (std::size_t k = 0; k < svd.rank(); ++k) {
    sigma.write(csv_line({k + 1, svd.singular_values[k], svd.energy_curve[k]}));
  }

  // Zeros when nothing was subtracted, so that no earlier run's means stay beside these factors.
  if (!svd.means.empty() || folder->earlier().contains("means.csv")) {
    OutputFile& means = folder->add("means.csv");
    means.write(csv_line({"item", "mean"}));
    for (Index item = 0; item < ratings.items().size(); ++item) {
      means.write(csv_line({ratings.items()[item], svd.means.empty() ? 0 : svd.means[item]}));
    }
  }
  folder->commit();
}

void print_curve(Format format, const Svd& svd) {
  constexpr double bar_width = 40;
  std::vector<Column> columns{{"component"}, {"singular_value", 6}, {"energy"}};
  if (format == Format::table) columns.push_back({"curve"});
  RowPrinter rows(format, columns);
  for (std::size_t k = 0; k < svd.rank(); ++k) {
    const std::string bar(std::lround(bar_width * svd.energy_curve[k]), '#');
    rows.add({k + 1, svd.singular_values[k], svd.energy_curve[k], bar});
  }
  rows.finish();
}

void check_output(const Call& call) {
  if (!call.has("output")) return;
  const std::filesystem::path folder = call.required("output");
  for (const char* const name : {"u.csv", "v.csv", "sigma.csv", "means.csv"}) {
    require_not_input(call, folder / name);
  }
}

void run_svd(const Call& call) {
  check_output(call);
  const SvdOptions options = svd_options(call);
  const Ratings ratings =
      load_ratings(call.data(), to_read_options(call), call.context()).rated(call.context());
  std::optional<OutputFolder> folder;
  if (call.has("output") && is_root_rank()) {
    folder.emplace(call.required("output"), "svd", ratings.provenance().readers, call.context());
    for (const char* const name : {"u.csv", "v.csv", "sigma.csv"}) folder->check(name);
  }

  for (const Message& doubt : ratings.provenance().doubts) {
    if (ratings.provenance().are_rows_in_doubt) call.notice(doubt);
  }
  Context context = call.context();
  context.memory_held += ratings.times().size_bytes() + ratings.users().texts().bytes().size() +
                         ratings.items().texts().bytes().size();
  const auto start = std::chrono::steady_clock::now();
  const Svd svd = truncated_svd(ratings.matrix(), options, context);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  if (call.has("output")) write_factors(folder, ratings, svd, call.context());

  if (call.format() == Format::json) {
    return print_json(Record{{"rank", svd.rank()},
                             {"singular_values", svd.singular_values},
                             {"energy", svd.energy_curve.back()},
                             {"energy_curve", svd.energy_curve},
                             {"solver", svd.solver == SvdSolver::block ? "block" : "spectra"},
                             {"seconds", elapsed.count()}});
  }
  print_curve(call.format(), svd);
  if (call.format() == Format::csv) return;
  print_line();
  print_line(fmt::format("Rank {} of {} × {} holds {:.2f}% of the energy. Solved in {:.3f} s.",
                         svd.rank(), job_total(ratings.users().size()), ratings.items().size(),
                         100 * svd.energy_curve.back(), elapsed.count()));
}

}  // namespace

Command svd_command() {
  return {
      .name = "svd",
      .arguments = {"DATA..."},
      .summary = "Find the largest singular values of a matrix, and their vectors.",
      .details =
          "Users are rows and items are columns; a missing entry counts as 0. The energy of the "
          "first values is their share of the matrix's sum of squares.",
      .groups = {{"Decomposition",
                  {{"rank", "K", "how many singular values to keep"},
                   {"energy", "SHARE", "keep the fewest that hold this share, such as 0.9"},
                   {"center", "", "subtract each column's mean first, for principal components"},
                   {"solver", "auto|block|spectra",
                    "default: auto, the faster, then the other if it does not converge"},
                   {"output", "DIR", "write u.csv, sigma.csv, v.csv and, if centred, means.csv"},
                   force_option()}},
                 data_options()},
      .examples = {"sparserec svd ratings.csv --rank 50 --output factors",
                   "sparserec svd matrix.mtx --energy 0.9 --center"},
      .run = run_svd};
}

}  // namespace sparserec::cli
