/// @file
/// Points and directions.
#pragma once

#include <cmath>

namespace kestrel {

struct Vec2 {
    float x = 0;
    float y = 0;
};

inline Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
inline Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
inline Vec2 operator*(Vec2 a, float k) { return {a.x * k, a.y * k}; }
inline float length(Vec2 a) { return std::hypot(a.x, a.y); }

}  // namespace kestrel
