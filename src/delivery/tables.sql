-- What delivery has learnt of a destination. It is apart from the destination's own row so that an
-- admin's open transaction never delays a message.
CREATE TABLE epicenter_internal.destination_state (
    name         text PRIMARY KEY,
    revision     uuid NOT NULL,  -- the last one acted on
    paused_until timestamptz,    -- it asked us to slow down
    paced_until  timestamptz,    -- Slack's next message would come too soon
    gone         boolean NOT NULL DEFAULT false);
SELECT pg_extension_config_dump('epicenter_internal.destination_state', 'WHERE false');

-- The messages that no earlier one is ahead of, and when each may go. A claim lapses with its lease, or
-- as soon as its process is gone. The outbox fills faster than it is analysed, so `|| ''` and OFFSET 0 keep
-- the planner from scanning every pending message for each one.
CREATE VIEW epicenter_internal.next_message AS
SELECT m.id, m.destination, m.purpose, m.attempts,
       CASE WHEN m.claimed_by IS NULL THEN m.next_attempt_at
            WHEN EXISTS (SELECT FROM pg_stat_get_activity(m.claimed_by)) THEN m.next_attempt_at
            ELSE '-infinity' END AS due_at
FROM epicenter_internal.message m
WHERE m.status = 'pending'
  AND NOT EXISTS (SELECT FROM epicenter_internal.message earlier
                  WHERE earlier.incident_id = m.incident_id AND earlier.destination = m.destination
                    AND earlier.id < m.id AND earlier.status || '' = 'pending' OFFSET 0)
  AND NOT EXISTS (SELECT FROM epicenter_internal.message earlier
                  WHERE earlier.id = ANY (m.about) AND earlier.status || '' = 'pending' OFFSET 0);
