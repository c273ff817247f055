/// @file
/// The nodes of one level.
#pragma once

#include "kestrel/scene/node.hpp"

#include <memory>
#include <vector>

namespace kestrel {

class Scene {
public:
    Node& add(std::unique_ptr<Node> node);

    std::vector<std::unique_ptr<Node>> nodes;
};

}  // namespace kestrel
