#include "terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>

#include "sparserec/workbench/value.hpp"

namespace sparserec::cli {
namespace {

using workbench::printable;

volatile std::sig_atomic_t interrupted = 0;
bool bar_is_shown = false;

}  // namespace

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
