#include "kestrel/core/config.hpp"

namespace kestrel {

Config& config() {
    static Config current;
    return current;
}

}  // namespace kestrel
