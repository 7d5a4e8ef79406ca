// Flat containers for many short strings. Every connection builds them, so none allocates by the item.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace epicenter::names {

// Strings end to end, numbered from 0. Adding one invalidates views of the others.
class TextArena {
 public:
  std::uint32_t size() const { return static_cast<std::uint32_t>(starts_.size() - 1); }

  std::uint32_t add(std::string_view text) {
    bytes_ += text;
    starts_.push_back(bytes_.size());
    return size() - 1;
  }

  std::string_view operator[](std::uint32_t number) const {
    return {bytes_.data() + starts_[number], starts_[number + 1] - starts_[number]};
  }

 private:
  std::string bytes_;
  std::vector<std::size_t> starts_{0};
};

// Finds entries, numbered from 0, by their hash. Any number of them can share one.
class HashIndex {
 public:
  std::uint32_t size() const { return static_cast<std::uint32_t>(entries_.size()); }

  void reserve(std::size_t count) {
    if (count <= heads_.size()) return;
    heads_.assign(std::bit_ceil(count), none);
    entries_.reserve(heads_.size());
    for (std::uint32_t entry = 0; entry < size(); ++entry) link(entry);
  }

  std::uint32_t add(std::uint32_t hash) {
    reserve(entries_.size() + 1);
    entries_.push_back({hash, none});
    link(size() - 1);
    return size() - 1;
  }

  // The newest entry with this hash that `accept` takes.
  template <typename Accept>
  std::optional<std::uint32_t> find(std::uint32_t hash, Accept&& accept) const {
    for (std::uint32_t entry = heads_[hash & (heads_.size() - 1)]; entry != none;
         entry = entries_[entry].next) {
      if (entries_[entry].hash == hash && accept(entry)) return entry;
    }
    return std::nullopt;
  }

 private:
  static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

  struct Entry {
    std::uint32_t hash;
    std::uint32_t next;
  };

  void link(std::uint32_t entry) {
    std::uint32_t& head = heads_[entries_[entry].hash & (heads_.size() - 1)];
    entries_[entry].next = head;
    head = entry;
  }

  std::vector<std::uint32_t> heads_{none};
  std::vector<Entry> entries_;
};

// Gives equal strings one number.
class TextPool {
 public:
  std::uint32_t size() const { return texts_.size(); }
  std::string_view operator[](std::uint32_t number) const { return texts_[number]; }

  std::optional<std::uint32_t> find(std::string_view text) const {
    return index_.find(hash(text), [&](std::uint32_t number) { return texts_[number] == text; });
  }

  std::uint32_t intern(std::string_view text) {
    if (const auto known = find(text)) return *known;
    index_.add(hash(text));
    return texts_.add(text);
  }

 private:
  static std::uint32_t hash(std::string_view text) {
    return static_cast<std::uint32_t>(std::hash<std::string_view>{}(text));
  }

  TextArena texts_;
  HashIndex index_;
};

}  // namespace epicenter::names
