#pragma once

#include <memory>
#include <mutex>
#include <optional>

namespace sparserec {

/// A value that is made when it is first needed, on whichever thread that is. Copies share it.
template <class T>
class Lazy {
 public:
  template <class Make>
  const T& get(const Make& make) const {
    const std::lock_guard lock(state_->mutex);
    if (!state_->value) state_->value.emplace(make());
    return *state_->value;
  }

 private:
  struct State {
    std::mutex mutex;
    std::optional<T> value;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace sparserec
