#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>

#include "sparserec/context.hpp"

namespace sparserec {

enum class Holding {
  copy,     ///< Nothing that happens to the file can change it.
  mapping,  ///< It shares the file's pages, and so its fate.
};

/// All the bytes of a regular file, from the start of a page.
class FileBytes {
 public:
  FileBytes(const std::filesystem::path& path, Holding holding, const Context& context);

  std::span<const std::byte> bytes() const {
    return {reinterpret_cast<const std::byte*>(pages_.get()), size_};
  }

 private:
  std::shared_ptr<char> pages_;
  std::size_t size_ = 0;
};

}  // namespace sparserec
