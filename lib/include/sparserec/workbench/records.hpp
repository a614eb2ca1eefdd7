// Results as records for JSON, with what it takes to get the same digits again. `source` is the
// name under which a record shows the data.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sparserec/workbench/describe.hpp"
#include "sparserec/workbench/value.hpp"

#pragma GCC visibility push(default)
namespace sparserec::workbench {

/// In 16 hexadecimal digits.
std::string checksum_text(std::uint64_t checksum);

/// The version, the instruction set and the seed.
Record run_record(const Context& context);

Record evaluation_record(const std::string& source, const Evaluation& evaluation,
                         const Context& context = {});

std::vector<Record> trial_records(const Tuning& tuning, const Spelling& spelling = with_keywords);
Record tuning_record(const std::string& source, const Split& split, const Tuning& tuning,
                     const Context& context = {}, const Spelling& spelling = with_keywords);

}  // namespace sparserec::workbench
#pragma GCC visibility pop
