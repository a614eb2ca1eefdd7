#include "sparserec/cluster.hpp"

#include <algorithm>
#include <string>

namespace sparserec {
namespace {

/// The status of a process that has not failed. A sum adds its length to the last.
enum Step : std::uint64_t { finishing, exchanging, summing };

Partners to_root(int sender, int own) {
  return {own == sender ? 0 : Partners::nobody, own == 0 ? sender : Partners::nobody};
}

}  // namespace

void Transport::funnel(std::string_view bytes, const std::function<void(std::string_view)>& take) {
  constexpr std::size_t piece_bytes = 1 << 22;
  const bool is_root = number() == 0;
  std::vector<double> sizes(size());
  sizes[number()] = bytes.size();
  sum(sizes);
  if (is_root) take(bytes);
  for (int sender = 1; sender < size(); ++sender) {
    for (std::size_t at = 0; at < sizes[sender]; at += piece_bytes) {
      const std::string_view sent = sender == number() ? bytes.substr(at, piece_bytes) : "";
      const std::vector<char> piece = exchange<char>(to_root(sender, number()), sent);
      if (is_root) take({piece.data(), piece.size()});
    }
  }
}

// The status of a process that has failed is −1 − its error's code.
void Cluster::check_status(std::uint64_t step, const std::optional<Error>& failure) {
  if (failure_) throw Error(*failure_);
  std::vector<double> statuses(size());
  statuses[number()] = failure ? -1.0 - static_cast<int>(failure->code()) : step;
  transport_->sum(statuses);

  const auto failed = std::ranges::find_if(statuses, [](double status) { return status < 0; });
  if (failed != statuses.end()) {
    const std::vector<char> message = transport_->exchange<char>(
        to_root(failed - statuses.begin(), number()), failure ? failure->message().marked() : "");
    failure_.emplace(static_cast<ErrorCode>(static_cast<int>(-1 - *failed)),
                     number() == 0 ? std::string(message.begin(), message.end())
                                   : "the job has failed; its first process says why");
  } else if (std::ranges::count(statuses, statuses.front()) != size()) {
    failure_.emplace(ErrorCode::unsupported,
                     "the processes fell out of step. Give them all the same command, files, "
                     "release and kind of processor");
  }
  if (failure_) throw Error(*failure_);
}

void Cluster::sum(std::span<double> values) {
  check_status(summing + 2 * values.size());
  transport_->sum(values);
}

void Cluster::sum(std::span<float> values) {
  check_status(summing + 2 * values.size() + 1);
  transport_->sum(values);
}

void Cluster::exchange(Partners partners, std::span<const std::byte> sent,
                       std::span<std::byte> received) {
  check_status(exchanging);
  transport_->exchange(partners, sent, received);
}

std::optional<Error> Cluster::finish(const std::optional<Error>& failure) {
  try {
    check_status(finishing, failure);
    return std::nullopt;
  } catch (const Error& first) {
    return first;
  }
}

}  // namespace sparserec
