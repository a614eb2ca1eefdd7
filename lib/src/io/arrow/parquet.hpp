// Parquet, through a component that is loaded when the first such file is met.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "io/arrow/abi.hpp"
#include "io/tables/table.hpp"

/// What the component offers: a stream of one column of the file or, for -1, of all. It returns
/// null, or else why it cannot, which lasts until the thread's next call.
extern "C" [[gnu::visibility("default")]] const char* sparserec_open_parquet(
    const char* path, int column, std::int64_t batch_rows, ArrowArrayStream* stream,
    std::int64_t* rows);

namespace sparserec {

/// By its first bytes.
bool is_parquet(const std::filesystem::path& path);

std::unique_ptr<Table> parquet_table(const std::filesystem::path& path, const Context& context);

}  // namespace sparserec
