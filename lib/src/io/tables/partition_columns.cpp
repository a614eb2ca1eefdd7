#include "io/tables/partition_columns.hpp"

#include <deque>
#include <utility>

#include "io/tables/piece_wrappers.hpp"

namespace sparserec {
namespace {

struct AddedColumns {
  std::size_t width = 0;
  std::vector<Partition> partitions;

  void add_to(Record& row) const {
    row.fields.resize(width);
    for (const Partition& partition : partitions) row.fields.push_back(partition.value);
  }
};

class alignas(64) PartitionPiece final : public Piece {
 public:
  explicit PartitionPiece(const AddedColumns& added) : added_(added) {}

  void assign(Piece& inner) { inner_ = &inner; }

  const Record* next() override {
    const Record* const row = inner_->next();
    if (row == nullptr || row->is_blank()) return row;
    require_width(*row, added_.width, "");
    record_ = *row;
    added_.add_to(record_);
    return &record_;
  }

 private:
  const AddedColumns& added_;
  Piece* inner_ = nullptr;
  Record record_;
};

class PartitionTable final : public Table {
 public:
  PartitionTable(std::unique_ptr<Table> inner, AddedColumns added)
      : inner_(std::move(inner)), added_(std::move(added)) {
    for (const Record& row : inner_->sample()) added_.add_to(sample_.emplace_back(row));
  }

  const std::string& name() const override { return inner_->name(); }
  std::string format() const override { return inner_->format(); }
  Progress progress() const override { return inner_->progress(); }
  void select(std::span<const FieldUse> uses) override { inner_->select(uses); }

  std::vector<Piece*> next(std::size_t count) override {
    return wrap_pieces(inner_->next(count), pieces_, added_);
  }

 private:
  std::unique_ptr<Table> inner_;
  AddedColumns added_;
  std::deque<PartitionPiece> pieces_;
};

}  // namespace

std::unique_ptr<Table> with_partition_columns(std::unique_ptr<Table> table, std::size_t width,
                                              std::vector<Partition> partitions) {
  return std::make_unique<PartitionTable>(std::move(table),
                                          AddedColumns{width, std::move(partitions)});
}

}  // namespace sparserec
