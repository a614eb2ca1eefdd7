#include "support/ranks.hpp"

#include <algorithm>
#include <array>
#include <barrier>
#include <thread>

#include "sparserec/cluster.hpp"

namespace sparserec::testing {
namespace {

struct Meeting {
  std::barrier<> barrier{2};
  std::array<std::span<const std::byte>, 2> sent;
};

class ThreadTransport final : public Transport {
 public:
  ThreadTransport(int rank, Meeting& meeting) : rank_(rank), meeting_(meeting) {}

  int number() const override { return rank_; }
  int size() const override { return 2; }
  void sum(std::span<double> values) override { add_the_others(values); }
  void sum(std::span<float> values) override { add_the_others(values); }

  void exchange(Partners partners, std::span<const std::byte> sent,
                std::span<std::byte> received) override {
    meeting_.sent[rank_] = sent;
    meeting_.barrier.arrive_and_wait();
    if (partners.from != Partners::nobody) {
      std::ranges::copy(meeting_.sent[partners.from], received.begin());
    }
    meeting_.barrier.arrive_and_wait();
  }

 private:
  template <class T>
  void add_the_others(std::span<T> values) {
    const std::vector<T> others = Transport::exchange<T>({1 - rank_, 1 - rank_}, values);
    std::ranges::transform(values, others, values.begin(), std::plus());
  }

  int rank_;
  Meeting& meeting_;
};

}  // namespace

void on_two_ranks(FunctionRef<void(int, const Context&)> work) {
  Meeting meeting;
  const auto run = [&](int rank) {
    ThreadTransport transport(rank, meeting);
    work(rank, {.threads = 1, .cluster = &transport});
  };
  const std::jthread other(run, 1);
  run(0);
}

}  // namespace sparserec::testing
