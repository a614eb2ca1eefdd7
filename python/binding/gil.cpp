#include "gil.hpp"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace sparserec::python {
namespace {

std::atomic<std::thread::id> exiting_thread;
std::atomic<int> unlocked_calls = 0;

void wait_for_other_threads() {
  exiting_thread = std::this_thread::get_id();
  const nb::gil_scoped_release unlocked;
  while (unlocked_calls > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

}  // namespace

void yield_to_exit() {
  const std::thread::id exiting = exiting_thread;
  if (exiting == std::thread::id() || exiting == std::this_thread::get_id()) return;
  PyErr_SetNone(PyExc_SystemExit);
  throw nb::python_error();
}

Unlocked::Unlocked() {
  yield_to_exit();
  ++unlocked_calls;
  state_ = PyEval_SaveThread();
}

Unlocked::~Unlocked() {
  PyEval_RestoreThread(state_);
  --unlocked_calls;
}

void guard_exit() {
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(wait_for_other_threads));
  pthread_atfork(nullptr, nullptr, [] { unlocked_calls = 0; });
  nb::set_leak_warnings(false);  // Daemon threads keep their objects.
}

}  // namespace sparserec::python
