#pragma once

#include <string>
#include <string_view>

#pragma GCC visibility push(default)
namespace sparserec {

std::string_view version();

/// The vector instructions that the kernels use on this processor, such as "AVX2". Results are
/// equal bit for bit within one version and instruction set.
std::string instruction_set();

}  // namespace sparserec
#pragma GCC visibility pop
