#include "kestrel/scene/node.hpp"

namespace kestrel {

Affine Node::world() const { return parent ? compose(parent->world(), local) : local; }

}  // namespace kestrel
