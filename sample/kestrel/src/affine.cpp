#include "kestrel/math/affine.hpp"

namespace kestrel {

Affine compose(const Affine& outer, const Affine& inner) {
    return {outer.scale * inner.scale, outer.apply(inner.shift)};
}

}  // namespace kestrel
