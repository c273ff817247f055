/// @file
/// Pixels in memory.
#pragma once

#include "kestrel/math/color.hpp"

#include <string>
#include <vector>

namespace kestrel {

struct Image {
    int width = 0;
    std::vector<Color> pixels;
};

Image read_raw_image(const std::string& path, int width);

}  // namespace kestrel
