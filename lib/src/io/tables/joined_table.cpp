#include "io/tables/joined_table.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "base/loops.hpp"
#include "base/strings.hpp"
#include "io/tables/column_names.hpp"
#include "io/tables/partition_columns.hpp"

namespace sparserec {
namespace {

constexpr std::size_t most_columns_shown = 40;

/// For progress alone.
std::uint64_t stored_size(const Location& part) {
  std::error_code unknown;
  const std::uint64_t size = part.member ? 1 : file_size(part.path, unknown);
  return unknown ? 1 : size;
}

}  // namespace

JoinedTable::JoinedTable(TableSource source, TableOptions options, OpenFile open,
                         FindHeader find_header, const Context& context)
    : context_(context),
      of_parts_{.threads = context.threads},
      source_(std::move(source)),
      options_(std::move(options)),
      open_(open),
      find_header_(std::move(find_header)),
      sizes_(mapped(source_.parts, stored_size)) {
  keep_to(0, source_.parts.size());
  for (const Location& file : source_.parts) {
    if (sample_.size() >= sample_rows) break;
    checkpoint(context);
    std::unique_ptr<Table> part = open_(file, options_, of_parts_);
    const bool is_first = first_name_.empty() && !part->sample().empty();
    if (is_first) take_header(*part, file);
    pass_header(*part);
    part = with_partitions(std::move(part), file);
    sample_.insert(sample_.end(), part->sample().begin(), part->sample().end());
    // Thousands of parts may be empty, and each would hold its file open.
    const bool is_spent = part->sample().empty() && TableSource(file).can_be_read_again();
    sampled_.emplace_back(is_spent ? nullptr : std::move(part));
  }
}

void JoinedTable::take_header(Table& first, const Location& file) {
  first_name_ = first.name();
  format_ = first.format();
  const std::optional<std::size_t> place = find_header_(first);
  if (!place && source_.needs_header) {
    fail(ErrorCode::bad_data,
         "{} holds several files with no header and with unlike names, so nothing shows that they "
         "are one table. Name those to read",
         name());
  }
  for (const Partition& partition : file.partitions) {
    if (place || !names_role(partition.key, Role::event)) continue;
    fail(ErrorCode::bad_data,
         "{} has no header, so its folder's {} cannot be a column. Name the folders to read",
         file.name(), excerpt(partition.key));
  }
  if (!place) return;
  Record header = first.sample()[*place];
  names_.assign(header.fields.begin(), header.fields.begin() + header.width());
  if (first.lines() != nullptr && first.has_names()) options_.keys = names_;
  for (const Partition& partition : file.partitions) {
    if (std::ranges::count(names_, partition.key) == 0) keys_.push_back(partition.key);
  }
  header.source = first_name_;
  header.fields.assign(names_.begin(), names_.end());
  header.fields.insert(header.fields.end(), keys_.begin(), keys_.end());
  sample_.push_back(header);
}

void JoinedTable::pass_header(Table& part) const {
  const Sample sample = part.sample();
  if (sample.empty()) return;
  if (names_.empty()) {
    if (part.has_names() || (sample.size() > 2 && find_header_(part))) {
      fail(ErrorCode::bad_data,
           "{} has a header, and {} has none. The files of one table must agree", part.name(),
           first_name_);
    }
    return part.drop_rows(leading_comments(sample));
  }
  const auto is_same_header = [&](const Record& row) {
    return std::ranges::equal(std::span(row.fields).first(row.width()), names_, {},
                              plain_column_name, plain_column_name);
  };
  const std::size_t place = find_header_(part).value_or(0);
  if (!is_same_header(sample[place])) {
    fail(ErrorCode::bad_data,
         "{} starts with {}, and {} has the header {}. The files of one table must agree: correct "
         "it, or leave it out",
         part.name(), list_fields(sample[place], most_columns_shown), first_name_,
         list_fields({.fields = {names_.begin(), names_.end()}}, most_columns_shown));
  }
  refuse_rows_above(sample, place);
  part.drop_rows(place + 1);
}

std::unique_ptr<Table> JoinedTable::with_partitions(std::unique_ptr<Table> part,
                                                    const Location& file) const {
  if (keys_.empty() || part->sample().empty()) return part;
  std::vector<Partition> partitions;
  for (const std::string& key : keys_) {
    const auto found = std::ranges::find(file.partitions, key, &Partition::key);
    if (found == file.partitions.end()) {
      fail(ErrorCode::bad_data,
           "{} lies in no folder named '{}=', as {} does. Move it, or remove it", file.name(), key,
           first_name_);
    }
    partitions.push_back(*found);
  }
  return with_partition_columns(std::move(part), names_.size(), std::move(partitions));
}

std::shared_ptr<Table> JoinedTable::open_part(std::size_t part) {
  std::shared_ptr<Table> table = part < sampled_.size() ? sampled_[part] : nullptr;
  if (!table) {
    std::unique_ptr<Table> opened = open_(source_.parts[part], options_, of_parts_);
    pass_header(*opened);
    table = with_partitions(std::move(opened), source_.parts[part]);
  }
  if (!uses_.empty()) table->select(uses_);
  return table;
}

void JoinedTable::keep_to(std::size_t begin, std::size_t end) {
  queue_ = consecutive<std::size_t>(end - begin, begin);
  std::ranges::stable_sort(queue_, {}, [&](std::size_t part) {
    const auto& member = source_.parts[part].member;
    return member ? member->number : 0;
  });
  size_ = std::reduce(sizes_.begin() + begin, sizes_.begin() + end);
}

std::string JoinedTable::format() const {
  const std::size_t files = source_.parts.size();
  if (files == 1) return format_;
  if (!source_.needs_header) return fmt::format("{} in {} files", format_, files);
  const auto names = mapped(source_.parts, &Location::plain_name);
  return fmt::format("{} in {} files ({})", format_, files,
                     list_fields({.fields = {names.begin(), names.end()}}));
}

Progress JoinedTable::progress() const {
  double done = size_done_;
  for (const Lane& lane : lanes_) {
    const Progress own = lane.table ? lane.table->progress() : Progress();
    if (own.total > 0) done += 1.0 * sizes_[lane.part] * own.done / own.total;
  }
  return {"reading", static_cast<std::uint64_t>(done), size_};
}

void JoinedTable::advance(Lane& lane, std::size_t count) {
  while (!lane.table || (lane.pieces = lane.table->next(count)).empty()) {
    if (lane.table) size_done_ += sizes_[lane.part];
    lane.table.reset();
    const std::size_t place = taken_++;
    if (place >= queue_.size()) return;
    lane.part = queue_[place];
    lane.table = open_part(lane.part);
  }
  for (Piece* const piece : lane.pieces) piece->part = lane.part;
}

std::vector<Piece*> JoinedTable::next(std::size_t count) {
  checkpoint(context_, progress());
  if (lanes_.empty()) lanes_.resize(std::min({worker_count(context_), queue_.size(), count}));
  parallel_each(context_, lanes_.size(), 1,
                [&](std::size_t lane) { advance(lanes_[lane], count / lanes_.size()); });
  std::vector<Piece*> pieces;
  for (const Lane& lane : lanes_)
    pieces.insert(pieces.end(), lane.pieces.begin(), lane.pieces.end());
  return pieces;
}

void JoinedTable::for_each(FunctionRef<void(const Record&)> visit) {
  std::ranges::sort(queue_);
  Table::for_each(visit);
}

}  // namespace sparserec
