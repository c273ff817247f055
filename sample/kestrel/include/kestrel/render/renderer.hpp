/// @file
/// Draws a scene.
#pragma once

#include "kestrel/render/canvas.hpp"
#include "kestrel/scene/camera.hpp"
#include "kestrel/scene/scene.hpp"

namespace kestrel {

void render(const Scene& scene, const Camera& camera, Canvas& canvas);

}  // namespace kestrel
