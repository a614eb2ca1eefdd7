#include "binding.hpp"
#include "sparserec/build_info.hpp"

NB_MODULE(_core, module) {
  using namespace sparserec::python;
  module.attr("version") = std::string(sparserec::version());
  module.def("instruction_set", sparserec::instruction_set);
  guard_exit();
  bind_calls(module);
  bind_columns(module);
  bind_data(module);
  bind_models(module);
  bind_lists(module);
  bind_workbench(module);
  bind_linear_algebra(module);
}
