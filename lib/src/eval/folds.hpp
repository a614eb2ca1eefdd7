#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include "base/fail.hpp"
#include "base/function_ref.hpp"
#include "base/settings.hpp"
#include "eval/protocol.hpp"

namespace sparserec {

/// A window of a backtest may have nothing to judge, as when it holds only repeats. It is then left
/// out, unless all of them are.
class JudgeableFolds {
 public:
  JudgeableFolds(std::size_t folds, const Context& context) : folds_(folds), context_(context) {}

  /// Takes each fold in turn.
  std::optional<Protocol> prepare(Fold fold, FunctionRef<Protocol(Fold)> make) {
    const bool is_window = spec_name(fold.cut_in_time) == "backtest";
    ++seen_;
    try {
      return make(std::move(fold));
    } catch (const Error& error) {
      if (!is_window || error.code() != ErrorCode::bad_data || ++skipped_ == folds_) throw;
      context_.notify(fmt::format("window {} is left out: {}", seen_, error.message().marked()));
      return std::nullopt;
    }
  }

 private:
  std::size_t folds_;
  const Context& context_;
  std::size_t seen_ = 0;
  std::size_t skipped_ = 0;
};

}  // namespace sparserec
