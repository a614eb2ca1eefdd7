// Which items a list may hold. docs/filters.md is the manual.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sparserec {
struct CompiledFilter;
}

#pragma GCC visibility push(default)
namespace sparserec {

/// All of them must hold.
struct FilterRules {
  /// As in ListOptions.
  std::optional<std::vector<std::string>> only = {};
  std::vector<std::string> exclude = {};
  /// On the items' labels: "genres=Horror", "genres=Horror|Thriller" for either, or "brand!=Acme".
  std::vector<std::string> where = {};
  /// "brand=2": at most so many items of a list share a label, taken greedily from the top.
  std::vector<std::string> max_per = {};
};

/// Rules that Model::compile has prepared for one model, which the filter keeps alive. It is
/// immutable, cheap to copy, and safe to share between threads. By default it admits everything.
class ItemFilter {
 public:
  ItemFilter() = default;

  // For the library's own use.
  explicit ItemFilter(std::shared_ptr<const CompiledFilter> compiled)
      : compiled_(std::move(compiled)) {}
  const CompiledFilter* compiled() const { return compiled_.get(); }

 private:
  std::shared_ptr<const CompiledFilter> compiled_;
};

}  // namespace sparserec
#pragma GCC visibility pop
