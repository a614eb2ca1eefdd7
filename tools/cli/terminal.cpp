#include "terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <utf8proc.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>

namespace sparserec::cli {
namespace {

volatile std::sig_atomic_t interrupted = 0;
bool bar_is_shown = false;

/// Calls `visit(code point, its bytes)`; an invalid byte has the code point -1.
template <class Visit>
void for_each_character(std::string_view text, const Visit& visit) {
  while (!text.empty()) {
    utf8proc_int32_t code = -1;
    const auto* const bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
    const auto size = std::max<utf8proc_ssize_t>(1, utf8proc_iterate(bytes, text.size(), &code));
    visit(code, text.substr(0, size));
    text.remove_prefix(size);
  }
}

bool is_control(utf8proc_int32_t code) {
  const bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return reorders || utf8proc_category(code) == UTF8PROC_CATEGORY_CC;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  for_each_character(text, [&](utf8proc_int32_t code, std::string_view bytes) {
    if (code >= 0 && !is_control(code)) {
      shown += bytes;
      return;
    }
    for (const unsigned char byte : bytes) shown += fmt::format("\\x{:02x}", byte);
  });
  return shown;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  for_each_character(text, [&](utf8proc_int32_t code, std::string_view /*bytes*/) {
    width += utf8proc_charwidth(code);
  });
  return width;
}

std::string with_flags(const Message& message) {
  return message.spell([](OptionMention option) {
    std::ranges::replace(option.name, '_', '-');
    return "--" + option.name + (option.value.empty() ? "" : " " + option.value);
  });
}

void print_message(std::string_view message) {
  clear_progress();
  std::fflush(stdout);
  std::fputs(fmt::format("sparserec: {}\n", printable(message)).c_str(), stderr);
}

void show_progress(const Progress& progress) {
  using Clock = std::chrono::steady_clock;
  static const bool is_terminal = isatty(STDERR_FILENO) != 0;
  static Clock::time_point last_drawn = Clock::now();
  if (!is_terminal || Clock::now() - last_drawn < std::chrono::milliseconds(100)) return;
  last_drawn = Clock::now();

  std::string state = std::to_string(progress.done);
  if (progress.total > 0) {
    constexpr int width = 24;
    const double share = std::min(1.0, static_cast<double>(progress.done) / progress.total);
    state = fmt::format("[{:<{}}] {:3.0f}%", std::string(static_cast<int>(share * width), '#'),
                        width, 100 * share);
  }
  std::fputs(fmt::format("\r\x1b[K{:.44} {}", printable(progress.task), state).c_str(), stderr);
  bar_is_shown = true;
}

void clear_progress() {
  if (bar_is_shown) std::fputs("\r\x1b[K", stderr);
  bar_is_shown = false;
}

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { interrupted = 1; };
  action.sa_flags = SA_RESETHAND;
  sigaction(SIGINT, &action, nullptr);
}

bool was_interrupted() { return interrupted != 0; }

}  // namespace sparserec::cli
