// Writers that destroy nothing but their own earlier work, and keep private data private.
#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "sparserec/context.hpp"
#include "sparserec/readers.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

struct OutputOptions {
  /// What is written, as in "a model".
  std::string kind;
  /// Whether a file that starts with these bytes is of that kind. Any other is not replaced, unless
  /// it is empty or `force` is set.
  std::function<bool(std::string_view start)> is_of_kind = [](std::string_view) { return true; };
  bool force = false;
  Readers readers;
};

/// A file that appears whole or not at all. Bytes go to a temporary file in the same folder, and
/// commit() renames it into place; until then, whatever had that name stays as it was. A link is
/// followed. A device, a pipe or a descriptor such as /dev/stdout is written directly.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path, const OutputOptions& options = {});
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  /// Puts the bytes on the disk, after which little can fail.
  void flush();
  void commit();

 private:
  void create(const Readers& readers);
  [[noreturn]] void fail_to_write() const;

  std::filesystem::path path_;
  std::filesystem::path temporary_;
  std::FILE* file_ = nullptr;
};

/// Files that take their places together, and in place of all those of an earlier run. Other files
/// in the folder are left alone.
class OutputFolder {
 public:
  /// A manifest, by default the hidden file ".sparserec-KIND", lists the files of a run with their
  /// hashes. Throws if one has changed since then, unless Context::force is set.
  OutputFolder(const std::filesystem::path& folder, const std::string& kind, const Readers& readers,
               const Context& context, const std::string& manifest = {});

  /// The names of the earlier run's files.
  const std::set<std::string>& earlier() const { return earlier_; }
  /// Throws if a file of the user's has this name, unless Context::force is set.
  void check(const std::string& name) const;
  OutputFile& add(const std::string& name);
  /// The manifest starts with the lines of `preamble`.
  void commit(std::string_view preamble = {});

 private:
  std::filesystem::path folder_;
  std::string manifest_;
  std::string kind_;
  Readers readers_;
  bool force_;
  std::set<std::string> earlier_;
  std::map<std::string, OutputFile> files_;
};

}  // namespace sparserec
#pragma GCC visibility pop
