#include "sparserec/evaluate.hpp"
#include "support/testing.hpp"

namespace sparserec::testing {

TEST_CASE("every way to write candidates gives the same lists") {
  const Scratch scratch;
  for (const char* text :
       {"(007,25)\t3\t4\n(b,9)\t1\n", "(007, 25) 3 4\r\n(b, 9) 1", "(007,25),3,4\n(b,9),1\n",
        "007 25 3 4\n\nb 9 1\n", "\xEF\xBB\xBF\"007\",25,3,4\r\nb,9,1,\r\n", "007;25;3;4\nb;9;1"}) {
    CAPTURE(text);
    const std::vector<CandidateList> lists = read_candidates(scratch.write("lists", text));
    REQUIRE(lists.size() == 2);
    CHECK(lists[0].user == "007");
    CHECK(lists[0].items == std::vector<std::string>{"25", "3", "4"});
    CHECK(lists[1].user == "b");
    CHECK(lists[1].items == std::vector<std::string>{"9", "1"});
  }
}

TEST_CASE("a candidate's id may hold brackets and spaces") {
  const Scratch scratch;
  const auto lists = read_candidates(scratch.write("lists", "(guest)\tHeat (1995)\tUp\n"));
  CHECK(lists.at(0).user == "(guest)");
  CHECK(lists.at(0).items == std::vector<std::string>{"Heat (1995)", "Up"});
}

TEST_CASE("a broken file of candidates is refused") {
  const Scratch scratch;
  const auto refuses = [&](const char* text, std::string_view word) {
    check_error([&] { read_candidates(scratch.write("lists", text)); }, ErrorCode::bad_data,
                {word});
  };
  refuses("", "no candidates");
  refuses("a\nb\n", "no candidates");
  refuses("(1,2)\t3\n(2,3,4)\t5\n", "(user,item)");
  refuses("(1,2\t3\n", "(user,item)");
  refuses("a,1,,2\nb,1,2,3\n", "line 1");
}

}  // namespace sparserec::testing
