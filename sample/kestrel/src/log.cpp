#include "kestrel/core/log.hpp"

#include <iostream>

namespace kestrel {

void write_log(const std::string& message) { std::clog << message << '\n'; }

}  // namespace kestrel
