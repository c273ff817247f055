#include "kestrel/scene/camera.hpp"

namespace kestrel {

Rect Camera::view() const {
    Vec2 size{float(config().width), float(config().height)};
    return {world().apply({}), world().apply(size)};
}

}  // namespace kestrel
