// The trials of one search: a line that names the search, then a line for each trial, with tabs
// between its number, SPEC, seconds, value, bounds and error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <vector>

#include "sparserec/tune.hpp"

namespace sparserec {

class Journal {
 public:
  /// Reads what the file holds, and drops a last line that was cut short. Throws, and leaves the
  /// file alone, unless it is empty or was written under the same `key`. `place` is as in
  /// TuningOptions::journal; with none, nothing is written.
  Journal(const std::filesystem::path& place, std::uint64_t key);

  const std::vector<Trial>& trials() const { return trials_; }
  void add(Trial trial);
  /// Removes a file that was named here.
  void finish();

 private:
  void write(const std::string& line);

  bool is_temporary_;
  std::filesystem::path path_;
  std::ofstream file_;
  std::vector<Trial> trials_;
};

}  // namespace sparserec
