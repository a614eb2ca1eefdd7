// The one format of every file that we save: named arrays under a checksum. docs/file-format.md
// gives the layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/function_ref.hpp"
#include "data/arrays.hpp"
#include "io/sources/file_bytes.hpp"
#include "sparserec/context.hpp"
#include "sparserec/output_file.hpp"

namespace sparserec {

/// `kind` says what the file is, in at most 16 bytes that read well in a message: "model". The file
/// appears whole or not at all, and equal arrays give equal bytes.
void save_container(const std::filesystem::path& path, std::string_view kind, const Arrays& arrays,
                    const Context& context);

using WriteBytes = FunctionRef<void(std::string_view)>;
using ArraySize = FunctionRef<std::uint64_t(const std::string& name, const Array&)>;
using ArrayBytes = FunctionRef<void(const std::string& name, const Array&, WriteBytes)>;

/// The same where `arrays` gives only the names and types, and the elements come in pieces.
void stream_container(const std::filesystem::path& path, std::string_view kind,
                      const Arrays& arrays, ArraySize size, ArrayBytes bytes,
                      const Context& context);

/// What save_container would write, and its size.
std::string container_bytes(std::string_view kind, const Arrays& arrays, const Context& context);
std::uint64_t container_size(const Arrays& arrays);

/// What save_container may replace.
OutputOptions container_output(std::string_view kind, const Context& context);

/// Checks every byte of the file. The arrays point into those bytes, and keep them alive.
Arrays load_container(const std::filesystem::path& path, std::string_view kind,
                      const Context& context, Holding holding = Holding::copy);

/// The same for a file's bytes, which start at a multiple of 64. `name` is for messages.
Arrays open_container(std::span<const std::byte> bytes, const std::shared_ptr<const void>& owner,
                      std::string_view name, std::string_view kind, const Context& context);

/// Whether this is a regular file that starts as a container does.
bool is_container(const std::filesystem::path& path);

/// What a container ends with, given all the bytes before that.
std::uint64_t container_checksum(std::span<const std::byte> bytes, const Context& context);

}  // namespace sparserec
