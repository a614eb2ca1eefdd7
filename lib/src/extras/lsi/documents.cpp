#include <algorithm>
#include <atomic>
#include <system_error>

#include "base/fail.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "extras/lsi/layouts.hpp"
#include "io/container.hpp"
#include "io/sources/text_source.hpp"
#include "sparserec/lsi.hpp"

namespace sparserec {
namespace {

namespace fs = std::filesystem;

void require_room(const Context& context, double text_bytes, double lines = 0) {
  require_memory(context, 3 * text_bytes + 80 * lines, "reading the documents");
}

std::string read_text(const fs::path& path, const std::string& encoding, const Context& context,
                      FunctionRef<void(std::size_t, Progress)> on_piece) {
  TextSource source(path, encoding, context);
  std::string text;
  for (std::string_view piece; !(piece = source.peek(1 << 20)).empty();
       source.advance(piece.size())) {
    on_piece(piece.size(), source.progress());
    text += piece;
  }
  return text;
}

/// Paths within the folder, in order. Hidden files and our own, such as an index, are no documents.
std::vector<std::string> files_below(const fs::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error); entry != fs::end(entry);
       entry.increment(error)) {
    std::error_code unreadable;
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(unreadable) && !is_container(entry->path())) {
      names.push_back(entry->path().lexically_relative(folder).generic_string());
    }
  }
  if (error) fail(ErrorCode::io, "cannot list {}: {}", folder.string(), error.message());
  std::ranges::sort(names);
  return names;
}

Documents read_folder(const fs::path& folder, const DocumentOptions& options,
                      const Context& context) {
  if (options.layout) {
    fail(ErrorCode::invalid_argument, "{} is a folder, and only a file has a layout",
         folder.string());
  }
  const std::vector<std::string> names = files_below(folder);
  std::vector<std::string> texts(names.size());
  std::atomic<std::uint64_t> total = 0;
  const auto on_piece = [&](std::size_t bytes, Progress /*in_file*/) {
    require_room(context, total += bytes);
  };
  const auto read = [&](Block block) {
    for (std::size_t i = block.begin; i < block.end; ++i) {
      texts[i] = read_text(folder / names[i], options.encoding, context, on_piece);
    }
  };
  parallel_for(context, names.size(), 16, read, "reading");
  Documents documents{Texts(names), Texts(texts)};
  for (const std::string& name : names) documents.readers.restrict_to(Readers::of(folder / name));
  return documents;
}

Documents read_file(const fs::path& path, const DocumentOptions& options, const Context& context) {
  std::uint64_t total = 0;
  const std::string text =
      read_text(path, options.encoding, context, [&](std::size_t bytes, Progress progress) {
        require_room(context, total += bytes);
        checkpoint(context, progress);
      });
  require_room(context, total, count_line_ends(text));
  return split_documents(text, options.layout, Location(path).name());
}

}  // namespace

Documents read_documents(const fs::path& path, const DocumentOptions& options,
                         const Context& context) {
  std::error_code unreadable;
  Documents documents = fs::is_directory(path, unreadable) ? read_folder(path, options, context)
                                                           : read_file(path, options, context);
  if (documents.ids.empty()) fail(ErrorCode::bad_data, "{} is empty", Location(path).name());
  documents.readers.restrict_to(Readers::of(path));
  return documents;
}

}  // namespace sparserec
