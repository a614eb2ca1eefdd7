#include "base/team.hpp"

#include <omp.h>
#include <pthread.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdint>
#include <mutex>
#include <thread>
#include <utility>

namespace sparserec {
namespace {

/// The region is opened by a thread of its own, which then only sleeps. That leaves the caller's
/// OpenMP state alone, and the caller does the share of member 0.
class Team {
 public:
  explicit Team(std::size_t size) : size_(size), leader_([this] { lead(); }) {}
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team() {
    {
      const std::lock_guard lock(mutex_);
      is_closing_ = true;
    }
    has_work_.notify_all();
    closes_.notify_one();
    leader_.join();
  }

  std::size_t size() const { return size_; }

  void run(std::size_t workers, FunctionRef<void(std::size_t)> work) {
    std::unique_lock lock(mutex_);
    work_ = &work;
    workers_ = workers;
    ++loops_;
    lock.unlock();
    has_work_.notify_all();
    work(0);

    // A member that has not started by now is not waited for.
    lock.lock();
    work_ = nullptr;
    await(lock, is_idle_, [&] { return busy_ == 0; });
  }

 private:
  /// The next loop often comes sooner than a sleeper could be woken, so it first looks for that
  /// long.
  template <class Condition>
  static void await(std::unique_lock<std::mutex>& lock, std::condition_variable& signal,
                    const Condition& holds) {
    using Clock = std::chrono::steady_clock;
    lock.unlock();
    for (const auto end = Clock::now() + std::chrono::microseconds(20);
         !holds() && Clock::now() < end;) {
    }
    lock.lock();
    signal.wait(lock, holds);
  }

  void lead() {
    // Signals are for the host's threads. The members inherit this mask.
    sigset_t signals;
    sigfillset(&signals);
    for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF}) sigdelset(&signals, own);
    pthread_sigmask(SIG_SETMASK, &signals, nullptr);
#pragma omp parallel num_threads(size_)
    serve(omp_get_thread_num());
  }

  void serve(std::size_t member) {
    std::unique_lock lock(mutex_);
    if (member == 0) return closes_.wait(lock, [&] { return is_closing_.load(); });
    for (std::uint64_t served = 0; !is_closing_;) {
      await(lock, has_work_, [&] { return loops_ != served || is_closing_; });
      served = loops_;
      if (work_ == nullptr || member >= workers_) continue;
      const FunctionRef<void(std::size_t)> work = *work_;
      ++busy_;
      lock.unlock();
      work(member);
      lock.lock();
      if (--busy_ == 0) is_idle_.notify_one();
    }
  }

  std::size_t size_;
  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable is_idle_;
  std::condition_variable closes_;
  // All change under the mutex. Those that await() looks at without it are atomic.
  const FunctionRef<void(std::size_t)>* work_ = nullptr;
  std::size_t workers_ = 0;
  std::atomic<std::uint64_t> loops_ = 0;
  std::atomic<std::size_t> busy_ = 0;
  std::atomic<bool> is_closing_ = false;
  std::thread leader_;
};

thread_local Team* team = nullptr;
thread_local bool is_thread_ending = false;

struct TeamCloser {
  ~TeamCloser() {
    delete std::exchange(team, nullptr);
    is_thread_ending = true;
  }
};

}  // namespace

void run_on_team(std::size_t workers, FunctionRef<void(std::size_t)> work) {
  if (is_thread_ending) return work(0);  // A destructor has called us.
  if (team == nullptr || team->size() < workers) {
    // A forked child has none of the threads, so it abandons their team and starts its own.
    [[maybe_unused]] static const int registered =
        pthread_atfork(nullptr, nullptr, [] { team = nullptr; });
    thread_local const TeamCloser closer;
    delete std::exchange(team, nullptr);
    team = new Team(workers);
  }
  team->run(workers, work);
}

}  // namespace sparserec
