// The users of all the processes, on each of them. It is for samples, which one process can hold.
#pragma once

#include "sparserec/ratings.hpp"

namespace sparserec {

/// Each process gives some or all of its own.
Ids gather_ids(const Ids& users, const Context& context);
/// What one process would hold of the same users.
Ratings gather_users(const Ratings& ratings, const Context& context);

}  // namespace sparserec
