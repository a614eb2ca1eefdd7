#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sparserec/context.hpp"
#include "sparserec/parameter.hpp"
#include "sparserec/ratings.hpp"
#include "sparserec/read.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

/// One fold or several. Several are made on demand, so that cross-validation holds one at a time.
class Split {
 public:
  using MakeFold = std::function<Fold(std::size_t, const Context&)>;

  explicit Split(Fold fold, std::string spec = "given");
  Split(std::size_t size, MakeFold make_fold, std::string spec, std::optional<Ratings> whole = {});

  std::size_t size() const { return size_; }
  /// Counts from 0. The seed is the one that the split was made with, whatever `context` holds.
  Fold fold(std::size_t number, const Context& context = {}) const;
  /// Resolved, and it parses back.
  const std::string& spec() const { return spec_; }
  /// What was split, where that is more than the parts of a fold hold.
  const std::optional<Ratings>& whole() const { return whole_; }

 private:
  std::size_t size_;
  MakeFold make_fold_;
  std::string spec_;
  std::optional<Ratings> whole_;
};

/// A name that a split's SPEC may start with.
struct SplitKind {
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
};

std::span<const SplitKind> split_kinds();

/// The kind that `spec` names. Throws ErrorCode::invalid_argument for a SPEC that is wrong whatever
/// the data, so a caller can ask before reading any.
const SplitKind& split_kind(std::string_view spec);

/// Whether such a split tests on what came later: see Fold::cut_in_time.
bool is_chronological(std::string_view spec);

/// "backtest" for implicit feedback whose latest windows of time hold enough events, "last" for
/// ordered data without times, and otherwise "holdout".
std::string default_split(const Ratings& ratings, const Context& context = {});

/// Cuts the ratings as `spec` says, such as "kfold:folds=5". `time`, `last` and `backtest` cut the
/// events, and the others the matrix. The parts of each fold rebuild the input up to its window's
/// end, and depend on nothing but the ratings and `context.seed`. Given the only copy of the
/// ratings, a split with one fold frees them as it goes, and so takes far less memory.
Split split(Ratings ratings, std::string_view spec, const Context& context = {});

/// The folds that a folder holds: u1 to u5 of MovieLens 100K, a pair of training and test files, or
/// what write_split wrote. Each is read when it is asked for. "given:fold=2" takes only the second.
Split given_split(const std::filesystem::path& folder, std::string_view spec = "given",
                  const ReadOptions& options = {});

/// What read_fold gives, unless write_split wrote the two files as one fold. Then it is that fold,
/// with its interpretation, metadata and histories.
Fold given_fold(const std::filesystem::path& train, const std::filesystem::path& test,
                const ReadOptions& options = {}, const Context& context = {});

struct WrittenPart {
  std::size_t fold = 0;  ///< Counted from 1.
  std::string part;      ///< "train", "test" or "histories".
  std::filesystem::path path;
  Offset ratings = 0;
};

/// Writes each part's events as CSV under its original ids, with a record of what the values mean.
/// It replaces an earlier split in `folder` but no other file, and only once all is written.
std::vector<WrittenPart> write_split(const Split& split, const std::filesystem::path& folder,
                                     const Context& context = {});

}  // namespace sparserec
#pragma GCC visibility pop
