// Text that is made for a piece's fields.
#pragma once

#include <memory_resource>
#include <string>
#include <string_view>

namespace sparserec {

/// What it holds stays in place until it is cleared.
class TextArena {
 public:
  char* room_for(std::size_t size) { return static_cast<char*>(bytes_.allocate(size + 1, 1)); }

  std::string_view keep(std::string_view text) {
    char* const copy = room_for(text.size());
    return {copy, text.copy(copy, text.size())};
  }

  void clear() { bytes_.release(); }

 private:
  std::pmr::monotonic_buffer_resource bytes_{std::pmr::new_delete_resource()};
};

/// A list stands in one field, as its values between bars.
inline void append_label(std::string& labels, std::string_view label) {
  if (!label.empty()) labels.append(labels.empty() ? "" : "|").append(label);
}

}  // namespace sparserec
