/// @file
/// Which keys are down.
#pragma once

#include "kestrel/core/log.hpp"

#include <set>

namespace kestrel {

class Keyboard {
public:
    void set(char key, bool is_down);
    bool is_down(char key) const { return down_.count(key) > 0; }

private:
    std::set<char> down_;
};

}  // namespace kestrel
