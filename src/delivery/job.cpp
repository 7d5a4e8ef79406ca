#include "delivery/job.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "delivery/requests.hpp"
#include "delivery/sender.hpp"
#include "pg/sql.hpp"
#include "routing/plans.hpp"

namespace epicenter::delivery {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using messages::Verdict;
using routing::Service;

// Sockets share the process's descriptors with the server's files.
constexpr int max_in_flight = 256;
constexpr Duration look_for_more_every = 200ms;
constexpr Duration slow_after = 1s;

constexpr int max_in_flight_to_one = 32;

// Slack takes about one message a second a channel.
bool needs_pacing(Service service) {
  return service == Service::slack_webhook || service == Service::slack_bot;
}

// One turn of the job. Requests run side by side, and each is replaced as soon as it ends.
class Courier {
 public:
  explicit Courier(pg::Transactions& transactions) : transactions_(transactions) {}

  void run() {
    std::vector<http::Client::Finished> finished;
    for (bool claimed = true; claimed || awaiting_pace_ || !in_flight_.empty();) {
      ready_.clear();
      awaiting_pace_ = false;
      transactions_.run([&] {
        routing::prefer_indexes();
        for (const auto& [id, reply] : finished) record(id, reply);
        claimed = may_claim() && may_send() && claim();
      });
      for (auto& [parcel, request] : ready_) {
        const std::int64_t id = parcel.id;
        client_.start(id, std::move(request));
        in_flight_[id] = {std::move(parcel), Clock::now()};
      }
      const bool more_at_once = (in_flight_.empty() && !awaiting_pace_) || (claimed && ready_.empty());
      finished = client_.wait(more_at_once ? 0s : look_for_more_every);
    }
  }

 private:
  struct Flight {
    Parcel parcel;
    Clock::time_point started;
  };

  void record(std::int64_t id, const http::Reply& reply) {
    const Parcel parcel = std::move(in_flight_.extract(id).mapped().parcel);
    outbox::record(parcel, messages::judge(parcel.service, reply.status, reply.body, reply.error),
                   reply.retry_after);
  }

  // Past its turn the job has only to see its requests out. While a slow destination keeps it here, it
  // goes on serving the others.
  bool may_claim() {
    if (!transactions_.turn_is_over()) return true;
    bool kept_here = false;
    for (const auto& [id, flight] : in_flight_) {
      if (Clock::now() - flight.started < slow_after) continue;
      slow_.insert(flight.parcel.destination);
      kept_here = true;
    }
    return kept_here;
  }

  // Every destination with work has an equal share of the sockets, so dead ones cannot take them all.
  bool claim() {
    outbox::take_up_revisions();
    const std::vector<outbox::Queue> queues = outbox::queues();
    if (queues.empty()) return false;
    const int share = std::clamp(max_in_flight / static_cast<int>(queues.size()), 1, max_in_flight_to_one);
    std::map<std::string, int> busy;
    for (const auto& [id, flight] : in_flight_) ++busy[flight.parcel.destination];
    bool claimed = false;
    for (const auto& [destination, service, paced] : queues) {
      const int room = (needs_pacing(service) ? 1 : share) - busy[destination];
      if (room <= 0 || slow_.contains(destination)) continue;
      if (paced) {
        awaiting_pace_ = true;
        continue;
      }
      for (Parcel& parcel : outbox::claim(destination, room)) {
        claimed = true;
        if (needs_pacing(service) && parcel.obstacle.empty()) outbox::pace(destination);
        dispatch(std::move(parcel));
      }
    }
    return claimed;
  }

  void dispatch(Parcel parcel) {
    if (const auto flying = in_flight_.find(parcel.id); flying != in_flight_.end()) {
      flying->second.parcel.attempt = parcel.attempt;  // its lease ran out while this process stood still
    } else if (!parcel.obstacle.empty()) {
      outbox::record(parcel, {Verdict::Result::refused, parcel.obstacle});
    } else if (parcel.service == Service::notify) {
      // It commits with its record, so it alone is sent exactly once.
      const std::string channel = parcel.options.get("channel");
      pg::query("SELECT pg_notify($1, $2)",
                {channel.empty() ? "epicenter" : channel, parcel.message.payload});
      outbox::record(parcel, {});
    } else {
      http::Request request = request_for(parcel);
      ready_.emplace_back(std::move(parcel), std::move(request));
    }
  }

  pg::Transactions& transactions_;
  http::Client client_;
  std::vector<std::pair<Parcel, http::Request>> ready_;  // claimed, and sent once that has committed
  std::map<std::int64_t, Flight> in_flight_;
  std::set<std::string> slow_;
  bool awaiting_pace_ = false;  // worth staying for, since the next tick() may be a minute away
};

}  // namespace

const pg::Job deliver_job{"delivery", outbox::next_due,
                          [](pg::Transactions& transactions) { Courier{transactions}.run(); }};

}  // namespace epicenter::delivery
