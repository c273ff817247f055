/// @file
/// Short names for the types used everywhere.
#pragma once

#include <cstdint>

namespace kestrel {

using Byte = std::uint8_t;
using Id = std::uint32_t;
using Seconds = double;

}  // namespace kestrel
