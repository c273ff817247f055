/// @file
/// Messages for developers.
#pragma once

#include "kestrel/core/config.hpp"

#include <string>

namespace kestrel {

void write_log(const std::string& message);

inline void trace(const std::string& message) {
    if (config().verbose) write_log(message);
}

}  // namespace kestrel
