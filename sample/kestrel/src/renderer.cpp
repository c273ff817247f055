#include "kestrel/render/renderer.hpp"
#include "kestrel/scene/sprite.hpp"

namespace kestrel {

void render(const Scene& scene, const Camera& camera, Canvas& canvas) {
    Vec2 origin = camera.view().low;
    for (const auto& node : scene.nodes) {
        auto* sprite = dynamic_cast<const Sprite*>(node.get());
        if (!sprite || sprite->texture.image.pixels.empty()) continue;
        Rect area = sprite->bounds();
        canvas.fill({area.low - origin, area.high - origin}, sprite->texture.image.pixels[0]);
    }
}

}  // namespace kestrel
