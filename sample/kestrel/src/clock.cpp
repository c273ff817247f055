#include "kestrel/core/clock.hpp"
#include "kestrel/core/config.hpp"

namespace kestrel {

Seconds Clock::lap() {
    auto before = last_;
    last_ = std::chrono::steady_clock::now();
    return std::chrono::duration<Seconds>(last_ - before).count();
}

}  // namespace kestrel
