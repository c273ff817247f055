/// @file
/// A node that shows a texture.
#pragma once

#include "kestrel/math/rect.hpp"
#include "kestrel/render/texture.hpp"
#include "kestrel/scene/node.hpp"

namespace kestrel {

class Sprite : public Node {
public:
    Rect bounds() const;

    Texture texture;
};

}  // namespace kestrel
