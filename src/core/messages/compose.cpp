#include "core/messages/compose.hpp"

#include <algorithm>
#include <vector>

#include "core/base/printable.hpp"
#include "core/base/text.hpp"
#include "core/messages/json_writer.hpp"

namespace epicenter::messages {
namespace {

using routing::Event;
using routing::Failure;
using routing::Incident;
using routing::Message;
using routing::Purpose;
using routing::spell;

// How much a payload shows: items in a list, and bytes of a name, of an alert's text and of prose.
struct Room {
  std::size_t items = 20;
  std::size_t name = 200;
  std::size_t alert = 200;
  std::size_t prose = 1000;
};

// Lists get shorter until the payload fits, and then the texts do.
template <typename Write>
std::string fit(Write write) {
  for (Room room;;) {
    std::string payload = write(room);
    if (payload.size() <= max_payload_bytes) return payload;
    room = room.items > 3 ? Room{room.items * 2 / 3}
                          : Room{room.items, room.name / 2, room.alert / 2, room.prose / 2};
  }
}

std::string cut(std::string_view text, std::size_t max_bytes) {
  return printable_line(shorten(trim(text), max_bytes));
}

class Lines {
 public:
  void add(std::string_view line) {
    if (!line.empty()) text_.append(text_.empty() ? "" : "\n").append(line);
  }
  template <typename Range, typename Describe>
  void add_list(const Range& range, std::size_t at_most, Describe describe) {
    const std::size_t shown = std::min(range.size(), at_most);
    for (std::size_t i = 0; i < shown; ++i) add("- " + describe(range[i]));
    if (shown < range.size()) add("- and " + list_in_words({}, range.size() - shown));
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

class Wording {
 public:
  Wording(const Incident& incident, const Message& message, Room room)
      : incident_(incident), message_(message), room_(room) {}

  std::string payload() {
    lines_.add(news());
    if (message_.audience == Event::affected) {
      for_affected();
    } else if (asks_to_act(message_.audience)) {
      for_responder();
    } else {
      add_root();
      add_spread();
    }
    lines_.add("More: SELECT epicenter.summary(" + std::to_string(incident_.id) + ");");

    const bool merged = message_.event == Event::merged;
    JsonWriter json;
    json.number("incident_id", message_.incident)
        .text("purpose", spell(message_.purpose))
        .text("event", spell(message_.event))
        .text("title", title())
        .text("text", lines_.text())
        .text("status", merged ? "merged" : std::string_view{incident_.status})
        .text("severity", spell(message_.severity))
        .text("root_asset", name(incident_.root_asset))
        .text("root_kind", name(incident_.root_kind))
        .flag("root_inferred", incident_.root_inferred)
        .text("owner", name(incident_.owner()))
        .number("failing_assets", incident_.failing_assets)
        .number("downstream_count", incident_.downstream_count)
        .array("assets", assets_, [&](const std::string& asset) { json.item(asset); });
    if (merged) json.number("merged_into", incident_.id);
    if (message_.event == Event::resolved) json.text("resolution", incident_.resolution);
    return json.finish();
  }

 private:
  std::string name(std::string_view text) const { return cut(text, room_.name); }

  std::string listed(std::string_view asset) {
    std::string shown = name(asset);
    if (std::ranges::count(assets_, shown) == 0) assets_.push_back(shown);
    return shown;
  }

  std::string few(const std::vector<std::string>& all) const {
    std::vector<std::string> shown;
    for (std::size_t i = 0; i < std::min(all.size(), room_.items); ++i) shown.push_back(name(all[i]));
    return list_in_words(shown, all.size());
  }

  std::string title() const {
    std::string label{spell(message_.severity)};
    if (message_.audience == Event::affected) label = "upstream";
    if (incident_.status != "open" && !starts_thread(message_.event)) label = incident_.status;
    if (message_.event == Event::merged) label = "merged";
    std::string subject = cut(incident_.title, room_.name * 2);
    if (!message_.failures.empty() && !message_.failures.front()->is_root) {
      subject = name(message_.failures.front()->asset) + " is failing, below " + name(incident_.root_asset);
    }
    return "[" + label + "] Incident " + std::to_string(incident_.id) + ": " + subject;
  }

  std::string news() const {
    const std::string whose =
        incident_.owner().empty() ? "has no owner" : "belongs to " + name(incident_.owner());
    switch (message_.event) {
      case Event::root_silenced:
        return "Messages about the root cause are held back, so its owner has not been told.";
      case Event::late_failure:
        return "This began or got worse " +
               std::string{incident_.recovering_since ? "after the root cause cleared"
                                                      : "long after the incident opened"} +
               ", so it may have a cause of its own.";
      case Event::reassigned:
        return "This incident now " + whose + ".";
      case Event::merged: {
        std::vector<std::string> ids;
        for (const std::int64_t id : message_.merged) ids.push_back(std::to_string(id));
        return (ids.size() == 1 ? "Incident " + few(ids) + " is" : "Incidents " + few(ids) + " are") +
               " now part of incident " + std::to_string(incident_.id) + ", which " + whose + ".";
      }
      case Event::resolved:
        return ending();
      default:
        const bool acknowledged = incident_.acknowledgement != 0 && !starts_thread(message_.event);
        return acknowledged ? "Acknowledged by " + name(incident_.acknowledged_by) + "." : "";
    }
  }

  std::string ending() const {
    const std::string lasted =
        format_duration(incident_.resolved_at.value_or(incident_.opened_at) - incident_.opened_at);
    if (incident_.resolution == "auto") return "Every check has cleared, after " + lasted + ".";
    if (incident_.resolution == "handed_over") {
      return "The root cause has cleared. What still fails has moved to other incidents.";
    }
    return "Resolved as " + name(incident_.resolution) + ", after " + lasted + ".";
  }

  void add_root() {
    std::string line =
        (incident_.root_inferred ? "Suspected cause: " : "Root cause: ") + name(incident_.root_asset);
    if (!incident_.root_kind.empty()) line += " (" + name(incident_.root_kind) + ")";
    if (!incident_.root_owner.empty()) line += ", owned by " + name(incident_.root_owner);
    if (!incident_.assignee.empty()) line += ", assigned to " + name(incident_.assignee);
    lines_.add(line + ". Opened " + format_time(incident_.opened_at) + ".");
  }

  void add_spread() {
    if (incident_.resolved_at) return;
    std::vector<std::string> owners;
    for (const auto& [owner, assets] : incident_.affected) {
      if (!owner.empty() && owner != incident_.root_owner) owners.emplace_back(owner);
    }
    lines_.add(count_of(incident_.failing_assets, "asset") + " failing, " +
               count_of(incident_.downstream_count, "asset") + " downstream." +
               (owners.empty() ? "" : " Also affected: " + few(owners) + "."));
  }

  // Only those who are asked to act see the alerts' own text, or a model's, which can repeat it.
  void for_responder() {
    add_root();
    if (incident_.resolved_at) return;
    add_spread();
    lines_.add(cut(incident_.evidence, room_.prose));
    if (!incident_.model_description.empty()) {
      lines_.add("A language model says: " + cut(incident_.model_description, room_.prose));
    }
    std::vector<const Failure*> failures = message_.failures;
    if (failures.empty()) {
      for (const Failure& failure : incident_.failures) {
        if (failure.firing && !failure.inferred) failures.push_back(&failure);
      }
    }
    lines_.add_list(failures, std::min<std::size_t>(room_.items, 10), [&](const Failure* failure) {
      std::string line = listed(failure->asset);
      if (!failure->column.empty()) line += "." + name(failure->column);
      if (!failure->monitor.empty()) line += " (" + name(failure->monitor) + ")";
      return failure->message.empty() ? line : line + ": " + cut(failure->message, room_.alert);
    });
  }

  void for_affected() {
    add_root();
    if (!incident_.resolved_at) {
      lines_.add(
          message_.root_is_silenced
              ? "The cause is upstream, so there is nothing for you to fix. Messages about it are held back."
              : "The cause is upstream, so there is nothing for you to fix.");
    }
    const std::size_t owners = std::min(message_.owners.size(), room_.items);
    for (std::size_t i = 0; i < owners; ++i) {
      const auto found = incident_.affected.find(message_.owners[i]);
      if (found == incident_.affected.end()) continue;
      lines_.add(name(found->first) + " has " + count_of(std::ssize(found->second), "asset") + " affected:");
      lines_.add_list(found->second, room_.items / owners, [&](const routing::AffectedAsset& asset) {
        return listed(asset.name) + (asset.failing && !incident_.resolved_at ? " (failing)" : "");
      });
    }
    if (owners < message_.owners.size()) {
      lines_.add("And " + count_of(static_cast<std::int64_t>(message_.owners.size() - owners), "more owner") +
                 ".");
    }
  }

  const Incident& incident_;
  const Message& message_;
  Room room_;
  Lines lines_;
  std::vector<std::string> assets_;
};

// For a message that is about no single incident.
void write_plain(JsonWriter& json, Purpose purpose, Event event, std::string_view title,
                 std::string_view text) {
  json.text("purpose", spell(purpose)).text("event", spell(event)).text("title", title).text("text", text);
}

}  // namespace

std::string compose(const Incident& incident, const Message& message) {
  return fit([&](Room room) { return Wording{incident, message, room}.payload(); });
}

std::string compose_digest(std::string_view owner, std::span<const DigestLine> lines) {
  return fit([&](Room room) {
    const auto open = std::ranges::count_if(lines, &DigestLine::open);
    Lines text;
    text.add("Still open: " + count_of(open, "incident") + ".");
    text.add_list(lines, room.items, [&](const DigestLine& line) {
      return "Incident " + std::to_string(line.incident) + (line.open ? " (open): " : " (ended): ") +
             cut(line.title, room.name);
    });
    text.add("The suppressions view lists them all.");
    JsonWriter json;
    write_plain(json, Purpose::summary, Event::digest,
                "The daily limit held back " + count_of(std::ssize(lines), "incident") + " from " +
                    cut(owner, room.name),
                text.text());
    return json.text("owner", cut(owner, room.name)).finish();
  });
}

std::string compose_digest_resolved(std::string_view owner) {
  const std::string name = cut(owner, Room{}.name);
  JsonWriter json;
  write_plain(json, Purpose::resolved, Event::resolved, "[resolved] Digest for " + name,
              "Every incident in the digest has ended.");
  return json.text("owner", name).finish();
}

std::string compose_test(std::string_view destination, Purpose purpose) {
  JsonWriter json;
  write_plain(json, purpose, purpose == Purpose::resolved ? Event::resolved : Event::test,
              "Test message from pg_epicenter",
              "Destination " + cut(destination, Room{}.name) + " works. There is nothing to do.");
  return json.finish();
}

}  // namespace epicenter::messages
