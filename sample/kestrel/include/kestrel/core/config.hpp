/// @file
/// Settings of the engine.
#pragma once

#include "kestrel/core/types.hpp"

namespace kestrel {

struct Config {
    int width = 640;
    int height = 480;
    bool verbose = false;
};

/// The settings in force.
Config& config();

}  // namespace kestrel
