/// @file
/// An image that is ready to draw.
#pragma once

#include "kestrel/core/log.hpp"
#include "kestrel/io/image.hpp"
#include "kestrel/math/vec2.hpp"

namespace kestrel {

struct Texture {
    Image image;

    Vec2 size() const;
};

}  // namespace kestrel
