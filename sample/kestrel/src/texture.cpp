#include "kestrel/render/texture.hpp"

namespace kestrel {

Vec2 Texture::size() const {
    if (image.width == 0) return {};
    return {float(image.width), float(image.pixels.size() / image.width)};
}

}  // namespace kestrel
