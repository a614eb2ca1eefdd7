#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/function_ref.hpp"
#include "sparserec/context.hpp"

namespace sparserec {

/// The bytes [begin, end) of a regular file. Unlike a stream, they can be read on all threads.
class FileRange {
 public:
  FileRange(const std::filesystem::path& path, std::uint64_t begin, std::uint64_t end);

  /// All that the file holds now.
  explicit FileRange(const std::filesystem::path& path);

  int descriptor() const { return fileno(file_.get()); }
  std::uint64_t left() const { return end_ - next_; }
  Progress progress() const { return {"reading", next_ - begin_, end_ - begin_}; }
  /// Fills `bytes` with the next ones. Each thread shows `visit` the blocks that it has read.
  void read(std::span<char> bytes, const Context& context,
            FunctionRef<void(std::string_view)> visit);

 private:
  [[noreturn]] void fail_to_read(int error) const;

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::uint64_t begin_;
  std::uint64_t next_;
  std::uint64_t end_;
};

}  // namespace sparserec
