/// @file
/// Reading whole files.
#pragma once

#include "kestrel/core/error.hpp"

#include <string>

namespace kestrel {

std::string read_file(const std::string& path);

}  // namespace kestrel
