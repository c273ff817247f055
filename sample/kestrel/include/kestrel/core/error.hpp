/// @file
/// The one exception that kestrel throws.
#pragma once

#include <stdexcept>

namespace kestrel {

struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

}  // namespace kestrel
