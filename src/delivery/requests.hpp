#pragma once

#include "delivery/http.hpp"
#include "delivery/outbox.hpp"

namespace epicenter::delivery {

// For every service but notify. Call it inside a transaction, since signing uses the server's HMAC.
http::Request request_for(const Parcel& parcel);

}  // namespace epicenter::delivery
