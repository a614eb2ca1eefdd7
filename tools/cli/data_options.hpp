// What every command that takes DATA shares.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "command.hpp"
#include "sparserec/read.hpp"

namespace sparserec::cli {

OptionGroup data_options();
ReadOptions read_options(const Call& call);

/// The path that a DATA argument stands for. A catalogue name that is no path is fetched, once.
std::filesystem::path locate_data(const Call& call, const std::string& name);

/// Prints nothing: see reading_notices.
Ratings load_ratings(const Call& call, const std::string& name);

/// "explicit ratings from 1 to 5; 4 and up are liked"
std::string describe(const Interpretation& interpretation);

/// How the ratings were read, what was assumed and what was merged, a line each. No doubts.
std::vector<Message> reading_notices(const Ratings& ratings);

}  // namespace sparserec::cli
