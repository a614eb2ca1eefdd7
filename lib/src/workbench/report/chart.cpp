#include "workbench/report/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sparserec/workbench/value.hpp"

namespace sparserec::workbench {
namespace {

constexpr double width = 520;
constexpr double right_edge = width - 14;
constexpr double top_edge = 12;
constexpr double below_axis = 44;
constexpr double letter_width = 6.8;
constexpr double line_height = 14;
constexpr std::size_t longest_label = 26;

/// Maps values to pixels, with a little room at both ends.
class AxisScale {
 public:
  AxisScale(const std::vector<double>& values, bool is_logarithmic, double from, double to)
      : is_logarithmic_(is_logarithmic), from_(from), to_(to) {
    for (const double value : values) {
      low_ = std::fmin(low_, flat(value));
      high_ = std::fmax(high_, flat(value));
    }
    const double room = std::max(0.07 * (high_ - low_), is_logarithmic ? 0.08 : 1e-4 * (high_ + 1));
    low_ -= room;
    high_ += room;
  }

  double operator()(double value) const {
    return std::lerp(from_, to_, (flat(value) - low_) / (high_ - low_));
  }

  /// Round values, about five.
  std::vector<double> ticks() const {
    std::vector<double> ticks;
    if (is_logarithmic_) {
      for (int power = std::floor(low_); power <= high_; ++power) {
        for (const int digit : {1, 2, 5}) {
          const double at = power + std::log10(digit);
          if (at >= low_ && at <= high_ && (digit == 1 || high_ - low_ < 3)) {
            ticks.push_back(std::pow(10, at));
          }
        }
      }
      return ticks;
    }
    const double rough = (high_ - low_) / 6;
    const double unit = std::pow(10, std::floor(std::log10(rough)));
    const double step = unit * (rough > 5 * unit ? 10 : rough > 2 * unit ? 5 : 2);
    for (int n = std::ceil(low_ / step); n * step <= high_; ++n) ticks.push_back(n * step);
    return ticks;
  }

 private:
  double flat(double value) const { return is_logarithmic_ ? std::log10(value) : value; }

  bool is_logarithmic_;
  double from_;
  double to_;
  double low_ = NAN;
  double high_ = NAN;
};

std::string shortened(const std::string& label) {
  std::size_t letters = 0;
  for (std::size_t at = 0; at < label.size(); ++at) {
    const bool starts_letter = (static_cast<unsigned char>(label[at]) & 0xC0) != 0x80;
    if (starts_letter && ++letters == longest_label) return label.substr(0, at) + "…";
  }
  return label;
}

double label_width(const std::string& label) {
  return letter_width * display_width(printable(shortened(label)));
}

std::string text(std::string_view style, double x, double y, std::string_view content) {
  return fmt::format(R"(<text class="{}" x="{:.1f}" y="{:.1f}">{}</text>)", style, x, y + 4,
                     escaped(content));
}

/// Nothing where an interval has no bounds.
std::string line(std::string_view style, double x1, double y1, double x2, double y2) {
  if (std::isnan(x1 + y1 + x2 + y2)) return "";
  return fmt::format(R"(<path class="{}" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"/>)", style, x1, y1, x2,
                     y2);
}

std::string dot(double x, double y, double radius, const std::string& label, double value) {
  return fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"><title>{} {:.5g}</title></circle>)",
                     x, y, radius, escaped(label), value);
}

std::string group(const Series& series, const std::string& content) {
  return fmt::format("<g class=\"{}\">{}</g>\n", colour_class(series.colour), content);
}

std::string picture(const std::string& title, double bottom, const std::string& content) {
  return fmt::format("<svg viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"{}\">\n{}</svg>", width,
                     bottom + below_axis, escaped(title), content);
}

std::string bottom_axis(const AxisScale& x, const std::string& title, double left, double bottom) {
  std::string svg = line("axis", left, bottom, right_edge, bottom);
  for (const double tick : x.ticks()) {
    svg += line("grid", x(tick), top_edge, x(tick), bottom);
    svg += text("tick middle", x(tick), bottom + 13, fmt::format("{:g}", tick));
  }
  return svg + text("middle", (left + right_edge) / 2, bottom + 33, title) + '\n';
}

std::string left_axis(const AxisScale& y, const std::string& title, double left, double bottom) {
  std::string svg =
      "<g transform=\"rotate(-90)\">" + text("middle", -(top_edge + bottom) / 2, 8, title) + "</g>";
  for (const double tick : y.ticks()) {
    svg += line("grid", left, y(tick), right_edge, y(tick));
    svg += text("tick end", left - 6, y(tick), fmt::format("{:g}", tick));
  }
  return svg + '\n';
}

