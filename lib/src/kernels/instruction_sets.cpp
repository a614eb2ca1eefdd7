#include "kernels/instruction_sets.hpp"

#include <hwy/highway.h>

#include <algorithm>
#include <iterator>

#include "base/fail.hpp"
#include "base/strings.hpp"
#include "sparserec/build_info.hpp"

namespace sparserec {
namespace {

/// As they were before any was chosen.
const std::vector<std::int64_t>& available_targets() {
  static const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

}  // namespace

std::string_view version() { return SPARSEREC_VERSION; }

std::string instruction_set() {
  return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front());
}

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  std::ranges::transform(available_targets(), std::back_inserter(names), hwy::TargetName);
  return names;
}

void use_instruction_set(std::string_view name) {
  for (const std::int64_t target : available_targets()) {
    if (ascii_lower(name) == ascii_lower(hwy::TargetName(target))) {
      return hwy::SetSupportedTargetsForTest(target);
    }
  }
  fail(ErrorCode::invalid_argument, "the instruction set must be one of {} here; got '{}'",
       join(instruction_sets(), ", "), name);
}

void kernels::for_each_instruction_set(FunctionRef<void()> body) {
  struct Restorer {
    std::int64_t target = hwy::SupportedAndGeneratedTargets().front();
    ~Restorer() { hwy::SetSupportedTargetsForTest(target); }
  } const restorer;
  for (const std::string& name : instruction_sets()) {
    use_instruction_set(name);
    body();
  }
}

}  // namespace sparserec
