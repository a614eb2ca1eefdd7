#include <string>

#include "support/testing.hpp"

namespace sparserec::testing {
TEST_CASE("a message carries its options as data, for each front end to spell") {
  const Error error(ErrorCode::bad_data, "Give ⟦columns=user=2⟧, or else ⟦skip_lines⟧.");
  CHECK(std::string(error.what()) == "Give columns=user=2, or else skip_lines.");
  CHECK(error.message().options() ==
        std::vector<OptionMention>{{"columns", "user=2"}, {"skip_lines"}});
  CHECK(error.message().spell([](const OptionMention& option) {
    return '<' + option.name + '>';
  }) == "Give <columns>, or else <skip_lines>.");
}

TEST_CASE("brackets that hold no option are text") {
  for (const std::string text : {"⟦Dune⟧", "a ⟧ b ⟦ c", "⟦two words⟧", "⟦⟧", "⟦=1⟧"})
    CHECK(Message(text) == text);
  CHECK(Message("'⟦' needs ⟦scale⟧") == "'⟦' needs scale");
}

}  // namespace sparserec::testing
