#include "io/arrow/parquet.hpp"

#include <dlfcn.h>

#include <fstream>
#include <string>

#include "base/fail.hpp"
#include "io/arrow/arrow_table.hpp"

namespace sparserec {
namespace {

using OpenParquet = decltype(&sparserec_open_parquet);

OpenParquet load_component(const std::filesystem::path& path) {
  void* const library = dlopen("libsparserec_parquet.so", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  void* const open = library != nullptr ? dlsym(library, "sparserec_open_parquet") : nullptr;
  if (open != nullptr) return reinterpret_cast<OpenParquet>(open);
  fail(ErrorCode::unsupported,
       "{} is Parquet, which needs sparserec's Parquet component ({}). Save it as CSV or JSON "
       "Lines, or build with tools/run, which sets the component up; see docs/installing.md",
       path.string(), dlerror());
}

}  // namespace

bool is_parquet(const std::filesystem::path& path) {
  if (std::error_code absent; path == "-" || !is_regular_file(path, absent)) return false;
  std::string start(5, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  return start == "PAR1\x15";  // The last byte opens a page's header, and is in no text.
}

std::unique_ptr<Table> parquet_table(const std::filesystem::path& path, const Context& context) {
  const auto open = [path, call = load_component(path)](int column, std::int64_t batch_rows) {
    std::pair<ArrowArrayStream, std::int64_t> opened{};
    if (const char* const reason =
            call(path.c_str(), column, batch_rows, &opened.first, &opened.second)) {
      fail(ErrorCode::bad_data, "{} cannot be read as Parquet ({}). It may be damaged or cut short",
           path.string(), reason);
    }
    return opened;
  };
  auto [stream, rows] = open(-1, sample_rows);
  const auto open_column = [open](std::size_t column) {
    return open(static_cast<int>(column), 1 << 13).first;
  };
  return arrow_table(stream,
                     {path.string(), "of Parquet", static_cast<std::uint64_t>(rows), open_column},
                     context);
}

}  // namespace sparserec
