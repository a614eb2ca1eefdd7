#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "io/sources/parts.hpp"
#include "io/tables/text_table.hpp"

namespace sparserec {

/// The place of the header in a table's sample, if it has one.
using FindHeader = std::function<std::optional<std::size_t>(const Table&)>;
using OpenFile = std::unique_ptr<Table> (*)(const Location&, const TableOptions&, const Context&);

/// Several files as one table. Each thread unpacks a part of its own, so pieces of different parts
/// come interleaved. The sample has the header, and as many parts as it takes to fill it.
class JoinedTable final : public Table {
 public:
  JoinedTable(TableSource source, TableOptions options, OpenFile open, FindHeader find_header,
              const Context& context);

  const std::string& name() const override { return source_.name; }
  std::string format() const override;
  Progress progress() const override;
  std::optional<bool> has_names() const override { return !names_.empty(); }
  void select(std::span<const FieldUse> uses) override { uses_.assign(uses.begin(), uses.end()); }
  std::vector<Piece*> next(std::size_t count) override;
  void for_each(FunctionRef<void(const Record&)> visit) override;

  /// Reads only the parts [begin, end). The sample stays that of the first.
  void keep_to(std::size_t begin, std::size_t end);

 private:
  /// A thread's place among the parts.
  struct Lane {
    std::size_t part = 0;
    std::shared_ptr<Table> table;
    std::vector<Piece*> pieces;
  };

  void take_header(Table& first, const Location& file);
  void pass_header(Table& part) const;
  std::unique_ptr<Table> with_partitions(std::unique_ptr<Table> part, const Location& file) const;
  /// Past its header, and with its fields selected.
  std::shared_ptr<Table> open_part(std::size_t part);
  void advance(Lane& lane, std::size_t count);

  const Context& context_;
  Context of_parts_;  // Without callbacks, since parts are read on all threads.
  TableSource source_;
  TableOptions options_;
  OpenFile open_;
  FindHeader find_header_;
  std::string first_name_;
  std::string format_;
  std::vector<std::string> names_;  // Those in the files.
  std::vector<std::string> keys_;   // Those of partitions that the files lack.
  std::vector<FieldUse> uses_;
  std::vector<std::shared_ptr<Table>> sampled_;  // By part. The sample points into them.
  std::vector<std::size_t> queue_;  // The parts, in the order that is quickest to read.
  std::vector<std::uint64_t> sizes_;
  std::atomic<std::size_t> taken_ = 0;
  std::atomic<std::uint64_t> size_done_ = 0;
  std::uint64_t size_ = 0;
  std::vector<Lane> lanes_;
};

}  // namespace sparserec
