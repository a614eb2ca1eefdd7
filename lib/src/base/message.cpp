#include "sparserec/message.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

namespace sparserec {

Message::Message(std::string marked) : marked_(std::move(marked)) {
  assign(spell([](const OptionMention& option) {
    return option.value.empty() ? option.name : option.name + '=' + option.value;
  }));
}

Message Message::routine(std::string marked) {
  Message message(std::move(marked));
  message.is_routine_ = true;
  return message;
}

std::vector<OptionMention> Message::options() const {
  std::vector<OptionMention> found;
  spell([&](const OptionMention& option) { return found.emplace_back(option).name; });
  return found;
}

std::string Message::spell(const std::function<std::string(const OptionMention&)>& spelling) const {
  constexpr std::string_view open = "⟦";
  constexpr std::string_view close = "⟧";
  std::string text;
  std::string_view rest = marked_;
  for (std::size_t end = 0; (end = rest.find(close)) != npos;
       rest.remove_prefix(end + close.size())) {
    const std::size_t begin = rest.rfind(open, end);
    const std::string_view inside = rest.substr(0, end).substr(std::min(begin, end));
    const std::size_t name_end =
        inside.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", open.size());
    if (begin == npos || inside == open || name_end == open.size() ||
        (name_end != npos && inside[name_end] != '=')) {
      text += rest.substr(0, end + close.size());
      continue;
    }
    text += rest.substr(0, begin);
    text += spelling({std::string(inside.substr(0, name_end).substr(open.size())),
                      std::string(name_end == npos ? "" : inside.substr(name_end + 1))});
  }
  return text.append(rest);
}

}  // namespace sparserec
