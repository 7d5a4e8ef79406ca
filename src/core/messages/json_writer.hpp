// Writing JSON. For .cpp files only, as it brings in RapidJSON.
#pragma once

#include "core/base/rapidjson_checks.hpp"
// After the checks.
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace epicenter::messages {

// One object. Empty text is written as null.
class JsonWriter {
 public:
  JsonWriter() { writer_.StartObject(); }

  JsonWriter& text(const char* key, std::string_view value) {
    writer_.Key(key);
    return item(value);
  }
  JsonWriter& item(std::string_view value) {
    if (value.empty()) {
      writer_.Null();
    } else {
      writer_.String(value.data(), static_cast<rapidjson::SizeType>(value.size()));
    }
    return *this;
  }
  JsonWriter& number(const char* key, std::int64_t value) {
    writer_.Key(key);
    writer_.Int64(value);
    return *this;
  }
  JsonWriter& flag(const char* key, bool value) {
    writer_.Key(key);
    writer_.Bool(value);
    return *this;
  }
  JsonWriter& json(const char* key, std::string_view object) {
    writer_.Key(key);
    writer_.RawValue(object.data(), object.size(), rapidjson::kObjectType);
    return *this;
  }

  // Inside an array an object has no key.
  template <typename Members>
  JsonWriter& object(const char* key, Members members) {
    if (key != nullptr) writer_.Key(key);
    writer_.StartObject();
    members();
    writer_.EndObject();
    return *this;
  }
  template <typename Range, typename Each>
  JsonWriter& array(const char* key, const Range& range, Each each) {
    writer_.Key(key);
    writer_.StartArray();
    for (const auto& element : range) each(element);
    writer_.EndArray();
    return *this;
  }

  std::string finish() {
    writer_.EndObject();
    return {buffer_.GetString(), buffer_.GetSize()};
  }

 private:
  rapidjson::StringBuffer buffer_;
  rapidjson::Writer<rapidjson::StringBuffer> writer_{buffer_};
};

}  // namespace epicenter::messages
