#include "kestrel/io/file.hpp"
#include "kestrel/io/image.hpp"

namespace kestrel {

Image read_raw_image(const std::string& path, int width) {
    std::string bytes = read_file(path);
    Image image{width, {}};
    for (std::size_t at = 0; at + 2 < bytes.size(); at += 3) {
        image.pixels.push_back({Byte(bytes[at]), Byte(bytes[at + 1]), Byte(bytes[at + 2])});
    }
    return image;
}

}  // namespace kestrel
