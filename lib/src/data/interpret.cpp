#include "data/interpret.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/all_reduce.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "data/counts.hpp"

namespace sparserec {
namespace {

using Bins = std::span<const ValueRange>;

constexpr std::size_t value_grain = 1 << 18;

template <class Predicate>
Offset count_where(Bins bins, const Predicate& holds) {
  Offset count = 0;
  for (const ValueRange& bin : bins) count += holds(bin) ? bin.count : 0;
  return count;
}

Offset total(Bins bins) {
  return count_where(bins, [](const ValueRange&) { return true; });
}

/// How many bins at one end, where `end` starts, hold strays: a handful of values beyond a step of
/// the scale that is far more common, or else far beyond all the rest.
template <class Iterator>
std::size_t stray_bins(const Iterator& end, Bins bins) {
  const Offset size = total(bins);
  if (size < 50) return 0;
  const Offset handful = std::max<Offset>(size < 200 ? 1 : 3, size / 10000);
  std::size_t found = 0;
  Offset outside = 0;
  for (std::size_t i = 0; i + 2 < bins.size() && (outside += end[i].count) <= handful; ++i) {
    const ValueRange& inner = end[i + 1];
    const float value = end[i].low;
    const double gap = std::abs(double{value} - inner.low);
    const bool is_usual_end = gap <= 1 && (value == 1 || value == 5 || value == 10);
    const bool is_past_step = inner.is_single() && inner.count >= 5 * outside && !is_usual_end;
    const bool is_far = gap > 2 * std::abs(double{inner.low} - end[bins.size() - 1].low);
    if (is_past_step || is_far) found = i + 1;
  }
  return found;
}

Scale infer_scale(Bins bins) {
  bins = bins.first(bins.size() - stray_bins(bins.rbegin(), bins));
  bins = bins.subspan(stray_bins(bins.begin(), bins));
  return {bins.front().low, bins.back().high};
}

/// Where the top third starts: at the next whole or half step if the scale has them, or else to
/// four digits of the scale's length.
float top_third(Scale scale, Bins bins) {
  const double start = (scale.min + 2.0 * scale.max) / 3;
  for (const double step : {1.0, 0.5}) {
    const Offset off_step = count_where(bins, [&](const ValueRange& bin) {
      return bin.low >= scale.min && bin.high <= scale.max &&
             (!bin.is_single() || std::fmod(bin.low, step) != 0);
    });
    if (off_step == 0) return std::min<float>(std::ceil(start / step) * step, scale.max);
  }
  const double unit = std::pow(10, std::floor(std::log10(double{scale.max} - scale.min)) - 3);
  return static_cast<float>(unit > 0 ? std::round(start / unit) * unit : start);
}

/// Whether a scale of many steps starts with a 0 that is the commonest by more than chance.
bool zero_dominates(Bins bins) {
  if (bins.size() < 5 || bins.front().low != 0) return false;
  const double zeros = bins.front().count;
  const double next = std::ranges::max(bins.subspan(1), {}, &ValueRange::count).count;
  return zeros - next > 1.5 * std::sqrt(zeros + next);
}

/// A conventional mark for no value, such as 99, that is much more common than any rating.
const ValueRange* find_missing_mark(Bins bins) {
  const auto top = std::ranges::max_element(bins, {}, &ValueRange::count);
  const float size = std::abs(top->low);
  if (bins.size() < 3 || !top->is_single() || (size != 99 && size != 999 && size != 9999)) {
    return nullptr;
  }
  const Offset near = count_where(bins, [&](const ValueRange& bin) {
    return &bin != &*top && std::abs(bin.low - top->low) < size / 4;
  });
  return top->count >= 3 && top->count > 4 * near ? &*top : nullptr;
}

/// A common value at one end that a gap sets apart from the rest, as -1 is from 1 to 10.
const ValueRange* find_value_apart(Bins bins) {
  const Offset size = total(bins);
  if (size < 50 || bins.size() < 4) return nullptr;
  for (const bool is_lowest : {true, false}) {
    const ValueRange& end = is_lowest ? bins.front() : bins.back();
    const Bins rest = is_lowest ? bins.subspan(1) : bins.first(bins.size() - 1);
    if (!end.is_single() || end.count <= std::max<Offset>(4, size / 10000)) continue;
    const double length = double{rest.back().high} - rest.front().low;
    const double gap =
        is_lowest ? double{rest.front().low} - end.low : double{end.low} - rest.back().high;
    double step = length / 20;
    double least_step = length;
    for (std::size_t i = 1; i < rest.size(); ++i) {
      step = std::max(step, double{rest[i].low} - rest[i - 1].high);
      least_step = std::min(least_step, double{rest[i].low} - rest[i - 1].high);
    }
    // Weights such as 1, 2, 3, 5 and 10 are no scale that a value could stand apart from.
    const bool is_scale =
        rest.size() > 21 || step < (end.low > 0 && end.low < 99 ? 1.5 : 3.5) * least_step;
    const bool is_usual_end = gap <= length && (end.low == 1 || end.low == 5 || end.low == 10);
    const bool is_only_negative = end.low < 0 && rest.front().low >= 0 && length >= -4 * end.low;
    if (is_only_negative || (is_scale && gap > 1.5 * step && !is_usual_end)) return &end;
  }
  return nullptr;
}

/// The doubt about a value that may be a mark and no rating, unless the options settle it.
std::optional<Message> doubt_mark(Bins bins, const ValueOptions& options) {
  if (const ValueRange* const mark = find_missing_mark(bins); mark != nullptr && !options.scale) {
    return fmt::format(
        "{0} is by far the commonest value, and may not be a rating. Give ⟦missing={0}⟧ if it "
        "means not seen, ⟦unrated={0}⟧ if it means seen but not rated, or else ⟦scale⟧",
        mark->low);
  }
  if (!options.zero && zero_dominates(bins)) {
    return fmt::format(
        "0 is the commonest value ({} of {}), and may not be a rating. Give ⟦zero=unrated⟧ if it "
        "means seen but not rated, ⟦missing=0⟧ if it means not seen, or ⟦zero=rating⟧",
        bins.front().count, total(bins));
  }
  const ValueRange* const apart = find_value_apart(bins);
  if (apart == nullptr || (apart->low == 0 && options.zero) ||
      (options.scale && options.scale->clip(apart->low) == apart->low)) {
    return std::nullopt;
  }
  return fmt::format(
      "{0} is set apart from the other values, and may not be a rating ({1} of {2}). Give "
      "⟦unrated={0}⟧ if it means seen but not rated, ⟦missing={0}⟧ if it means not seen, or "
      "⟦scale={3},{4}⟧ if it is a rating",
      apart->low, apart->count, total(bins), bins.front().low, bins.back().high);
}

void examine_ratings(Ratings::Contents& contents, Bins bins, const Context& context) {
  const ValueOptions& options = contents.options;
  const Interpretation& meaning = contents.interpretation;
  Provenance& provenance = contents.provenance;
  const Offset size = total(bins);
  const auto count = [&, values = contents.merged.entries.values](const auto& holds) {
    const auto own = parallel_sum<Offset>(context, values.size(), value_grain, [&](Block block) {
      return std::ranges::count_if(values.subspan(block.begin, block.size()), holds);
    });
    return total_count(own, context);
  };
  const Offset outside =
      count([&](float value) { return value < meaning.scale.min || value > meaning.scale.max; });
  const Offset liked = count([&](float value) { return value >= meaning.liked; });
  if (options.scale && outside > std::min<Offset>(size / 2, std::max<Offset>(size / 10, 10))) {
    provenance.doubts.emplace_back(fmt::format(
        "{} of {} ratings are outside the scale {} to {}: they run from {} to {}. Correct ⟦scale⟧, "
        "name a mark for no rating with ⟦unrated⟧ or ⟦missing⟧, or give ⟦feedback=implicit⟧ if "
        "they "
        "are counts",
        outside, size, meaning.scale.min, meaning.scale.max, bins.front().low, bins.back().high));
  } else if (outside > 0) {
    provenance.notes.push_back(fmt::format(
        "ratings outside the scale {} to {}: {} (values run from {} to {}). They are kept, and do "
        "not move the scale; ⟦scale⟧ sets it",
        meaning.scale.min, meaning.scale.max, outside, bins.front().low, bins.back().high));
  }
  if (!provenance.doubts.empty()) return;  // The file's own doubt may explain the values.
  if (const std::optional<Message> doubt = doubt_mark(bins, options)) {
    provenance.doubts.push_back(*doubt);
  } else if (!options.liked && size >= 100 && liked * 50 < size) {
    provenance.doubts.push_back(
        fmt::format("only {} of {} ratings are liked ({} and up, the top third of {} to {}). Give "
                    "⟦feedback=implicit⟧ if the values are counts, or else ⟦liked⟧ with the lowest "
                    "liked rating",
                    liked, size, meaning.liked, meaning.scale.min, meaning.scale.max));
  }
}

void examine_counts(Provenance& provenance, Bins bins, const ValueOptions& options) {
  if (!provenance.doubts.empty()) return;
  if (bins.front().low < 0) {
    provenance.doubts.push_back(
        fmt::format("the values are read as counts, but go down to {}. Give ⟦returns=net⟧ if "
                    "those are returns, or ⟦feedback=explicit⟧ if the values are ratings",
                    bins.front().low));
  } else if (bins.front().low == 0 && !options.zero) {
    (options.feedback ? provenance.notes : provenance.doubts)
        .push_back(
            fmt::format("counts of 0 are read as interactions, and there are {}. Give ⟦missing=0⟧ "
                        "to leave them out, or ⟦zero=unrated⟧ to count each once",
                        bins.front().count));
  }
}

/// The bins of all processes' values.
std::vector<ValueRange> all_bins(std::span<const float> values, const Context& context) {
  std::vector<std::vector<ValueRange>> parts(block_count(values.size(), value_grain));
  parallel_for(context, values.size(), value_grain, [&](Block block) {
    parts[block.number] = bin_values(values.subspan(block.begin, block.size()));
  });
  std::vector<ValueRange> own;
  for (const Bins part : parts) own.insert(own.end(), part.begin(), part.end());
  std::vector<ValueRange> all = all_gather(context, std::move(own));
  std::ranges::sort(all, {}, &ValueRange::low);
  const auto key = [](const ValueRange& bin) {
    return std::bit_cast<std::uint32_t>(bin.low) >> 16;
  };
  std::vector<ValueRange> merged;
  for (const ValueRange& bin : all) {
    if (merged.empty() || key(merged.back()) != key(bin)) merged.push_back({bin.low, bin.high});
    merged.back().high = std::max(merged.back().high, bin.high);
    merged.back().count += bin.count;
  }
  return merged;
}

}  // namespace

std::vector<ValueRange> bin_values(std::span<const float> values) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  std::array<std::vector<ValueRange>, 256> pages;  // By a value's top byte, made when first used.
  for (const float stored : values) {
    if (!is_rated(stored)) continue;
    const float value = stored + 0.0F;  // Turns -0 into 0.
    const auto bits = std::bit_cast<std::uint32_t>(value);
    std::vector<ValueRange>& page = pages[bits >> 24];
    if (page.empty()) page.assign(256, {infinity, -infinity, 0});
    page[bits >> 16 & 0xFF].add(value);
  }
  std::vector<ValueRange> all;
  for (const std::vector<ValueRange>& page : pages) {
    for (const ValueRange& bin : page) {
      if (bin.count > 0) all.push_back(bin);
    }
  }
  std::ranges::sort(all, {}, &ValueRange::low);
  return all;
}

