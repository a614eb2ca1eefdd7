#include "io/container.hpp"

#include <xxhash.h>
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>  // Makes XXH3 use the widest vectors that the processor has.
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstddef>
#include <cstring>
#include <fstream>
#include <system_error>

#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "sparserec/output_file.hpp"

namespace sparserec {
namespace {

namespace fs = std::filesystem;
using Bytes = std::span<const std::byte>;

static_assert(std::endian::native == std::endian::little, "arrays are mapped as they are stored");

/// As in PNG, a transfer that alters line ends or high bits alters the signature.
constexpr std::array<char, 8> signature{'\x89', 'S', 'R', 'E', 'C', '\r', '\n', '\x1a'};
constexpr std::uint32_t format_version = 1;
constexpr std::size_t chunk_bytes = 1 << 20;
constexpr std::size_t checksum_bytes = sizeof(std::uint64_t);

struct Header {
  std::array<char, 8> signature;
  std::uint32_t version;
  std::uint32_t arrays;
  std::uint64_t file_size;
  std::array<char, 16> kind;
};

/// The array's name follows it.
struct Entry {
  std::uint64_t size;
  ElementType type;
  std::uint32_t name_size;
};

static_assert(sizeof(Header) == 40 && sizeof(Entry) == 16);

std::size_t aligned(std::size_t offset) { return block_count(offset, alignment) * alignment; }

std::uint64_t hash(Bytes bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

template <class T>
Bytes bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

template <class T>
T read_as(Bytes bytes) {
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

/// Writes a chunk at a time, and hashes each as it goes.
class Writer {
 public:
  Writer(WriteBytes output, std::uint64_t file_size, const Context& context)
      : output_(output), file_size_(file_size), context_(context) {}

  void write(Bytes bytes) {
    while (!bytes.empty()) {
      const Bytes part = bytes.first(std::min(bytes.size(), chunk_bytes - chunk_.size()));
      chunk_.insert(chunk_.end(), part.begin(), part.end());
      bytes = bytes.subspan(part.size());
      if (chunk_.size() == chunk_bytes) flush();
    }
  }

  void align() { chunk_.resize(aligned(chunk_.size())); }

  void finish() {
    if (!chunk_.empty()) flush();
    output_(as_text(bytes_of(hash(std::as_bytes(std::span(hashes_))))));
  }

 private:
  void flush() {
    checkpoint(context_, {"saving", hashes_.size() * chunk_bytes, file_size_});
    hashes_.push_back(hash(chunk_));
    output_(as_text(chunk_));
    chunk_.clear();
  }

  WriteBytes output_;
  std::uint64_t file_size_;
  const Context& context_;
  std::vector<std::byte> chunk_;
  std::vector<std::uint64_t> hashes_;
};

[[noreturn]] void fail_as_damaged(std::string_view name, std::string_view symptom) {
  fail(ErrorCode::bad_data, "{} is damaged: {}. Copy it or make it again", name, symptom);
}

Header checked_header(Bytes bytes, std::string_view name, std::string_view kind,
                      const Context& context) {
  if (!as_text(bytes).starts_with({signature.data(), signature.size()})) {
    fail(ErrorCode::bad_data, "{} is not a sparserec {} file", name, kind);
  }
  if (bytes.size() < sizeof(Header) + checksum_bytes) fail_as_damaged(name, "it is cut short");
  const auto header = read_as<Header>(bytes);
  if (header.version > format_version) {
    fail(ErrorCode::bad_data, "{} is in format {}, newer than this release's {}. Upgrade sparserec",
         name, header.version, format_version);
  }
  if (header.file_size != bytes.size()) {
    fail_as_damaged(name, fmt::format("it is {}, with {} bytes in place of {}",
                                      bytes.size() < header.file_size ? "cut short" : "too long",
                                      bytes.size(), header.file_size));
  }
  if (container_checksum(bytes.first(bytes.size() - checksum_bytes), context) !=
      read_as<std::uint64_t>(bytes.last(checksum_bytes))) {
    fail_as_damaged(name, "its checksum does not match");
  }
  const std::string_view held(header.kind.begin(), std::ranges::find(header.kind, '\0'));
  if (held != kind) {
    fail(ErrorCode::bad_data, "{} is a sparserec {} file, not a sparserec {} file", name, held,
         kind);
  }
  return header;
}

using Directory = std::vector<std::pair<std::string_view, Entry>>;

constexpr auto own_size = [](const std::string& /*name*/, const Array& array) {
  return array.bytes.size();
};

constexpr auto own_bytes = [](const std::string& /*name*/, const Array& array, WriteBytes write) {
  write(as_text(array.bytes));
};

Directory directory_of(const Arrays& arrays, ArraySize size) {
  Directory directory;
  for (const auto& [name, array] : arrays.all()) {
    directory.emplace_back(
        name, Entry{size(name, array), array.type, static_cast<std::uint32_t>(name.size())});
  }
  return directory;
}

std::uint64_t file_size(const Directory& directory) {
  std::size_t end = sizeof(Header);
  for (const auto& [name, entry] : directory) end += sizeof(Entry) + name.size();
  for (const auto& [name, entry] : directory) end = aligned(end) + entry.size;
  return end + checksum_bytes;
}

void write_container(WriteBytes output, std::string_view kind, const Arrays& arrays, ArraySize size,
                     ArrayBytes bytes, const Context& context) {
  const Directory directory = directory_of(arrays, size);
  Header header{signature, format_version, static_cast<std::uint32_t>(directory.size()),
                file_size(directory)};
  kind.copy(header.kind.data(), header.kind.size());

  Writer writer(output, header.file_size, context);
  const auto write = [&](std::string_view text) { writer.write(std::as_bytes(std::span(text))); };
  writer.write(bytes_of(header));
  for (const auto& [name, entry] : directory) {
    writer.write(bytes_of(entry));
    write(name);
  }
  for (const auto& [name, array] : arrays.all()) {
    writer.align();
    bytes(name, array, write);
  }
  writer.finish();
}

}  // namespace

// One that is cut short of its kind is ours too.
OutputOptions container_output(std::string_view kind, const Context& context) {
  const auto is_of_kind = [name = std::string(kind) + '\0'](std::string_view start) {
    return start.starts_with({signature.data(), signature.size()}) &&
           (start.size() < sizeof(Header) ||
            start.substr(offsetof(Header, kind)).starts_with(name));
  };
  return {fmt::format("a sparserec {} file", kind), is_of_kind, context.force};
}

std::uint64_t container_size(const Arrays& arrays) {
  return file_size(directory_of(arrays, own_size));
}

void save_container(const fs::path& path, std::string_view kind, const Arrays& arrays,
                    const Context& context) {
  stream_container(path, kind, arrays, own_size, own_bytes, context);
}

void stream_container(const fs::path& path, std::string_view kind, const Arrays& arrays,
                      ArraySize size, ArrayBytes bytes, const Context& context) {
  OutputOptions options = container_output(kind, context);
  options.readers = arrays.readers;
  OutputFile file(path, options);
  write_container([&](std::string_view text) { file.write(text); }, kind, arrays, size, bytes,
                  context);
  file.commit();
}

std::string container_bytes(std::string_view kind, const Arrays& arrays, const Context& context) {
  std::string all;
  all.reserve(container_size(arrays));
  write_container([&](std::string_view text) { all += text; }, kind, arrays, own_size, own_bytes,
                  context);
  return all;
}

Arrays load_container(const fs::path& path, std::string_view kind, const Context& context,
                      Holding holding) {
  const auto file = std::make_shared<const FileBytes>(path, holding, context);
  Arrays arrays = open_container(file->bytes(), file, path.string(), kind, context);
  arrays.readers = Readers::of(path);
  return arrays;
}

Arrays open_container(Bytes bytes, const std::shared_ptr<const void>& owner, std::string_view name,
                      std::string_view kind, const Context& context) {
  const Header header = checked_header(bytes, name, kind, context);
  const std::size_t end = bytes.size() - checksum_bytes;
  std::size_t at = sizeof(Header);
  const auto take = [&](std::uint64_t size) {
    if (at > end || size > end - at) fail_as_damaged(name, "its arrays run past its end");
    at += size;
    return bytes.subspan(at - size, size);
  };
  Directory directory;
  for (std::uint32_t i = 0; i < header.arrays; ++i) {
    const auto entry = read_as<Entry>(take(sizeof(Entry)));
    const std::string_view array = as_text(take(entry.name_size));
    if (i > 0 && array <= directory.back().first) fail_as_damaged(name, "its names are not sorted");
    directory.emplace_back(array, entry);
  }
  Arrays arrays;
  for (const auto& [array, entry] : directory) {
    at = aligned(at);
    arrays.put(std::string(array), Array{entry.type, take(entry.size), owner});
  }
  return arrays;
}

bool is_container(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return false;
  std::array<char, signature.size()> start{};
  std::ifstream(path, std::ios::binary).read(start.data(), start.size());
  return start == signature;
}

std::uint64_t container_checksum(Bytes bytes, const Context& context) {
  std::vector<std::uint64_t> hashes(block_count(bytes.size(), chunk_bytes));
  parallel_for(context, bytes.size(), chunk_bytes, [&](Block chunk) {
    hashes[chunk.number] = hash(bytes.subspan(chunk.begin, chunk.size()));
  });
  return hash(std::as_bytes(std::span(hashes)));
}

}  // namespace sparserec
