#include "io/arrow/arrow_table.hpp"

#include <algorithm>
#include <deque>
#include <limits>
#include <map>
#include <utility>

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "io/arrow/columns.hpp"

namespace sparserec {
namespace {

constexpr std::int64_t rows_a_piece = 1 << 12;

/// One of Arrow's structures, released with its last owner.
template <class Structure>
std::shared_ptr<Structure> own(const Structure& taken = {}) {
  return {new Structure(taken), [](Structure* held) {
            if (held->release != nullptr) held->release(held);
            delete held;
          }};
}

/// The rows of a stream that are yet to be read.
class Batches {
 public:
  Batches(const ArrowArrayStream& stream, std::string source)
      : stream_(own(stream)), source_(std::move(source)) {
    if (stream.release == nullptr)
      fail(ErrorCode::invalid_argument, "{} has been read already", source_);
  }

  std::shared_ptr<ArrowSchema> schema() {
    std::shared_ptr<ArrowSchema> schema = own<ArrowSchema>();
    check(stream_->get_schema(stream_.get(), schema.get()));
    return schema;
  }

  /// Fetches until that many rows wait, or the stream has ended.
  void fetch(std::int64_t rows) {
    while (!has_ended_ && waiting_ < rows) {
      std::shared_ptr<ArrowArray> batch = own<ArrowArray>();
      check(stream_->get_next(stream_.get(), batch.get()));
      has_ended_ = batch->release == nullptr;
      if (has_ended_) stream_.reset();  // Its batches outlive it, and it may hold a file open.
      if (has_ended_ || batch->length == 0) continue;
      waiting_ += batch->length;
      queue_.push_back(std::move(batch));
    }
  }

  const std::deque<std::shared_ptr<ArrowArray>>& queue() const { return queue_; }
  bool has_ended() const { return has_ended_; }
  std::int64_t next_row() const { return next_row_; }
  std::int64_t left_in_batch() const {
    return queue_.empty() ? 0 : queue_.front()->length - next_row_;
  }

  void advance(std::int64_t rows) {
    waiting_ -= rows;
    next_row_ += rows;
    if (left_in_batch() > 0) return;
    queue_.pop_front();
    next_row_ = 0;
  }

 private:
  void check(int status) const {
    if (status == 0) return;
    const char* const reason = stream_->get_last_error(stream_.get());
    fail(ErrorCode::bad_data, "{} cannot be read ({}). It may be damaged or cut short", source_,
         reason != nullptr ? reason : "no reason given");
  }

  std::shared_ptr<ArrowArrayStream> stream_;
  std::string source_;
  std::deque<std::shared_ptr<ArrowArray>> queue_;
  std::int64_t next_row_ = 0;
  std::int64_t waiting_ = 0;
  bool has_ended_ = false;
};

/// A column that is in use, and the stream that brings it.
struct UsedColumn {
  std::size_t field = 0;
  FieldUse use = FieldUse::text;
  std::size_t stream = 0;
  std::size_t child = 0;  ///< Of that stream's batches.
  ArrowColumn column;
};

struct BatchSlice {
  std::shared_ptr<ArrowArray> batch;
  std::int64_t first = 0;
};

class alignas(64) ArrowPiece final : public Piece {
 public:
  ArrowPiece(const std::vector<UsedColumn>& used, std::size_t width, std::string_view source)
      : used_(used),
        cells_(used.size()),
        numbers_(width, std::numeric_limits<double>::quiet_NaN()),
        record_{.fields = std::vector<std::string_view>(width),
                .source = source,
                .unit = "row",
                .is_typed = true} {}

  /// A slice for each stream.
  void assign(std::vector<BatchSlice> slices, std::size_t rows, std::uint64_t rows_before) {
    slices_ = std::move(slices);
    rows_ = rows;
    next_ = 0;
    record_.line = rows_before;
  }

  const Record* next() override {
    if (next_ == rows_) return nullptr;
    if (next_ == 0) read_columns();
    for (const auto& [field, cells] : texts_) record_.fields[field] = cells[next_];
    for (const auto& [field, cells] : values_) numbers_[field] = cells[next_];
    record_.last_line = ++record_.line;
    ++next_;
    return &record_;
  }

 private:
  void read_columns() {
    arena_.clear();
    texts_.clear();
    values_.clear();
    for (std::size_t i = 0; i < used_.size(); ++i) {
      const UsedColumn& used = used_[i];
      const auto& [batch, first] = slices_[used.stream];
      used.column.read(*batch->children[used.child], batch->offset + first, rows_, used.use,
                       record_.source, arena_, cells_[i]);
      if (cells_[i].numbers.empty()) {
        texts_.emplace_back(used.field, cells_[i].texts.data());
      } else {
        values_.emplace_back(used.field, cells_[i].numbers.data());
        record_.numbers = numbers_;
      }
    }
  }

  const std::vector<UsedColumn>& used_;
  std::vector<ArrowCells> cells_;
  std::vector<std::pair<std::size_t, const std::string_view*>> texts_;
  std::vector<std::pair<std::size_t, const double*>> values_;
  std::vector<double> numbers_;
  Record record_;
  TextArena arena_;
  std::vector<BatchSlice> slices_;
  std::size_t rows_ = 0;
  std::size_t next_ = 0;
};

class ArrowTable final : public Table {
 public:
  ArrowTable(Batches all, ArrowSource source, const Context& context)
      : context_(context),
        source_(std::move(source)),
        columns_(arrow_columns(*all.schema(), source_.name)),
        uses_(columns_.size(), FieldUse::text) {
    take_sample(all);
    streams_.push_back(std::move(all));
  }