void validate(const ValueOptions& options) {
  if (const auto scale = options.scale;
      scale &&
      (!std::isfinite(scale->min) || !std::isfinite(scale->max) || scale->min >= scale->max)) {
    fail(ErrorCode::invalid_argument, "a scale must rise, as 1 to 5 does; got {} to {}", scale->min,
         scale->max);
  }
  if (options.returns && options.feedback == Feedback::explicit_ratings) {
    fail(ErrorCode::invalid_argument, "⟦returns⟧ is for counts, not for ⟦feedback=explicit⟧");
  }
  if (options.liked && !std::isfinite(*options.liked)) {
    fail(ErrorCode::invalid_argument, "the lowest liked rating must be a finite number");
  }
}

void interpret(Ratings::Contents& contents, const Context& context) {
  const ValueOptions& options = contents.options;
  const std::vector<ValueRange> bins = all_bins(contents.merged.entries.values, context);
  Interpretation& meaning = contents.interpretation;
  if (bins.empty()) {
    meaning.scale = options.scale.value_or(Scale{});
    meaning.liked = options.liked.value_or(meaning.scale.max);
  } else if (meaning.is_explicit()) {
    meaning.scale = options.scale.value_or(infer_scale(bins));
    meaning.liked = options.liked.value_or(top_third(meaning.scale, bins));
    examine_ratings(contents, bins, context);
  } else {
    meaning.scale = {bins.front().low, bins.back().high};
    meaning.liked = meaning.scale.min;
    examine_counts(contents.provenance, bins, options);
  }
}

void require_no_doubts(const Ratings& ratings) {
  std::string all;
  for (const Message& doubt : ratings.provenance().doubts)
    all += (all.empty() ? "" : " ") + doubt.marked();
  if (!all.empty()) throw Error(ErrorCode::bad_data, all);
}

}  // namespace sparserec
