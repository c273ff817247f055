/// @file
/// The image that a frame is drawn on.
#pragma once

#include "kestrel/core/config.hpp"
#include "kestrel/io/image.hpp"
#include "kestrel/math/rect.hpp"

namespace kestrel {

class Canvas {
public:
    Canvas();
    void fill(Rect area, Color color);

    Image image;
};

}  // namespace kestrel
