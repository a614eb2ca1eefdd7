#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#pragma GCC visibility push(default)
namespace sparserec {

/// Who may read some data, besides its owner. What is saved from the data is no more readable.
struct Readers {
  bool are_everyone = true;
  std::optional<std::uint32_t> group;  ///< If not everyone may, the group that may.

  /// Of a file or a folder, or for "-" of standard input. A pipe says nothing.
  static Readers of(const std::filesystem::path& path);

  /// Keeps those who are among `others` too.
  void restrict_to(const Readers& others) {
    if (others.are_everyone) return;
    group = are_everyone || group == others.group ? others.group : std::nullopt;
    are_everyone = false;
  }
};

}  // namespace sparserec
#pragma GCC visibility pop
