-- A failure stops counting once an admin has seen to the destination, or once its incident has ended
-- and the destination works again.
CREATE VIEW epicenter.destinations AS
SELECT d.name, split_part(d.service, '_', 1) AS type,
       CASE WHEN trouble.failed > 0 THEN 'failing' WHEN queue.error IS NOT NULL THEN 'retrying' ELSE 'ok' END AS status,
       queue.pending, trouble.failed, coalesce(trouble.error, queue.error) AS last_error,
       (SELECT max(finished_at) FROM epicenter_internal.message
        WHERE destination = d.name AND status = 'sent') AS last_sent_at
FROM epicenter_internal.destination d,
     LATERAL (SELECT count(*), min(reason) FROM epicenter_internal.message
              WHERE destination = d.name AND status = 'pending') AS queue (pending, error),
     LATERAL (SELECT count(*), (array_agg(m.reason ORDER BY m.id))[1] FROM epicenter_internal.message m
              WHERE m.destination = d.name AND m.status = 'failed' AND m.finished_at > d.revised_at
                AND (EXISTS (SELECT FROM epicenter_internal.incident i
                             WHERE i.id = m.incident_id AND i.resolved_at IS NULL)
                     OR NOT EXISTS (SELECT FROM epicenter_internal.message later
                                    WHERE later.id > m.id AND later.destination = d.name AND later.status = 'sent'))
             ) AS trouble (failed, error);
COMMENT ON VIEW epicenter.destinations IS 'Each destination and how it is doing. Its URL and keys are never shown.';
GRANT SELECT ON epicenter.destinations TO epicenter_reader;

CREATE VIEW epicenter_internal.health_delivery AS
SELECT 'deliveries' AS item, coalesce(held.detail, broken.detail, late.detail) IS NULL AS ok,
       coalesce(held.detail, broken.detail, late.detail, 'no message is failing or overdue') AS detail
FROM (SELECT CASE held_because WHEN 'restored' THEN 'this database was restored or copied'
                               WHEN 'paused' THEN 'delivery is paused' END
             || ', so its messages are held until epicenter.resume_delivery()'
      FROM epicenter_internal.sending) AS held (detail),
     (SELECT string_agg(format('destination %s is %s: %s (%s failed, %s pending)',
                               name, status, last_error, failed, pending), '; ' ORDER BY name)
      FROM epicenter.destinations WHERE status <> 'ok') AS broken (detail),
     (SELECT 'messages waiting for over 5 minutes: ' || nullif(count(*), 0) FROM epicenter_internal.message
      WHERE status = 'pending' AND created_at < now() - interval '5 minutes') AS late (detail);
