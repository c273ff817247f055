/// @file
/// Anything that has a place in a scene.
#pragma once

#include "kestrel/core/log.hpp"
#include "kestrel/core/types.hpp"
#include "kestrel/math/affine.hpp"

namespace kestrel {

class Node {
public:
    virtual ~Node() = default;
    Affine world() const;

    Id id = 0;
    Affine local;
    Node* parent = nullptr;
};

}  // namespace kestrel
