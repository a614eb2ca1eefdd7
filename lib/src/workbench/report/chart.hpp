// Charts as inline SVG. The page's style sheet gives their classes a look.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sparserec/evaluate.hpp"

namespace sparserec::workbench {

/// Text for an element or a quoted attribute of HTML. Control codes show as escapes.
std::string escaped(std::string_view text);

inline constexpr std::size_t grey = 7;

/// The class that gives a model its colour throughout the page.
std::string colour_class(std::size_t result);

struct Mark {
  double x = 0;
  Interval y;  ///< Bounds of NaN are not drawn.
};

struct Series {
  std::string label;
  std::size_t colour = 0;
  std::vector<Mark> marks;  ///< At least one, by x.
};

struct ChartAxis {
  std::string title;
  bool is_logarithmic = false;  ///< Its values are then positive.
};

/// A row for each series, with the value and the interval of its first mark.
std::string interval_chart(std::span<const Series> rows, const std::string& title);

/// Each series is a labelled point, or a line within the band of its intervals.
std::string xy_chart(std::span<const Series> series, const ChartAxis& x_axis,
                     const ChartAxis& y_axis);

}  // namespace sparserec::workbench
