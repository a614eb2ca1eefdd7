// The only code that calls MPI. MPI's default handler ends the whole job if a call fails.
#include <mpi.h>

#include <algorithm>
#include <vector>

#include "sparserec/cluster.hpp"

namespace sparserec {
namespace {

/// MPI counts in ints, and a reduction takes scratch space as large as its piece.
template <class T, class Visit>
void for_each_piece(std::span<T> values, const Visit& visit) {
  constexpr std::size_t most = 1 << 24;
  for (std::size_t at = 0; at < values.size(); at += most) {
    visit(&values[at], static_cast<int>(std::min(most, values.size() - at)));
  }
}

template <class T>
void sum_in_place(std::span<T> values, MPI_Datatype type) {
  for_each_piece(values, [&](T* piece, int count) {
    MPI_Allreduce(MPI_IN_PLACE, piece, count, type, MPI_SUM, MPI_COMM_WORLD);
  });
}

class MpiTransport final : public Transport {
 public:
  MpiTransport() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &number_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
  MpiTransport(const MpiTransport&) = delete;
  MpiTransport& operator=(const MpiTransport&) = delete;
  ~MpiTransport() override { MPI_Finalize(); }

  int number() const override { return number_; }
  int size() const override { return size_; }
  void sum(std::span<double> values) override { sum_in_place(values, MPI_DOUBLE); }
  void sum(std::span<float> values) override { sum_in_place(values, MPI_FLOAT); }

  void exchange(Partners partners, std::span<const std::byte> sent,
                std::span<std::byte> received) override {
    const auto peer = [](int number) {
      return number == Partners::nobody ? MPI_PROC_NULL : number;
    };
    std::vector<MPI_Request> requests;
    for_each_piece(received, [&](std::byte* piece, int count) {
      MPI_Irecv(piece, count, MPI_BYTE, peer(partners.from), 0, MPI_COMM_WORLD,
                &requests.emplace_back());
    });
    for_each_piece(sent, [&](const std::byte* piece, int count) {
      MPI_Isend(piece, count, MPI_BYTE, peer(partners.to), 0, MPI_COMM_WORLD,
                &requests.emplace_back());
    });
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }

 private:
  int number_ = 0;
  int size_ = 0;
};

}  // namespace
}  // namespace sparserec

sparserec::Transport* sparserec_open_mpi() { return new sparserec::MpiTransport; }
