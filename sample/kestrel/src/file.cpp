#include "kestrel/core/log.hpp"
#include "kestrel/io/file.hpp"

#include <fstream>
#include <iterator>

namespace kestrel {

std::string read_file(const std::string& path) {
    trace("reading " + path);
    std::ifstream stream(path, std::ios::binary);
    if (!stream) throw Error("cannot open " + path);
    return {std::istreambuf_iterator<char>(stream), {}};
}

}  // namespace kestrel
