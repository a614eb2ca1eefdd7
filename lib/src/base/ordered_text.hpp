#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/function_ref.hpp"
#include "base/parallel.hpp"

namespace sparserec {

/// The blocks whose text write_in_order holds at once.
inline std::size_t blocks_in_hand(const Context& context) { return 8 * worker_count(context); }

/// Has `format` append the text of each block of a loop, in parallel, and gives it to `write` in
/// order, on the calling thread.
inline void write_in_order(const Context& context, std::size_t count, std::size_t grain,
                           FunctionRef<void(Block, std::string&)> format,
                           FunctionRef<void(std::string_view)> write, std::string_view task) {
  std::vector<std::string> texts(blocks_in_hand(context));
  const std::size_t round = texts.size() * grain;
  for (std::size_t first = 0; first < count; first += round) {
    checkpoint(context, {task, first, count});
    parallel_for(context, std::min(round, count - first), grain, [&](Block block) {
      // A local, since neighbours in `texts` share a cache line.
      std::string text = std::move(texts[block.number]);
      format({first + block.begin, first + block.end, first / grain + block.number, block.worker},
             text);
      texts[block.number] = std::move(text);
    });
    for (std::string& text : texts) {
      write(text);
      text.clear();
    }
  }
  checkpoint(context, {task, count, count});
}

}  // namespace sparserec
