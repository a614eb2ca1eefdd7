#include <algorithm>

#include "sparserec/build_info.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {

TEST_CASE("only the documented instruction sets are built") {
  const std::vector<std::string> documented{"AVX3", "AVX2", "NEON", "NEON_WITHOUT_AES", "SCALAR"};
  for (const std::string& name : instruction_sets()) {
    CAPTURE(name);
    CHECK(std::ranges::count(documented, name) == 1);
  }
#if defined(__x86_64__) && !defined(__AVX2__)
  CHECK(instruction_sets().back() == "SCALAR");
#endif
}

}  // namespace sparserec::testing
