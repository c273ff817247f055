/// @file
/// Time between frames.
#pragma once

#include "kestrel/core/types.hpp"

#include <chrono>

namespace kestrel {

class Clock {
public:
    /// The time since the last call.
    Seconds lap();

private:
    std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace kestrel
