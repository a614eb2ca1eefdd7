#include "kernels/instruction_sets.hpp"

#include <hwy/highway.h>

#include "sparserec/build_info.hpp"

namespace sparserec {

std::string_view version() { return SPARSEREC_VERSION; }

std::string instruction_set() {
  return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front());
}

void kernels::for_each_instruction_set(FunctionRef<void()> body) {
  struct Restorer {
    ~Restorer() { hwy::SetSupportedTargetsForTest(0); }
  };
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    const Restorer restorer;
    hwy::SetSupportedTargetsForTest(target);
    body();
  }
}

}  // namespace sparserec
