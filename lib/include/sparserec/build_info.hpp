#pragma once

#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace sparserec {

std::string_view version();

/// The vector instructions that the kernels use on this processor, such as "AVX2". Results are
/// equal bit for bit within one version and instruction set.
std::string instruction_set();

/// Those that this build and this processor share, best first.
std::vector<std::string> instruction_sets();

/// Chooses one of them, so that different processors give equal bits. The choice holds for the
/// whole process, and for any other use of Highway in it: make it before other threads call the
/// library.
void use_instruction_set(std::string_view name);

}  // namespace sparserec
#pragma GCC visibility pop
