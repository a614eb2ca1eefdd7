#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sparserec/context.hpp"
#include "sparserec/error.hpp"

#pragma GCC visibility push(default)
namespace sparserec {

/// The processes that one sends to and receives from at the same time.
struct Partners {
  static constexpr int nobody = -1;

  int to = nobody;
  int from = nobody;
};

/// How the processes of one job reach each other. They are numbered from 0, the root.
class Transport {
 public:
  virtual ~Transport() = default;

  virtual int number() const = 0;
  virtual int size() const = 0;
  /// In place, and with the same bits on every process.
  virtual void sum(std::span<double> values) = 0;
  virtual void sum(std::span<float> values) = 0;
  virtual void exchange(Partners partners, std::span<const std::byte> sent,
                        std::span<std::byte> received) = 0;

  /// The same, where the receiver does not know how much is coming.
  template <class T>
  std::vector<T> exchange(Partners partners, std::span<const T> sent) {
    const std::uint64_t count = sent.size();
    std::uint64_t coming = 0;
    exchange(partners, std::as_bytes(std::span(&count, 1)),
             std::as_writable_bytes(std::span(&coming, 1)));
    std::vector<T> received(coming);
    exchange(partners, std::as_bytes(sent), std::as_writable_bytes(std::span(received)));
    return received;
  }
  /// Turns in which each process sends once to every process, itself included.
  std::vector<Partners> turns() const;
  /// On the root, `take` gets the bytes of all, in their order and a piece at a time.
  void funnel(std::string_view bytes, const std::function<void(std::string_view)>& take);
};

/// Processes that each hold a range of the users, and all of the items. Under a context that is
/// attached to it, these calls work on the whole data, and every process must make them in the same
/// order: read_ratings, read_fold, split, Split::fold, truncated_svd, fit, Model::save and
/// evaluate.
///
/// Every step starts with a check of all the processes' status, so once one has failed, the others
/// throw and never wait.
class Cluster final : public Transport {
 public:
  explicit Cluster(std::unique_ptr<Transport> transport) : transport_(std::move(transport)) {}

  /// The cluster must outlive the context.
  void attach(Context& context) { context.cluster = this; }

  int number() const override { return transport_->number(); }
  int size() const override { return transport_->size(); }
  void sum(std::span<double> values) override;
  void sum(std::span<float> values) override;
  using Transport::exchange;
  void exchange(Partners partners, std::span<const std::byte> sent,
                std::span<std::byte> received) override;

  /// Each process calls this last, with what it caught. If any failed, all return an error, and the
  /// root returns that of the lowest one to fail.
  std::optional<Error> finish(const std::optional<Error>& failure);

 private:
  void check_status(std::uint64_t step, const std::optional<Error>& failure = {});

  std::unique_ptr<Transport> transport_;
  std::optional<Error> failure_;
};

/// Throws ErrorCode::unsupported if the context has a cluster, and the model does not run on one.
void require_cluster_support(std::string_view spec, const Context& context);

}  // namespace sparserec

/// Initialises MPI, until the transport is deleted. It is all that libsparserec_mpi holds.
extern "C" sparserec::Transport* sparserec_open_mpi();
#pragma GCC visibility pop
