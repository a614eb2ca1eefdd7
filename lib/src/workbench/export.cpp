#include "sparserec/workbench/export.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

#include "base/fail.hpp"
#include "base/function_ref.hpp"
#include "base/parallel.hpp"
#include "sparserec/learnt.hpp"
#include "sparserec/output_file.hpp"
#include "sparserec/workbench/value.hpp"

namespace sparserec::workbench {
namespace {

namespace fs = std::filesystem;

class Exporter {
 public:
  Exporter(const Model& model, const fs::path& folder, const Context& context)
      : model_(model),
        folder_(folder),
        output_(folder, "export", model.readers(), context),
        context_(context) {}

  void write(const std::vector<std::pair<std::string, double>>& numbers) {
    write_file("numbers", "name,value", numbers.size(), [&](Index row) {
      return std::vector<List>(1, List{numbers[row].first, numbers[row].second});
    });
  }

  void write(const LearntRows& table) {
    const Ids& ids = table.is_of_users ? model_.users() : model_.items();
    std::string header = table.is_of_users ? "user" : "item";
    for (std::size_t k = 1; k <= table.columns; ++k) {
      header += table.stride == 1 ? ",value" : fmt::format(",f{}", k);
    }
    write_file(table.name, header, ids.size(), [&](Index row) {
      List cells{ids[row]};
      cells.insert(cells.end(), table.row(row).begin(), table.row(row).end());
      return std::vector<List>(1, cells);
    });
  }

  /// Each item's neighbours, the strongest first.
  void write(const LearntWeights& table, std::size_t count) {
    const Ids& items = model_.items();
    std::string header = "item,neighbor,weight";
    for (const auto& detail : table.details) header += ',' + detail.first;
    write_file(table.name, header, items.size(), [&](Index item) {
      const SparseRow row = table.matrix.row(item);
      std::vector<std::size_t> order(row.size());
      std::iota(order.begin(), order.end(), 0);
      std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(-row.values[i], i); });
      order.resize(std::min(count, order.size()));
      std::vector<List> lines;
      lines.reserve(order.size());
      for (const std::size_t i : order) {
        lines.push_back({items[item], items[row.indices[i]], row.values[i]});
        for (const auto& detail : table.details) {
          lines.back().emplace_back(detail.second[table.matrix.offsets[item] + i]);
        }
      }
      return lines;
    });
  }

  void write_titles() {
    write_file("titles", "item,title", model_.items().size(), [&](Index item) {
      return std::vector<List>(1, List{model_.items()[item], model_.titles()[item]});
    });
  }

  std::vector<ExportedFile> commit() {
    output_.commit();
    return files_;
  }

 private:
  void write_file(std::string name, const std::string& header, Index count,
                  FunctionRef<std::vector<List>(Index)> lines_of) {
    // The name comes from the model's file, and must not lead out of the folder.
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    name += ".csv";
    OutputFile& file = output_.add(name);
    file.write(header + '\n');
    std::size_t rows = 0;
    for (Index i = 0; i < count; ++i) {
      checkpoint(context_);
      for (const List& line : lines_of(i)) {
        file.write(csv_line(line));
        ++rows;
      }
    }
    files_.push_back({folder_ / name, rows});
  }

  const Model& model_;
  fs::path folder_;
  OutputFolder output_;
  const Context& context_;
  std::vector<ExportedFile> files_;
};

}  // namespace

std::vector<ExportedFile> export_tables(const Model& model, const fs::path& folder,
                                        std::optional<std::size_t> neighbors,
                                        const Context& context) {
  const Learnt tables = learnt(model, neighbors.value_or(100), context);
  if (tables.rows.empty() && tables.weights.empty()) {
    fail(ErrorCode::unsupported, "this model stores no factors, biases or neighbours");
  }
  Exporter exporter(model, folder, context);
  for (const LearntRows& table : tables.rows) exporter.write(table);
  for (const LearntWeights& table : tables.weights) {
    exporter.write(table, neighbors.value_or(model.items().size()));
  }
  if (!tables.numbers.empty()) exporter.write(tables.numbers);
  if (!model.titles().empty()) exporter.write_titles();
  return exporter.commit();
}

}  // namespace sparserec::workbench
