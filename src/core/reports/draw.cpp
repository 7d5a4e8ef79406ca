#include "core/reports/draw.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <unordered_map>

#include "core/base/cancel.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/reports/fold.hpp"
#include "core/reports/phrases.hpp"

namespace epicenter::reports {
namespace {

std::string state_label(const Scene& scene, Scene::Position at) {
  if (at > 0) return state_of(scene.places()[at]);
  if (scene.root().inferred) return "suspected root cause";
  return "root cause, " + state_of(scene.places()[at]);
}

// Named where people or models read it directly, or it has been marked.
std::string importance_label(const Scene& scene, const Scene::Place& place) {
  if (!place.asset || scene.weight(place) <= 1) return {};
  const std::string_view criticality = scene.graph().criticality(*place.asset);
  const std::string type = brief(scene.graph().type(*place.asset), 30);
  if (criticality == "critical") return "critical " + type;
  return criticality == "high" ? "important " + type : type;
}

std::string folded_label(const Shown& shown) {
  return number(shown.folded) + " more" +
         (shown.folded_failing > 0 ? ", " + number(shown.folded_failing) + " failing" : "");
}

// Empty for a plain edge.
std::string link_label(const Scene& scene, const Shown& shown) {
  if (scene.places()[shown.place].detached) return "no path from the root";
  return shown.skipped > 0 ? "via " + count_of(shown.skipped, "asset") : "";
}

std::string tree_line(const Scene& scene, const Shown& shown) {
  const Scene::Place& place = scene.places()[shown.place];
  std::string state = state_label(scene, shown.place);
  // Capitals let the eye find what is broken.
  if (place.condition == Condition::failing || shown.place == 0) {
    const auto end =
        state.begin() + static_cast<std::ptrdiff_t>(std::min(state.find_first_of(",:"), state.size()));
    std::transform(state.begin(), end, state.begin(),
                   [](char c) { return c == ' ' ? c : static_cast<char>(c - 'a' + 'A'); });
  }
  std::string line = brief_name(place.name) + "  [" + state + "]";
  if (const std::string importance = importance_label(scene, place); !importance.empty())
    line += "  " + importance;
  if (const std::string link = link_label(scene, shown); !link.empty()) line += "  (" + link + ")";
  if (shown.folded > 0 && shown.children.empty()) line += "  + " + folded_label(shown);
  return line;
}

struct Strokes {
  const char* branch;
  const char* last_branch;
  const char* trunk;
};

std::string draw_tree(const Scene& scene, const std::vector<Shown>& tree, const Strokes& strokes) {
  // Past this, further levels are not indented, or a long chain would take quadratic space.
  constexpr std::size_t max_levels = 60;
  struct Level {
    const Shown* shown;
    std::size_t next_child;
    std::string indent;
  };
  std::string text = tree_line(scene, tree[0]);
  std::vector<Level> levels{{tree.data(), 0, ""}};
  while (!levels.empty()) {
    poll();
    Level& level = levels.back();
    const Shown& parent = *level.shown;
    if (level.next_child == parent.children.size()) {
      if (parent.folded > 0 && !parent.children.empty()) {
        text += "\n" + level.indent + strokes.last_branch + "+ " + folded_label(parent);
      }
      levels.pop_back();
      continue;
    }
    const Shown& child = tree[parent.children[level.next_child++]];
    const bool last = level.next_child == parent.children.size() && parent.folded == 0;
    text += "\n" + level.indent + (last ? strokes.last_branch : strokes.branch) + tree_line(scene, child);
    levels.push_back({&child, 0,
                      level.indent + (levels.size() > max_levels ? ""
                                      : last                     ? "   "
                                                                 : strokes.trunk)});
  }
  return text;
}

struct Style {
  const char* name;
  const char* fill;
  const char* border;
  const char* ink;
};

// The first five are in the order of Condition.
constexpr std::array<Style, 7> styles{{{"failing", "#fecaca", "#dc2626", "#111827"},
                                       {"elsewhere", "#e9d5ff", "#7e22ce", "#111827"},
                                       {"suspect", "#fef9c3", "#ca8a04", "#111827"},
                                       {"cleared", "#dcfce7", "#16a34a", "#111827"},
                                       {"downstream", "#f3f4f6", "#9ca3af", "#111827"},
                                       {"rootcause", "#b91c1c", "#7f1d1d", "#ffffff"},
                                       {"folded", "#ffffff", "#9ca3af", "#4b5563"}}};
constexpr const Style* root_style = &styles[5];
constexpr const Style* folded_style = &styles[6];

// What Mermaid and DOT both show. A node's id is its position, so no user's text is ever an id.
struct Diagram {
  struct Node {
    std::vector<std::string> lines;
    const Style* style;
  };
  struct Edge {
    std::size_t from;
    std::size_t to;
    bool dashed = false;
    std::string label = {};
  };
  std::vector<Node> nodes;
  std::vector<Edge> edges;
};

// Unlike the tree, it has every edge between the assets shown.
Diagram diagram_of(const Scene& scene, const std::vector<Shown>& tree) {
  Diagram diagram;
  std::unordered_map<graph::AssetId, std::size_t> node_of;
  for (const Shown& shown : tree) {
    const Scene::Place& place = scene.places()[shown.place];
    if (place.asset) node_of.emplace(*place.asset, diagram.nodes.size());
    const bool lit_root = shown.place == 0 && place.condition < Condition::cleared;
    diagram.nodes.push_back(
        {{brief_name(place.name), state_label(scene, shown.place), importance_label(scene, place)},
         lit_root ? root_style : &styles.at(static_cast<std::size_t>(place.condition))});
    std::erase(diagram.nodes.back().lines, "");
  }
  for (std::size_t node = 0; node < tree.size(); ++node) {
    if (std::string link = link_label(scene, tree[node]); !link.empty()) {
      diagram.edges.push_back({tree[node].parent, node, true, std::move(link)});
    }
    if (tree[node].folded > 0) {
      diagram.edges.push_back({node, diagram.nodes.size(), true});
      diagram.nodes.push_back({{folded_label(tree[node])}, folded_style});
    }
  }
  for (const auto& [asset, node] : node_of) {
    for (const graph::AssetId child : scene.graph().children(asset)) {
      poll();
      if (const auto to = node_of.find(child); to != node_of.end())
        diagram.edges.push_back({node, to->second});
    }
  }
  std::ranges::sort(diagram.edges, {}, [](const Diagram::Edge& e) {
    return std::tuple{e.from, e.to, e.dashed};
  });
  return diagram;
}

// Mermaid reads labels as Markdown and HTML, so punctuation is written as entities unless it lies inside a
// word.
std::string mermaid_text(std::string_view text) {
  const auto in_word = [&](std::size_t at) {
    if (at >= text.size()) return false;
    const auto byte = static_cast<unsigned char>(text[at]);
    return byte >= 0x80 || std::isalnum(byte) != 0;
  };
  constexpr std::string_view joiners = "_.-";
  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool joins = joiners.find(c) != std::string_view::npos && in_word(text.find_last_not_of(c, at)) &&
                       in_word(text.find_first_not_of(c, at)) && !escaped.ends_with("www");
    const bool plain = in_word(at) || joins || c == ' ' || c == ',' || text.substr(at).starts_with(": ");
    escaped += plain ? std::string{c} : "#" + std::to_string(static_cast<int>(c)) + ";";
  }
  return escaped;
}

std::string dot_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c == '&' ? "&amp;" : std::string{c};
  }
  return escaped;
}

