#include "commands.hpp"

namespace sparserec::cli {

// Each is defined in its file under commands/.

std::vector<Command> all_commands() {
  // clang-format off
  return {
  };
  // clang-format on
}

}  // namespace sparserec::cli
