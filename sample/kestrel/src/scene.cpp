#include "kestrel/scene/scene.hpp"

namespace kestrel {

Node& Scene::add(std::unique_ptr<Node> node) {
    node->id = Id(nodes.size());
    nodes.push_back(std::move(node));
    return *nodes.back();
}

}  // namespace kestrel
