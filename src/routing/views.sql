CREATE VIEW epicenter.routes AS
SELECT owner, page_to, notify_to, page_at FROM epicenter_internal.route;
COMMENT ON VIEW epicenter.routes IS 'Where each owner''s messages go. Change one with set_route().';

CREATE VIEW epicenter.operating_hours AS
SELECT owner,
       ARRAY(SELECT (ARRAY['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'])[day] FROM unnest(days) day) AS days,
       from_time, to_time, time_zone
FROM epicenter_internal.operating_hours;
COMMENT ON VIEW epicenter.operating_hours IS
    'When each owner may be told. An owner with no row may be told at any hour.';

CREATE VIEW epicenter.blackouts AS
SELECT id, starts_at, ends_at, reason, asset, kinds,
       starts_at <= statement_timestamp() AND statement_timestamp() < ends_at AS active, created_by, created_at
FROM epicenter_internal.blackout;
COMMENT ON VIEW epicenter.blackouts IS 'Spells of planned work, in which messages are held back.';

CREATE VIEW epicenter.mutes AS
SELECT m.id, m.asset, m.monitor, m.reason, m.created_by, m.created_at, now() - m.created_at AS age, m.until,
       m.until > clock_timestamp() AS active, m.lifted_by, held.messages_held, held.incidents_held,
       (SELECT count(*) FROM epicenter_internal.failure f
        WHERE f.asset = m.asset AND NOT f.inferred AND (m.monitor IS NULL OR lower(f.monitor) = lower(m.monitor))
          AND f.first_seen < m.until AND (f.firing AND f.open OR coalesce(f.cleared_at, f.last_seen) >= m.created_at)
       ) AS failures_covered
FROM epicenter_internal.mute m,
     LATERAL (SELECT count(*), coalesce(array_agg(DISTINCT h.incident_id), '{}') FROM epicenter_internal.hold h
              WHERE h.reason = 'mute' AND h.source_id = m.id) AS held (messages_held, incidents_held);
COMMENT ON VIEW epicenter.mutes IS 'Every mute, ended ones too: who set it, why, how long ago, and what it hid.';

CREATE VIEW epicenter.suppressions AS
SELECT id, incident_id, purpose, event, owner, destination, reason, detail, held_at,
       nullif(held_until, 'infinity') AS held_until, outcome,
       CASE reason WHEN 'mute' THEN source_id END AS mute_id,
       CASE reason WHEN 'blackout' THEN source_id END AS blackout_id
FROM epicenter_internal.hold;
COMMENT ON VIEW epicenter.suppressions IS 'Every message that was held back: why, until when, and what became of it.';

CREATE VIEW epicenter.notifications AS
SELECT id, incident_id, purpose, owner, destination, status, reason, attempts, payload, created_at,
       CASE status WHEN 'sent' THEN finished_at END AS sent_at, event, key AS idempotency_key,
       CASE status WHEN 'pending' THEN greatest(next_attempt_at, created_at) END AS next_attempt_at
FROM epicenter_internal.message
UNION ALL
SELECT id, incident_id, purpose, owner, destination, 'suppressed', reason, 0, NULL, held_at, NULL, event, NULL, NULL
FROM epicenter_internal.hold;
COMMENT ON VIEW epicenter.notifications IS 'Every message: pending, sent, suppressed or failed.';

GRANT SELECT ON epicenter.routes, epicenter.operating_hours, epicenter.blackouts, epicenter.mutes,
    epicenter.suppressions, epicenter.notifications TO epicenter_reader;

CREATE VIEW epicenter_internal.page AS
SELECT incident_id, owner, created_at AS paged_at FROM epicenter_internal.message
WHERE purpose = 'page' AND status <> 'failed';

CREATE VIEW epicenter_internal.health_routing AS
SELECT 'routes' AS item, count(*) = 0 AS ok,
       CASE WHEN count(*) = 0 THEN 'every open incident has a route'
            ELSE format('open incidents with no route: %s, the oldest being %s; '
                        'add a fallback with set_route(''*'', ...)', count(*), min(i.id)) END AS detail
FROM epicenter_internal.incident i
WHERE i.resolved_at IS NULL
  AND NOT EXISTS (SELECT FROM epicenter_internal.route WHERE owner = '*')
  AND NOT EXISTS (SELECT FROM epicenter_internal.route r
                  WHERE r.owner IN (i.assignee, epicenter_internal.owner_of(i.root_asset)))
UNION ALL
SELECT 'routing', false, format('messages for incident %s cannot be planned: %s', incident_id, error)
FROM (SELECT * FROM epicenter_internal.agenda WHERE error IS NOT NULL ORDER BY incident_id LIMIT 1) AS stuck;
