// Images to and from the bytes of their files. `name` is for messages.
#pragma once

#include <csetjmp>
#include <string>
#include <string_view>

#include "base/function_ref.hpp"
#include "sparserec/image.hpp"

namespace sparserec {

/// Throws unless the shape is one that ImageShape describes, and is within its limits.
void validate(const ImageShape& shape, std::string_view name);
void validate(const Image& image);

/// Refuses the size that a file claims, before anything of that size is allocated.
void admit(const ImageShape& shape, std::string_view name, const Context& context);

/// In each PNG and JPEG that we write, which tells it from a user's own.
inline constexpr std::string_view image_comment = "Written by sparserec";

Image decode_png(std::string_view bytes, std::string_view name, const Context& context);
std::string encode_png(const Image& image);

/// Upright, as its Exif orientation says.
Image decode_jpeg(std::string_view bytes, std::string_view name, const Context& context);
std::string encode_jpeg(const Image& image);

/// libpng and libjpeg report an error by a long jump. Returns false if `calls` ends in one, so
/// nothing within it may need a destructor.
bool completes(std::jmp_buf& on_error, FunctionRef<void()> calls);

}  // namespace sparserec
