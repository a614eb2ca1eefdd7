// What an ensemble knows of each item, whoever asks. Time is counted in paces.
#pragma once

#include <cstdint>
#include <vector>

#include "base/matrix.hpp"
#include "data/arrays.hpp"
#include "recommend/training_data.hpp"

namespace sparserec {

/// All but the last are logarithms.
enum ItemSignal : std::uint8_t {
  item_users,     ///< Its users,
  item_users_16,  ///< with a half-life of 16 paces, and so on down.
  item_users_4,
  item_users_1,
  item_users_quarter,
  item_users_sixteenth,
  item_light_users,  ///< The same, where a user of n items counts 1 / √n.
  item_light_users_1,
  item_light_users_sixteenth,
  item_age,
  item_idle_time,
  item_return_rate,
  item_is_unrated,
  item_signal_count,
};

struct ItemSignals {
  /// `days` is the pace; at 0, times are ignored. Counts are multiplied by `share`, which puts all
  /// the users on the scale of a sample of them.
  ItemSignals(const TrainingData& data, double days, double share, const Context& context);

  Matrix values;         ///< items × ItemSignal. Over the rated items, each has a mean of 0.
  Arrays for_histories;  ///< What HistorySignals opens.
};

inline double item_signals_memory(const TrainingData& data) { return 220.0 * data.items(); }

}  // namespace sparserec