  const std::string& name() const override { return source_.name; }
  std::string format() const override { return source_.format; }
  Progress progress() const override { return {"reading", rows_read_, source_.rows}; }
  std::optional<bool> has_names() const override { return true; }
  std::string type_of(std::size_t field) const override {
    const ArrowType& type = columns_[field].type;
    return (type.kind == ArrowType::Kind::dictionary ? type.inner.front() : type).format;
  }

  void select(std::span<const FieldUse> uses) override {
    uses_.assign(uses.begin(), uses.end());
    uses_.resize(columns_.size(), FieldUse::none);
  }

  std::vector<Piece*> next(std::size_t count) override {
    if (used_.empty()) open_columns();
    checkpoint(context_, progress());
    // A piece holds a cell for each column in use.
    const std::int64_t most_rows =
        std::clamp<std::int64_t>(4 * rows_a_piece / (used_.size() + 1), 16, rows_a_piece);
    parallel_each(context_, streams_.size(), 1,
                  [&](std::size_t stream) { streams_[stream].fetch(count * most_rows); });
    std::vector<Piece*> pieces;
    while (pieces.size() < count) {
      const auto [least, most] = std::ranges::minmax(mapped(streams_, &Batches::left_in_batch));
      if (least == 0 && most > 0 && pieces.empty())
        fail(ErrorCode::bad_data, "{} is damaged: its columns differ in length", name());
      if (least == 0) break;
      const std::int64_t rows = std::min(least, most_rows);
      if (pieces_.size() == pieces.size()) pieces_.emplace_back(used_, columns_.size(), name());
      ArrowPiece& piece = pieces_[pieces.size()];
      piece.assign(take_slices(rows), rows, std::exchange(rows_read_, rows_read_ + rows));
      pieces.push_back(&piece);
    }
    if (pieces.empty() && source_.rows > 0 && rows_read_ != source_.rows) {
      fail(ErrorCode::bad_data, "{} is damaged: it promises {} rows, and holds {}", name(),
           source_.rows, rows_read_);
    }
    return pieces;
  }

 private:
  void take_sample(Batches& all) {
    Record row{.source = name(), .unit = "row", .is_typed = true};
    for (const ArrowColumn& column : columns_) row.fields.push_back(column.name);
    sample_.push_back(row);
    all.fetch(sample_rows);
    ArrowCells cells;
    for (const std::shared_ptr<ArrowArray>& batch : all.queue()) {
      const std::size_t first = sample_.size();
      const std::size_t rows = std::min<std::size_t>(batch->length, sample_rows + 1 - first);
      for (std::size_t i = 0; i < rows; ++i) {
        row.last_line = ++row.line;
        sample_.push_back(row);
      }
      for (std::size_t field = 0; field < columns_.size(); ++field) {
        const ArrowColumn& column = columns_[field];
        column.read(*batch->children[column.path.front()], batch->offset, rows, FieldUse::text,
                    name(), sampled_, cells);
        for (std::size_t i = 0; i < rows; ++i)
          sample_[first + i].fields[field] = sampled_.keep(cells.texts[i]);
      }
    }
  }

  void open_columns() {
    constexpr std::ptrdiff_t most_streams = 16;
    const bool is_by_column =
        source_.open_column && !streams_.front().has_ended() &&
        std::ssize(uses_) - std::ranges::count(uses_, FieldUse::none) <= most_streams;
    std::map<std::size_t, std::size_t> stream_of;
    for (std::size_t field = 0; field < columns_.size(); ++field) {
      if (uses_[field] == FieldUse::none) continue;
      const ArrowColumn& column = columns_[field];
      column.require_fit(uses_[field], name());
      UsedColumn& used =
          used_.emplace_back(UsedColumn{field, uses_[field], 0, column.path.front(), column});
      if (is_by_column)
        used.stream =
            stream_of.emplace(std::exchange(used.child, 0), stream_of.size()).first->second;
    }
    if (stream_of.empty()) return;
    streams_.clear();
    for (const auto& [top, stream] : stream_of)
      streams_.emplace_back(source_.open_column(top), name());
  }

  std::vector<BatchSlice> take_slices(std::int64_t rows) {
    std::vector<BatchSlice> slices;
    for (Batches& stream : streams_) {
      slices.push_back({stream.queue().front(), stream.next_row()});
      stream.advance(rows);
    }
    return slices;
  }

  const Context& context_;
  ArrowSource source_;
  std::vector<ArrowColumn> columns_;
  std::vector<FieldUse> uses_;
  std::vector<UsedColumn> used_;
  std::deque<Batches> streams_;
  TextArena sampled_;
  std::deque<ArrowPiece> pieces_;
  std::uint64_t rows_read_ = 0;
};

}  // namespace

std::unique_ptr<Table> arrow_table(ArrowArrayStream& stream, ArrowSource source,
                                   const Context& context) {
  Batches all(std::exchange(stream, {}), source.name);
  return std::make_unique<ArrowTable>(std::move(all), std::move(source), context);
}

}  // namespace sparserec
