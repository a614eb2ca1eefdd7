#include "io/sources/decode.hpp"

#include <array>
#include <cerrno>
#include <cstdint>

#include "base/fail.hpp"
#include "base/strings.hpp"

namespace sparserec {

bool is_ascii(std::string_view bytes) {
  std::uint8_t bits = 0;
  for (const char byte : bytes) bits |= static_cast<std::uint8_t>(byte);
  return bits < 0x80;
}

Decoder::Decoder(const std::string& encoding)
    : encoding_(encoding.empty() || ascii_lower(encoding) == "utf-8" ? "UTF-8" : encoding),
      converter_(iconv_open("UTF-8", encoding_.c_str())) {
  if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
    fail(ErrorCode::invalid_argument,
         "unknown encoding '{}'. Usual ones are utf-8, utf-16, latin1 and windows-1252; "
         "'iconv --list' shows all",
         encoding);
  }
}

Decoder::~Decoder() { iconv_close(converter_); }

bool Decoder::decode(std::string_view bytes, std::string& text) {
  // ASCII is UTF-8 already, and iconv would take longer over it than parsing does.
  if (keeps_ascii() && is_ascii(bytes)) {
    text += bytes;
    return true;
  }
  pending_ += bytes;
  char* from = pending_.data();
  std::size_t left = pending_.size();
  std::array<char, 1 << 15> piece{};
  int error = E2BIG;
  while (error == E2BIG) {
    char* to = piece.data();
    std::size_t room = piece.size();
    error = iconv(converter_, &from, &left, &to, &room) == static_cast<std::size_t>(-1) ? errno : 0;
    text.append(piece.data(), to);
  }
  pending_.erase(0, pending_.size() - left);
  return error != EILSEQ;
}

}  // namespace sparserec
