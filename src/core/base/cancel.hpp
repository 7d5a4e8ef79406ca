#pragma once

namespace epicenter {

// Set by the host. It throws when the user has cancelled.
inline void (*cancel_hook)() = nullptr;

// Call once a step in any loop that can run long. Most calls only count.
inline void poll() {
  static unsigned steps = 0;
  if (++steps % 4096 == 0 && cancel_hook != nullptr) cancel_hook();
}

}  // namespace epicenter
