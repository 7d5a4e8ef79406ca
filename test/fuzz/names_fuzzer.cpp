// Any text is a name, and showing it must not change what it means.
#include <cstdint>
#include <cstdlib>

#include "core/names/directory.hpp"
#include "core/names/names.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {  // NOLINT
  using namespace epicenter;
  const std::string_view text{reinterpret_cast<const char*>(bytes), size};
  const std::string shown = names::display(text);
  const std::string column = names::column_display(text);
  if (names::display(shown) != shown || names::key(shown) != names::key(text)) std::abort();
  if (names::column_display(column) != column) std::abort();
  if (shown.empty()) return 0;

  names::Directory directory;
  directory.add(shown);
  if (directory.find(text) != 0U || directory.find(directory.shortest_name(0)) != 0U) std::abort();
  directory.unresolved(text.substr(size / 2));
  return 0;
}
