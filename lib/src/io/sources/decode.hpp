#pragma once

#include <iconv.h>

#include <string>
#include <string_view>

namespace sparserec {

bool is_ascii(std::string_view bytes);

/// Turns a stream of bytes into UTF-8.
class Decoder {
 public:
  /// Takes a name that iconv knows; the empty name is UTF-8.
  explicit Decoder(const std::string& encoding);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder();

  /// Appends to `text`. At bytes that the encoding does not allow, it stops and returns false.
  bool decode(std::string_view bytes, std::string& text);
  /// Whether ASCII bytes, if they came next, would be their own text.
  bool keeps_ascii() const { return encoding_ == "UTF-8" && pending_.empty(); }
  bool is_inside_character() const { return !pending_.empty(); }
  const std::string& encoding() const { return encoding_; }

 private:
  std::string encoding_;
  iconv_t converter_;
  std::string pending_;
};

}  // namespace sparserec
