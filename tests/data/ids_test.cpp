#include "sparserec/ids.hpp"

#include "support/testing.hpp"

namespace sparserec::testing {

TEST_CASE("ids are text, found by their exact bytes") {
  const std::vector<std::string> names{"7", "07", "10", "007", "9007199254740993"};
  const Ids ids{Texts(names)};
  for (Index i = 0; i < ids.size(); ++i) CHECK(ids.find(names[i]) == i);
  CHECK(!ids.find("0007"));
  CHECK(!ids.find("9007199254740994"));
  CHECK(!Ids().find("7"));
}

TEST_CASE("ids out of order are refused") {
  const std::vector<std::string> names{"10", "9"};
  check_error([&] { Ids{Texts(names)}.size(); }, ErrorCode::bad_data, {"canonical order"});
}

}  // namespace sparserec::testing
