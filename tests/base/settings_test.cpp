#include "base/settings.hpp"

#include "support/testing.hpp"

namespace sparserec::testing {
namespace {

const std::vector<Parameter> parameters{
    {.name = "rank", .domain = integers(1, 100), .default_value = "auto"},
    {.name = "reg", .domain = positive_reals(), .default_value = "0.5"},
    {.name = "solver", .domain = one_of({"als", "exact"}), .default_value = "als"},
    {.name = "parts", .default_value = "[]"}};

void check_refused(const char* spec, const std::vector<std::string_view>& words) {
  check_error([&] { Settings(spec, parameters).spec(); }, ErrorCode::invalid_argument, words);
}

}  // namespace

TEST_CASE("a SPEC nests, resolves, and parses back") {
  Settings settings("m: reg=1e-2, parts=[a:x=1,y=2;b]", parameters);
  settings.resolve("rank", 250.0);
  settings.resolve("reg", 7.0);
  CHECK(settings.spec() == "m:rank=100,reg=0.01,solver=als,parts=[a:x=1,y=2;b]");
  CHECK(Settings(settings.spec(), parameters).spec() == settings.spec());
}

TEST_CASE("one parameter is taken from a SPEC, and none from a nested one") {
  const char* const spec = "m:parts=[a:x=1,rank=2], Rank=3";
  CHECK(spec_value(spec, "rank") == "3");
  CHECK(!spec_value(spec, "x"));
  CHECK(spec_without(spec, "rank") == "m:parts=[a:x=1,rank=2]");
  CHECK(spec_without("m:rank=3", "rank") == "m");
}

TEST_CASE("a bad parameter gets its rule") {
  check_refused("m:rank=0", {"rank", "whole number from 1 to 100"});
  check_refused("m:rank=2.5", {"whole number"});
  check_refused("m:reg=0", {"above 0"});
  check_refused("m:reg=nan", {"above 0"});
  check_refused("m:solver=exakt", {"one of als, exact", "Did you mean exact"});
  check_refused("m:rnak=3", {"Did you mean rank"});
  check_refused("m:rank=3,rank=4", {"twice"});
  check_refused("m:rank", {"key=value"});
  check_refused("m:parts=[a", {"brackets"});
}

}  // namespace sparserec::testing
