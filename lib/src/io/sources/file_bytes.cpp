#include "io/sources/file_bytes.hpp"

#include <sys/mman.h>

#include <cerrno>
#include <system_error>

#include "base/fail.hpp"
#include "base/large_vector.hpp"
#include "base/memory.hpp"
#include "io/sources/file_range.hpp"

namespace sparserec {

FileBytes::FileBytes(const std::filesystem::path& path, Holding holding, const Context& context) {
  if (std::error_code absent; exists(path, absent) && !is_regular_file(path, absent)) {
    fail(ErrorCode::io, "cannot open {}: it must be a file, not a folder, a pipe or a device",
         path.string());
  }
  FileRange file(path);
  size_ = file.left();
  if (size_ == 0) return;
  const bool is_copy = holding == Holding::copy;
  if (is_copy) require_memory(context, size_, "opening " + path.string());
  void* const start =
      is_copy ? mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
              : mmap(nullptr, size_, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file.descriptor(), 0);
  if (start == MAP_FAILED)
    fail(ErrorCode::io, "cannot open {}: {}", path.string(),
         std::generic_category().message(errno));
  pages_.reset(static_cast<char*>(start), [size = size_](char* pages) { munmap(pages, size); });
  if (!is_copy) return;
  prefer_huge_pages(start, size_);
  prefault(start, size_, context);
  file.read({pages_.get(), size_}, context, [](std::string_view /*block*/) {});
}

}  // namespace sparserec
