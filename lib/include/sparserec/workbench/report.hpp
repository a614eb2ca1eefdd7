// An evaluation as a web page.
#pragma once

#include <string>

#include "sparserec/workbench/describe.hpp"

#pragma GCC visibility push(default)
namespace sparserec::workbench {

/// One page of HTML that needs no other file and runs no script. It computes the first fold's
/// spectrum and, unless the models differ by rank or epochs, a sweep over ranks.
std::string report_page(const std::string& title, const Split& split,
                        const EvaluationOptions& options, const Evaluation& evaluation,
                        const Context& context = {}, const Spelling& spelling = with_keywords);

/// Whether a file that starts with this text is such a page.
bool is_report_page(std::string_view start);

}  // namespace sparserec::workbench
#pragma GCC visibility pop
