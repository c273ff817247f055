/// @file
/// A header-only reader for a subset of JSON.
#pragma once

#include "kestrel/core/error.hpp"
#include "kestrel/core/string_util.hpp"

#include <cctype>
#include <map>
#include <string>
#include <vector>

namespace kestrel {

struct Json {
    enum class Kind { null, boolean, number, string, array, object };

    Kind kind = Kind::null;
    double number = 0;
    std::string text;
    std::vector<Json> items;
    std::map<std::string, Json> members;

    const Json& operator[](const std::string& name) const {
        auto found = members.find(name);
        if (found == members.end()) throw Error("no member " + name);
        return found->second;
    }
};

class JsonParser {
public:
    explicit JsonParser(const std::string& source) : source_(trim(source)) {}

    Json parse() {
        Json result = value();
        if (at_ != source_.size()) throw Error("text after the value");
        return result;
    }

private:
    char peek() {
        while (std::isspace(static_cast<unsigned char>(source_[at_]))) ++at_;
        return source_[at_];
    }

    bool accept(const std::string& token) {
        peek();
        if (!starts_with(source_.substr(at_, token.size()), token)) return false;
        at_ += token.size();
        return true;
    }

    void expect(const std::string& token) {
        if (!accept(token)) throw Error("expected " + token);
    }

    std::string quoted() {
        expect("\"");
        std::size_t end = source_.find('"', at_);
        if (end == std::string::npos) throw Error("unclosed string");
        std::string result = source_.substr(at_, end - at_);
        at_ = end + 1;
        return result;
    }

    Json array() {
        Json result;
        result.kind = Json::Kind::array;
        if (accept("]")) return result;
        do {
            result.items.push_back(value());
        } while (accept(","));
        expect("]");
        return result;
    }

    Json object() {
        Json result;
        result.kind = Json::Kind::object;
        if (accept("}")) return result;
        do {
            std::string name = quoted();
            expect(":");
            result.members[name] = value();
        } while (accept(","));
        expect("}");
        return result;
    }

    Json value() {
        if (accept("[")) return array();
        if (accept("{")) return object();
        Json result;
        if (peek() == '"') {
            result.kind = Json::Kind::string;
            result.text = quoted();
        } else if (accept("true")) {
            result.kind = Json::Kind::boolean;
            result.number = 1;
        } else if (accept("false")) {
            result.kind = Json::Kind::boolean;
        } else if (!accept("null")) {
            std::size_t used = 0;
            result.kind = Json::Kind::number;
            result.number = std::stod(source_.substr(at_), &used);
            at_ += used;
        }
        return result;
    }

    std::string source_;
    std::size_t at_ = 0;
};

Json read_json(const std::string& path);

}  // namespace kestrel
