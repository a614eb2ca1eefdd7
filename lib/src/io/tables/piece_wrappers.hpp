#pragma once

#include <deque>
#include <vector>

#include "io/tables/table.hpp"

namespace sparserec {

/// For a table that stands on another: assigns each of that one's pieces to a wrapper, and returns
/// those. Wrappers that are lacking are made from `shared`.
template <class Wrapper, class Shared>
std::vector<Piece*> wrap_pieces(std::vector<Piece*> pieces, std::deque<Wrapper>& wrappers,
                                Shared& shared) {
  while (wrappers.size() < pieces.size()) wrappers.emplace_back(shared);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    wrappers[i].assign(*pieces[i]);
    pieces[i] = &wrappers[i];
  }
  return pieces;
}

}  // namespace sparserec
