#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/reports/scene.hpp"

namespace epicenter::reports {

enum class Format : std::uint8_t { tree, ascii, mermaid, dot };

// Or an Error that lists the choices.
Format parse_format(std::string_view text);

std::string draw(const Scene& scene, Format format, std::size_t max_assets);

}  // namespace epicenter::reports
