#include "kestrel/input/keyboard.hpp"

namespace kestrel {

void Keyboard::set(char key, bool is_down) {
    if (is_down) down_.insert(key);
    else down_.erase(key);
}

}  // namespace kestrel