std::vector<double> values_and_bounds(std::span<const Series> series) {
  std::vector<double> values;
  for (const Series& one : series) {
    for (const Mark& mark : one.marks) {
      values.insert(values.end(), {mark.y.value, mark.y.low, mark.y.high});
    }
  }
  return values;
}

std::string trace(const Series& series, const AxisScale& x, const AxisScale& y) {
  const auto point = [&](const Mark& mark, double value) {
    return fmt::format("{:.1f},{:.1f} ", x(mark.x), y(std::isnan(value) ? mark.y.value : value));
  };
  std::string middle;
  std::string band;
  std::string dots;
  for (const Mark& mark : series.marks) {
    middle += point(mark, mark.y.value);
    band.insert(0, point(mark, mark.y.low)).append(point(mark, mark.y.high));
    dots += dot(x(mark.x), y(mark.y.value), series.marks.size() > 20 ? 2.5 : 4.5, series.label,
                mark.y.value);
  }
  const Mark& first = series.marks.front();
  if (series.marks.size() == 1) {
    return line("whisker", x(first.x), y(first.y.low), x(first.x), y(first.y.high)) + dots;
  }
  return fmt::format(R"(<polygon points="{}"/><polyline points="{}"/>{})", band, middle, dots);
}

/// Sets each label at the nearest place beside its point that no point or label has taken.
class Labeller {
 public:
  explicit Labeller(double bottom) : bottom_(bottom) {}

  void avoid(double x, double y) { taken_.push_back({x - 5, x + 5, y}); }

  std::string place(const std::string& label, double x, double y) {
    const double length = label_width(label);
    for (const double shift : {0.0, -1.0, 1.0, -2.0, 2.0, -3.0, 3.0}) {
      for (const double left : {x + 9, x - 9 - length}) {
        const Box box{left, left + length, y + shift * line_height};
        if (!is_free(box)) continue;
        taken_.push_back(box);
        return left > x ? text("label", box.left, box.y, shortened(label))
                        : text("label end", box.right, box.y, shortened(label));
      }
    }
    return "";  // Its colour and its tooltip remain.
  }

 private:
  struct Box {
    double left;
    double right;
    double y;
  };

  bool is_free(const Box& box) const {
    const auto overlaps = [&](const Box& other) {
      return box.left < other.right && other.left < box.right &&
             std::abs(box.y - other.y) < line_height - 1;
    };
    return box.left > 60 && box.right < width && box.y > 4 && box.y < bottom_ - 6 &&
           std::ranges::none_of(taken_, overlaps);
  }

  double bottom_;
  std::vector<Box> taken_;
};

}  // namespace

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : printable(text)) {
    const bool is_markup = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    html += is_markup ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return html;
}

std::string colour_class(std::size_t result) { return fmt::format("c{}", result % 8); }

std::string interval_chart(std::span<const Series> rows, const std::string& title) {
  const double row_height = std::clamp(190.0 / rows.size(), 24.0, 48.0);
  const double bottom = top_edge + row_height * rows.size();
  double left = 0;
  for (const Series& row : rows) left = std::clamp(label_width(row.label) + 14, left, width / 2);
  const AxisScale x(values_and_bounds(rows), false, left, right_edge);
  std::string svg = bottom_axis(x, title, left, bottom);
  for (std::size_t r = 0; r < rows.size(); ++r) {
    const Interval& value = rows[r].marks.front().y;
    const double y = top_edge + row_height * (r + 0.5);
    svg += group(rows[r], text("label end", left - 10, y, shortened(rows[r].label)) +
                              line("whisker", x(value.low), y, x(value.high), y) +
                              dot(x(value.value), y, 4.5, rows[r].label, value.value));
  }
  return picture(title, bottom, svg);
}

std::string xy_chart(std::span<const Series> series, const ChartAxis& x_axis,
                     const ChartAxis& y_axis) {
  constexpr double left = 62;
  constexpr double bottom = 202;
  std::vector<double> xs;
  for (const Series& one : series) {
    for (const Mark& mark : one.marks) xs.push_back(mark.x);
  }
  const AxisScale x(xs, x_axis.is_logarithmic, left, right_edge);
  const AxisScale y(values_and_bounds(series), y_axis.is_logarithmic, bottom, top_edge);
  Labeller labeller(bottom);
  for (const Series& one : series) {
    for (const Mark& mark : one.marks) labeller.avoid(x(mark.x), y(mark.y.value));
  }
  std::string svg =
      left_axis(y, y_axis.title, left, bottom) + bottom_axis(x, x_axis.title, left, bottom);
  for (const Series& one : series) {
    const Mark& last = one.marks.back();
    svg += group(one, trace(one, x, y) + labeller.place(one.label, x(last.x), y(last.y.value)));
  }
  return picture(y_axis.title + " against " + x_axis.title, bottom, svg);
}

}  // namespace sparserec::workbench
