#include "base/cluster.hpp"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>

#include "base/fail.hpp"
#include "base/parallel.hpp"

namespace sparserec {
namespace {

/// What a process answers at a roll call. A sum adds its length to the last.
enum Step : std::uint64_t { finishing, announcing, delivering, summing };

/// Context::all_reduce, in a form from which its cluster can be told.
struct ClusterSum {
  Cluster* cluster;

  void operator()(std::span<double> values) const { cluster->sum(values); }
};

std::uint64_t exchange_count(Transport& transport, Partners partners, std::uint64_t sent) {
  std::uint64_t received = 0;
  transport.exchange(partners, std::as_bytes(std::span(&sent, 1)),
                     std::as_writable_bytes(std::span(&received, 1)));
  return received;
}

Partners to_first(int sender, int own) {
  return {own == sender ? 0 : Partners::nobody, own == 0 ? sender : Partners::nobody};
}

}  // namespace

Cluster::Cluster(std::unique_ptr<Transport> transport) : transport_(std::move(transport)) {}

void Cluster::attach(Context& context) { context.all_reduce = ClusterSum{this}; }

Cluster* Cluster::of(const Context& context) {
  const auto* const sum = context.all_reduce.target<ClusterSum>();
  return sum != nullptr ? sum->cluster : nullptr;
}

// A process that has failed answers −1 − its error's code.
void Cluster::roll_call(std::uint64_t step, const std::optional<Error>& failure) {
  if (verdict_) throw Error(*verdict_);
  std::vector<double> answers(size());
  answers[number()] = failure ? -1.0 - static_cast<int>(failure->code()) : step;
  transport_->sum(answers);

  const auto failed = std::ranges::find_if(answers, [](double answer) { return answer < 0; });
  if (failed != answers.end()) {
    const Partners partners = to_first(failed - answers.begin(), number());
    const std::string_view own = failure ? failure->what() : "";
    std::string message(exchange_count(*transport_, partners, own.size()), ' ');
    transport_->exchange(partners, std::as_bytes(std::span(own)),
                         std::as_writable_bytes(std::span(message)));
    verdict_.emplace(static_cast<ErrorCode>(static_cast<int>(-1 - *failed)),
                     number() == 0 ? message : "the job has failed; its first process says why");
  } else if (std::ranges::count(answers, answers.front()) != size()) {
    verdict_.emplace(ErrorCode::unsupported,
                     "the processes fell out of step. Give them all the same command, files, "
                     "release and kind of processor");
  }
  if (verdict_) throw Error(*verdict_);
}

void Cluster::sum(std::span<double> values) {
  roll_call(summing + 2 * values.size());
  transport_->sum(values);
}

void Cluster::sum(std::span<float> values) {
  roll_call(summing + 2 * values.size() + 1);
  transport_->sum(values);
}

std::vector<Partners> Cluster::turns() const {
  std::vector<Partners> all(size());
  for (int step = 0; step < size(); ++step) {
    all[step] = {(number() + step) % size(), (number() + size() - step) % size()};
  }
  return all;
}

std::uint64_t Cluster::announce(Partners partners, std::uint64_t count) {
  roll_call(announcing);
  return exchange_count(*transport_, partners, count);
}

void Cluster::deliver(Partners partners, std::span<const std::byte> sent,
                      std::span<std::byte> received) {
  roll_call(delivering);
  transport_->exchange(partners, sent, received);
}

void Cluster::funnel(std::string_view bytes, const std::function<void(std::string_view)>& take) {
  constexpr std::size_t piece_bytes = 1 << 22;
  const bool is_first = number() == 0;
  std::vector<double> sizes(size());
  sizes[number()] = bytes.size();
  sum(sizes);
  if (is_first) take(bytes);
  for (int sender = 1; sender < size(); ++sender) {
    for (std::size_t at = 0; at < sizes[sender]; at += piece_bytes) {
      const std::string_view sent = sender == number() ? bytes.substr(at, piece_bytes) : "";
      const std::vector<char> piece = exchange<char>(to_first(sender, number()), sent);
      if (is_first) take({piece.data(), piece.size()});
    }
  }
}

std::optional<Error> Cluster::finish(const std::optional<Error>& failure) {
  try {
    roll_call(finishing, failure);
    return std::nullopt;
  } catch (const Error& verdict) {
    return verdict;
  }
}

std::vector<double> from_each_process(const Context& context, double own) {
  Cluster* const cluster = Cluster::of(context);
  if (cluster == nullptr) return {own};
  std::vector<double> values(cluster->size());
  values[cluster->number()] = own;
  cluster->sum(values);
  return values;
}

double over_processes(const Context& context, double own) {
  all_reduce(context, {&own, 1});
  return own;
}

std::vector<Index> over_processes(const Context& context, std::vector<Index> counts) {
  if (!context.all_reduce) return counts;
  std::vector<double> sums(counts.begin(), counts.end());
  all_reduce(context, sums);
  return {sums.begin(), sums.end()};
}

Stretch stretch_of(const Context& context, std::uint64_t count) {
  const Cluster* const cluster = Cluster::of(context);
  if (cluster == nullptr) return {0, count};
  const std::vector<double> counts = from_each_process(context, count);
  const auto before = [&](int process) {
    return static_cast<std::uint64_t>(std::reduce(counts.begin(), counts.begin() + process));
  };
  return {before(cluster->number()), before(cluster->size())};
}

void require_one_machine(const Context& context, std::string_view what, std::string_view instead) {
  if (!context.all_reduce) return;
  fail(ErrorCode::unsupported, "{} runs on one machine. Run it without mpirun, or {}", what,
       instead);
}

}  // namespace sparserec
