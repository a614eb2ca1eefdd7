#pragma once

#include <vector>

#include "eval/protocol.hpp"

namespace sparserec {

/// A few returning users of a fold, with their histories and the lists that they were given.
class Examples {
 public:
  explicit Examples(const Protocol& protocol);

  /// One list for each of the protocol's listed users, or none.
  void add(const Lists& lists, std::size_t result);
  std::vector<ExampleUser> take() && { return std::move(users_); }

 private:
  std::string name(Index item) const;

  const Protocol& protocol_;
  Texts titles_;
  std::vector<std::size_t> places_;  // Among the listed users.
  std::vector<ExampleUser> users_;
};

}  // namespace sparserec
