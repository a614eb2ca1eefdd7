// How many events some ids have, over all the users, wherever they are held.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/log.hpp"

namespace sparserec {

struct IdActivity {
  std::vector<Offset> of_named;  ///< 0 for an id that the log lacks.
  Offset most_of_others = 0;     ///< Counted only if one of the named has any.
  Offset events = 0;
  Offset ids = 0;
};

IdActivity user_activity(const Log& log, std::span<const std::string> named,
                         const Context& context);
IdActivity item_activity(const Log& log, std::span<const std::string> named,
                         const Context& context);

}  // namespace sparserec