std::string label(const Diagram::Node& node, std::string (*escape)(std::string_view),
                  const char* line_break) {
  std::string text;
  for (const std::string& line : node.lines) text += (text.empty() ? "" : line_break) + escape(line);
  return '"' + text + '"';
}

std::string id(std::size_t node) { return "n" + std::to_string(node); }

std::string draw_mermaid(const Diagram& diagram) {
  std::string text = "flowchart LR";
  for (std::size_t at = 0; at < diagram.nodes.size(); ++at) {
    const Diagram::Node& node = diagram.nodes[at];
    text += "\n  " + id(at) + "[" + label(node, mermaid_text, "<br/>") + "]:::" + node.style->name;
  }
  for (const Diagram::Edge& edge : diagram.edges) {
    text += "\n  " + id(edge.from) + (edge.dashed ? " -.->" : " -->") +
            (edge.label.empty() ? " " : "|\"" + edge.label + "\"| ") + id(edge.to);
  }
  for (const Style& style : styles) {
    if (std::ranges::find(diagram.nodes, &style, &Diagram::Node::style) == diagram.nodes.end()) continue;
    text += std::string{"\n  classDef "} + style.name + " fill:" + style.fill + ",stroke:" + style.border +
            ",color:" + style.ink;
  }
  return text;
}

std::string draw_dot(const Diagram& diagram) {
  std::string text = R"(digraph incident {
  rankdir=LR;
  node [shape=box, style="filled,rounded", fontname="Helvetica", fontsize=11, margin="0.15,0.08"];
  edge [color="#6b7280", arrowsize=0.7, fontname="Helvetica", fontsize=9];)";
  for (std::size_t at = 0; at < diagram.nodes.size(); ++at) {
    const Diagram::Node& node = diagram.nodes[at];
    text += "\n  " + id(at) + " [label=" + label(node, dot_text, "\\n") + ", fillcolor=\"" +
            node.style->fill + "\", color=\"" + node.style->border + "\", fontcolor=\"" + node.style->ink +
            "\"];";
  }
  for (const Diagram::Edge& edge : diagram.edges) {
    text += "\n  " + id(edge.from) + " -> " + id(edge.to) +
            (edge.dashed ? " [style=dashed, label=\"" + edge.label + "\"];" : ";");
  }
  return text + "\n}";
}

}  // namespace

Format parse_format(std::string_view text) {
  const std::string word = keyword(text);
  if (word == "tree") return Format::tree;
  if (word == "ascii") return Format::ascii;
  if (word == "mermaid") return Format::mermaid;
  if (word == "dot" || word == "graphviz") return Format::dot;
  throw Error{sqlstate::invalid_value,
              "format " + in_quotes(text) + " is not known",
              {},
              "Use tree, ascii, mermaid or dot."};
}

std::string draw(const Scene& scene, Format format, std::size_t max_assets) {
  const std::vector<Shown> tree = fold(scene, max_assets);
  if (format == Format::tree) return draw_tree(scene, tree, {"├─ ", "└─ ", "│  "});
  if (format == Format::ascii) return draw_tree(scene, tree, {"|- ", "`- ", "|  "});
  const Diagram diagram = diagram_of(scene, tree);
  return format == Format::mermaid ? draw_mermaid(diagram) : draw_dot(diagram);
}

}  // namespace epicenter::reports
