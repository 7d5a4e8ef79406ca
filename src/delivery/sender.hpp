// Whether this database may reach other servers: a restored or copied one must not page production.
#pragma once

#include <string_view>

namespace epicenter::delivery {

// A restored database says in the log, once, that it may not.
bool may_send();

// The first destination or model makes this database the one that may send.
void become_sender_if_first();

// Warns if sending is held, or nothing would do it. `consequence` is as in "no message will be sent".
void warn_unless_sending(std::string_view consequence);

}  // namespace epicenter::delivery
