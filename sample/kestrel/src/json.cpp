#include "kestrel/io/file.hpp"
#include "kestrel/io/json.hpp"

namespace kestrel {

Json read_json(const std::string& path) { return JsonParser(read_file(path)).parse(); }

}  // namespace kestrel
