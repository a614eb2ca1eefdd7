#pragma once

#include <string>
#include <string_view>

namespace sparserec::cli {

/// A SPEC cut in two.
struct SpecParameter {
  std::string value;  ///< Empty if the SPEC does not give it.
  std::string rest;   ///< The SPEC without it.
};

/// Takes a valid SPEC. What stands in brackets belongs to another model.
inline SpecParameter take_parameter(std::string_view spec, const std::string& key) {
  const std::size_t colon = spec.find(':');
  SpecParameter taken{.rest = std::string(spec.substr(0, colon))};
  if (colon == std::string_view::npos) return taken;
  std::string pair;
  int depth = 0;
  for (const char c : std::string(spec.substr(colon + 1)) + ',') {
    depth += (c == '[') - (c == ']');
    if (c != ',' || depth > 0) {
      if (c != ' ') pair += c;
      continue;
    }
    if (pair.starts_with(key + '=')) {
      taken.value = pair.substr(key.size() + 1);
    } else {
      taken.rest += (taken.rest.size() == colon ? ':' : ',') + pair;
    }
    pair.clear();
  }
  return taken;
}

}  // namespace sparserec::cli
