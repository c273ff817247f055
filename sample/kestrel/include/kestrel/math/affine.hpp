/// @file
/// Scaling followed by a shift.
#pragma once

#include "kestrel/math/vec2.hpp"

namespace kestrel {

struct Affine {
    float scale = 1;
    Vec2 shift;

    Vec2 apply(Vec2 point) const { return point * scale + shift; }
};

Affine compose(const Affine& outer, const Affine& inner);

}  // namespace kestrel
