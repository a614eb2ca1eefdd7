// The only code that links Apache's libparquet.
#include <arrow/c/bridge.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>

#include <numeric>
#include <string>
#include <vector>

#include "io/arrow/parquet.hpp"

namespace sparserec {
namespace {

/// Batches, with the file that they need. No exception may pass into the C interface.
class FileBatches final : public arrow::RecordBatchReader {
 public:
  FileBatches(std::unique_ptr<parquet::arrow::FileReader> file,
              std::unique_ptr<arrow::RecordBatchReader> batches)
      : file_(std::move(file)), batches_(std::move(batches)) {}

  std::shared_ptr<arrow::Schema> schema() const override { return batches_->schema(); }

  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override try {
    return batches_->ReadNext(batch);
  } catch (const std::exception& error) {
    return arrow::Status::IOError(error.what());
  }

 private:
  std::unique_ptr<parquet::arrow::FileReader> file_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
};

// NOLINTNEXTLINE(misc-no-recursion): as deep as the schema.
void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const parquet::arrow::SchemaField& child : field.children) add_leaves(child, leaves);
}

// The caller's threads do the work, and only a page of each column is held at a time.
arrow::Status open_stream(const char* path, int column, std::int64_t batch_rows,
                          ArrowArrayStream* stream, std::int64_t* rows) try {
  parquet::ReaderProperties pages(arrow::system_memory_pool());
  pages.enable_buffered_stream();
  pages.set_page_checksum_verification(true);
  parquet::ArrowReaderProperties batching(/*use_threads=*/false);
  batching.set_pre_buffer(false);
  batching.set_batch_size(batch_rows);
  batching.set_coerce_int96_timestamp_unit(arrow::TimeUnit::SECOND);

  parquet::arrow::FileReaderBuilder builder;
  ARROW_RETURN_NOT_OK(builder.OpenFile(path, /*memory_map=*/false, pages));
  ARROW_ASSIGN_OR_RAISE(
      auto file, builder.memory_pool(arrow::system_memory_pool())->properties(batching)->Build());
  *rows = file->parquet_reader()->metadata()->num_rows();

  std::vector<int> row_groups(file->num_row_groups());
  std::iota(row_groups.begin(), row_groups.end(), 0);
  std::vector<int> leaves;
  int number = 0;
  for (const parquet::arrow::SchemaField& field : file->manifest().schema_fields) {
    if (number++ == column || column < 0) add_leaves(field, leaves);
  }
  ARROW_ASSIGN_OR_RAISE(auto batches, file->GetRecordBatchReader(row_groups, leaves));
  return arrow::ExportRecordBatchReader(
      std::make_shared<FileBatches>(std::move(file), std::move(batches)), stream);
} catch (const std::exception& error) {
  return arrow::Status::IOError(error.what());
}

}  // namespace
}  // namespace sparserec

const char* sparserec_open_parquet(const char* path, int column, std::int64_t batch_rows,
                                   ArrowArrayStream* stream, std::int64_t* rows) {
  thread_local std::string reason;
  const arrow::Status status = sparserec::open_stream(path, column, batch_rows, stream, rows);
  reason = status.message();
  return status.ok() ? nullptr : reason.c_str();
}
