#include "kestrel/render/canvas.hpp"

namespace kestrel {

Canvas::Canvas() : image{config().width, {}} { image.pixels.resize(config().width * config().height); }

void Canvas::fill(Rect area, Color color) {
    for (std::size_t at = 0; at < image.pixels.size(); ++at) {
        Vec2 point{float(at % image.width), float(at / image.width)};
        if (area.contains(point)) image.pixels[at] = color;
    }
}

}  // namespace kestrel
