CREATE FUNCTION epicenter.set_route(
    owner text, page_to text DEFAULT NULL, notify_to text DEFAULT NULL, page_at text DEFAULT 'critical')
RETURNS void
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_set_route';
COMMENT ON FUNCTION epicenter.set_route IS
    'Sets where an owner''s pages and notices go. Owner ''*'' takes the incidents that no other route does.';

CREATE FUNCTION epicenter.remove_route(owner text) RETURNS void
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_remove_route';
COMMENT ON FUNCTION epicenter.remove_route IS 'Removes an owner''s route.';

-- One round of planning as of a given time, so that tests need not wait.
CREATE FUNCTION epicenter_internal.route(as_of timestamptz DEFAULT clock_timestamp()) RETURNS void
LANGUAGE c SET search_path = pg_catalog, pg_temp AS 'MODULE_PATHNAME', 'epicenter_route';

CREATE FUNCTION epicenter_internal.prune_routing(cutoff timestamptz, batch int) RETURNS int
LANGUAGE sql
BEGIN ATOMIC
    WITH messages AS (
        DELETE FROM epicenter_internal.message WHERE id IN (
            SELECT m.id FROM epicenter_internal.message m
            WHERE m.created_at < cutoff AND m.status <> 'pending' AND m.awaited IS NULL
              AND NOT EXISTS (SELECT FROM epicenter_internal.survivor s
                              WHERE s.of_id = m.incident_id AND coalesce(s.resolved_at >= cutoff, true))
              AND NOT EXISTS (SELECT FROM epicenter_internal.message later
                              WHERE later.status = 'pending' AND m.id = ANY (later.about))
            LIMIT batch)
        RETURNING 1),
    holds AS (
        DELETE FROM epicenter_internal.hold WHERE id IN (
            SELECT h.id FROM epicenter_internal.hold h
            WHERE h.held_at < cutoff
              AND NOT EXISTS (SELECT FROM epicenter_internal.survivor s
                              WHERE s.of_id = h.incident_id AND coalesce(s.resolved_at >= cutoff, true))
            LIMIT batch)
        RETURNING 1),
    mutes AS (
        DELETE FROM epicenter_internal.mute WHERE id IN (
            SELECT m.id FROM epicenter_internal.mute m WHERE m.until < cutoff LIMIT batch)
        RETURNING 1)
    SELECT (SELECT count(*) FROM messages) + (SELECT count(*) FROM holds) + (SELECT count(*) FROM mutes);
END;
