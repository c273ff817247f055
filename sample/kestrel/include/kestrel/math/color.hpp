/// @file
/// Colours with eight bits a channel.
#pragma once

#include "kestrel/core/types.hpp"

namespace kestrel {

struct Color {
    Byte red = 0;
    Byte green = 0;
    Byte blue = 0;
};

}  // namespace kestrel
