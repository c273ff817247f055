/// @file
/// All of kestrel, a small 2D engine.
#pragma once

#include "kestrel/core/clock.hpp"
#include "kestrel/input/keyboard.hpp"
#include "kestrel/render/renderer.hpp"
#include "kestrel/scene/sprite.hpp"

namespace kestrel {

constexpr int interface_version = 1;

}  // namespace kestrel
