// An evaluation as a web page.
#pragma once

#include <filesystem>
#include <string>

#include "sparserec/output_file.hpp"
#include "sparserec/workbench/describe.hpp"

#pragma GCC visibility push(default)
namespace sparserec::workbench {

/// One page of HTML that needs no other file and runs no script. It computes the first fold's
/// spectrum and, unless the models differ by rank or epochs, a sweep over ranks.
std::string report_page(const std::string& title, const Split& split,
                        const EvaluationOptions& options, const Evaluation& evaluation,
                        const Context& context = {}, const Spelling& spelling = with_keywords);

/// The same page with only what the evaluation holds already, which takes no time.
std::string summary_page(const std::string& title, const EvaluationOptions& options,
                         const Evaluation& evaluation, const Context& context = {});

/// Whether a file that starts with this text is such a page.
bool is_report_page(std::string_view start);

/// For a path that ends in .html. A page that shows some users' histories is no more readable than
/// the data.
OutputOptions report_output(const std::filesystem::path& path, const Evaluation& evaluation,
                            const Context& context = {});

}  // namespace sparserec::workbench
#pragma GCC visibility pop
