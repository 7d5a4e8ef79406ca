#include "core/formats/json.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include "core/base/cancel.hpp"
#include "core/base/error.hpp"
#include "core/base/rapidjson_checks.hpp"
#include "core/base/text.hpp"
// The checks come first.
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

// Lets the reader keep the stream's position in a register.
template <>
struct rapidjson::StreamTraits<rapidjson::MemoryStream> {
  enum : std::uint8_t { copyOptimization = 1 };
};

namespace epicenter::formats {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

// NOLINTBEGIN(readability-identifier-naming): RapidJSON names these methods.
class Keeper : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Keeper> {
 public:
  Keeper(const Shape& shape, FunctionRef<void(int, Json&)> hand_over) : hand_over_(hand_over), next_(&shape) {
    open_.push_back({Json{.type = Json::Type::array}, &shape, 0});
  }

  bool Null() { return scalar(Json::Type::null, {}); }
  bool Bool(bool value) { return scalar(Json::Type::boolean, value ? "true" : "false"); }
  bool RawNumber(const char* text, unsigned size, bool /*copy*/) {
    return scalar(Json::Type::number, {text, size});
  }
  bool String(const char* text, unsigned size, bool /*copy*/) {
    return scalar(Json::Type::string, {text, size});
  }
  bool StartObject() { return start(Json::Type::object); }
  bool StartArray() { return start(Json::Type::array); }
  bool EndObject(unsigned /*members*/) { return finish(); }
  bool EndArray(unsigned /*elements*/) { return finish(); }

  bool Key(const char* text, unsigned size, bool /*copy*/) {
    if (skipped_depth_ > 0) return true;
    const std::string_view key{text, size};
    const auto& fields = open_.back().shape->fields;
    const auto field =
        std::ranges::find_if(fields, [&](const Shape& s) { return s.key == key || s.key == "*"; });
    next_ = field == fields.end() ? nullptr : &*field;
    if (next_ != nullptr) key_ = without_nul(key);
    return true;
  }
  // NOLINTEND(readability-identifier-naming)

  std::vector<Json> take() { return std::move(open_.front().value.items); }

 private:
  struct Open {
    Json value;
    const Shape* shape;
    std::size_t kept_before;
  };

  static std::string without_nul(std::string_view text) {
    std::string copy{text};
    if (text.find('\0') != nowhere) std::ranges::replace(copy, '\0', '?');
    return copy;
  }

  Json kept(Json::Type type, std::string_view text) {
    if (++kept_ > max_kept_values) {
      throw Error{sqlstate::limit_exceeded, "the document holds too many values",
                  "An import keeps at most " + count_of(max_kept_values, "value") + " at a time.",
                  "Split it into several documents."};
    }
    return {type, std::exchange(key_, {}), without_nul(text), {}};
  }

  bool scalar(Json::Type type, std::string_view text) {
    poll();
    if (next_ != nullptr) open_.back().value.items.push_back(kept(type, text));
    return true;
  }

  // The limit also bounds the reader's recursion.
  bool start(Json::Type type) {
    poll();
    if (open_.size() + skipped_depth_ > max_nesting) {
      throw Error{sqlstate::limit_exceeded, "the document is nested too deeply",
                  "JSON can have " + count_of(max_nesting, "level") + " of nesting."};
    }
    if (next_ == nullptr) {
      ++skipped_depth_;
    } else {
      const std::size_t before = kept_;
      open_.push_back({kept(type, {}), next_, before});
    }
    return true;
  }

  bool finish() {
    if (skipped_depth_ > 0) {
      --skipped_depth_;
      return true;
    }
    Open ended = std::move(open_.back());
    open_.pop_back();
    if (ended.shape->tag != 0 && ended.value.is_object()) {
      hand_over_(ended.shape->tag, ended.value);
      kept_ = ended.kept_before + 1;
    } else {
      open_.back().value.items.push_back(std::move(ended.value));
    }
    next_ = open_.back().shape;
    return true;
  }

