/// @file
/// Upright rectangles.
#pragma once

#include "kestrel/math/vec2.hpp"

namespace kestrel {

struct Rect {
    Vec2 low;
    Vec2 high;

    bool contains(Vec2 p) const {
        return p.x >= low.x && p.x < high.x && p.y >= low.y && p.y < high.y;
    }
};

}  // namespace kestrel
