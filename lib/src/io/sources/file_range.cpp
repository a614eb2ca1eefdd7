#include "io/sources/file_range.hpp"

#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/fail.hpp"
#include "base/parallel.hpp"

namespace sparserec {

FileRange::FileRange(const std::filesystem::path& path, std::uint64_t begin, std::uint64_t end)
    : name_(path.string()),
      file_(std::fopen(path.c_str(), "rbe"), std::fclose),
      begin_(begin),
      next_(begin),
      end_(end) {
  if (!file_) fail_to_read(errno);
}

FileRange::FileRange(const std::filesystem::path& path) : FileRange(path, 0, 0) {
  const off_t size = lseek(descriptor(), 0, SEEK_END);
  if (size < 0) fail_to_read(errno);
  end_ = size;
}

void FileRange::fail_to_read(int error) const {
  fail(ErrorCode::io, "cannot read {}: {}", name_,
       error == 0 ? "it became shorter while it was read" : std::generic_category().message(error));
}

void FileRange::read(std::span<char> bytes, const Context& context,
                     FunctionRef<void(std::string_view)> visit) {
  parallel_for(context, bytes.size(), 1 << 17, [&](Block block) {
    for (std::size_t at = block.begin; at < block.end;) {
      const ssize_t size = pread(descriptor(), &bytes[at], block.end - at, next_ + at);
      if (size <= 0) fail_to_read(size == 0 ? 0 : errno);
      at += size;
    }
    visit({&bytes[block.begin], block.size()});
  });
  next_ += bytes.size();
}

}  // namespace sparserec