  FunctionRef<void(int, Json&)> hand_over_;
  std::vector<Open> open_;
  const Shape* next_;  // of the coming value; null if it is to be skipped
  std::string key_;
  std::size_t skipped_depth_ = 0;
  std::size_t kept_ = 0;
};

unsigned escaped_unit(std::string_view text, std::size_t at) {
  unsigned unit = 0;
  if (at + 6 <= text.size() && text.substr(at, 2) == "\\u")
    std::from_chars(&text[at + 2], &text[at + 5] + 1, unit, 16);
  return unit;
}

// Python writes half a surrogate pair where a message was cut inside an emoji, and RapidJSON stops at it.
// Returns a mended copy of the same size, or nothing if there is no need.
std::optional<std::string> with_sound_escapes(std::string_view text, const Storable& storable) {
  std::optional<std::string> mended;
  for (std::size_t at = text.find('\\'); at != nowhere; at = text.find('\\', at + 2)) {
    poll();
    const unsigned unit = escaped_unit(text, at);
    if (unit < 0x80) continue;
    const bool pair = (unit & 0xFC00U) == 0xD800 && (escaped_unit(text, at + 6) & 0xFC00U) == 0xDC00;
    const bool half = !pair && (unit & 0xF800U) == 0xD800;
    if (half || (storable && !storable(text.substr(at, pair ? 12 : 6)))) {
      if (!mended) mended = text;
      mended->replace(at, pair ? 12 : 6, pair ? "\\u003f\\u003f" : "\\u003f");
    }
    if (pair) at += 6;
  }
  return mended;
}

Error syntax_error(std::string_view text, rapidjson::ParseResult result) {
  const std::size_t at = std::min(result.Offset(), text.size());
  const std::string_view before = text.substr(0, at);
  const std::string line = std::to_string(std::ranges::count(before, '\n') + 1);
  // The reader reports a cut inside a word or an escape at its start.
  const std::string_view rest = trim(text.substr(at));
  const bool cut = rest.empty() || (rest.size() < 12 && rest.front() == '\\' && rest.find('"') == nowhere);
  if (cut) {
    return {sqlstate::invalid_document, "the document is truncated: its JSON ends unfinished on line " + line,
            "It has " + count_of(static_cast<std::int64_t>(text.size()), "byte") + ".",
            "Check that the file was written and copied in full."};
  }
  const bool names_file = text.size() < 1000 && trim(text).ends_with(".json");
  return {sqlstate::invalid_document,
          "the document is not valid JSON: line " + line + ", at byte " + std::to_string(at + 1),
          rapidjson::GetParseError_En(result.Code()),
          names_file ? "Pass the file's contents, not its name." : ""};
}

}  // namespace

const Json& Json::operator[](std::string_view name) const {
  static const Json null;
  // The last of equal keys counts, as in jsonb.
  const auto found =
      std::find_if(items.rbegin(), items.rend(), [&](const Json& item) { return item.key == name; });
  return is_object() && found != items.rend() ? *found : null;
}

std::optional<bool> Json::boolean() const {
  const std::string word = keyword(text);
  if (word != "true" && word != "false") return std::nullopt;
  return word == "true";
}

std::optional<double> Json::number() const {
  double value = 0;
  const auto [stop, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (problem != std::errc{} || stop != text.data() + text.size() || !std::isfinite(value))
    return std::nullopt;
  return value;
}

const std::string& first_text(std::initializer_list<std::reference_wrapper<const Json>> values) {
  static const std::string none;
  for (const Json& value : values) {
    if (!trim(value.text).empty()) return value.text;
  }
  return none;
}

std::vector<Json> read_json(std::string_view text, const Shape& shape,
                            FunctionRef<void(int, Json&)> hand_over, const Storable& storable) {
  if (text.size() > max_document_bytes) {
    throw Error{sqlstate::limit_exceeded,
                "the document is too large: " + count_of(static_cast<std::int64_t>(text.size()), "byte"),
                "An import takes at most " + std::to_string(max_document_bytes >> 20U) + " MB."};
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  if (trim(text).empty()) throw Error{sqlstate::invalid_document, "the document is empty"};
  const std::optional<std::string> mended = with_sound_escapes(text, storable);
  if (mended) text = *mended;

  constexpr unsigned flags = rapidjson::kParseStopWhenDoneFlag | rapidjson::kParseNanAndInfFlag |
                             rapidjson::kParseNumbersAsStringsFlag;
  Keeper keeper{shape, hand_over};
  rapidjson::Reader reader;
  rapidjson::MemoryStream stream{text.data(), text.size()};
  while (!trim(text.substr(stream.Tell())).empty()) {
    const rapidjson::ParseResult result = reader.Parse<flags>(stream, keeper);
    if (result.IsError()) throw syntax_error(text, result);
  }
  return keeper.take();
}

Json read_object(std::string_view text, const Shape& shape) {
  try {
    std::vector<Json> values = read_json(text, shape, [](int /*tag*/, Json& /*object*/) {});
    return values.size() == 1 && values.front().is_object() ? std::move(values.front()) : Json{};
  } catch (const Error&) {
    return {};
  }
}

std::string json_object(const std::vector<std::pair<std::string_view, std::string_view>>& members) {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer writer{buffer};
  writer.StartObject();
  for (const auto& [key, value] : members) {
    if (key.empty() || value.empty()) continue;
    writer.Key(key.data(), static_cast<unsigned>(key.size()));
    writer.String(value.data(), static_cast<unsigned>(value.size()));
  }
  writer.EndObject();
  return {buffer.GetString(), buffer.GetSize()};
}

}  // namespace epicenter::formats
