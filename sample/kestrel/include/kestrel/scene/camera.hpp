/// @file
/// The part of a scene that is in view.
#pragma once

#include "kestrel/math/rect.hpp"
#include "kestrel/scene/node.hpp"

namespace kestrel {

class Camera : public Node {
public:
    Rect view() const;
};

}  // namespace kestrel
