#include "kestrel/scene/sprite.hpp"

namespace kestrel {

Rect Sprite::bounds() const { return {world().apply({}), world().apply(texture.size())}; }

}  // namespace kestrel
