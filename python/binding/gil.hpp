// Working without the GIL. A daemon thread that came back for it while Python shuts down would be
// torn down through our frames. So the exit stops such threads' calls, and waits for them.
#pragma once

#include "binding.hpp"

namespace sparserec::python {

/// Throws SystemExit, which ends a thread quietly, if another has begun to exit. It needs the GIL.
void yield_to_exit();

/// Releases the GIL for as long as it lives.
class Unlocked {
 public:
  Unlocked();
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked();

 private:
  PyThreadState* state_ = nullptr;
};

}  // namespace sparserec::python
