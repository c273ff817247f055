/// @file
/// Helpers for strings.
#pragma once

#include <string>
#include <vector>

namespace kestrel {

std::string trim(const std::string& text);
std::vector<std::string> split(const std::string& text, char separator);

inline bool starts_with(const std::string& text, const std::string& prefix) {
    return text.compare(0, prefix.size(), prefix) == 0;
}

}  // namespace kestrel
