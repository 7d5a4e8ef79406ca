-- Some incidents that ended before the cutoff and that nothing still needs, with those merged into them.
CREATE FUNCTION epicenter_internal.expired_incidents(cutoff timestamptz, batch int) RETURNS bigint[]
LANGUAGE sql STABLE
BEGIN ATOMIC
    WITH needed (id) AS (
        SELECT split_from FROM epicenter_internal.incident WHERE resolved_at IS NULL
        UNION ALL
        -- It says why a check is being ignored.
        SELECT f.incident_id
        FROM epicenter_internal.check_state c JOIN epicenter_internal.failure f ON f.id = c.last_failure_id
        WHERE c.known_error_until > now()
        UNION ALL
        -- Its end has yet to be announced.
        SELECT coalesce(i.merged_into, i.id) FROM epicenter_internal.incident i
        WHERE i.id IN (SELECT incident_id FROM epicenter_internal.agenda
                       UNION ALL
                       SELECT incident_id FROM epicenter_internal.message WHERE status = 'pending')),
    expired AS (
        SELECT i.id FROM epicenter_internal.incident i
        WHERE i.resolved_at < cutoff AND i.merged_into IS NULL
          AND NOT EXISTS (SELECT FROM needed WHERE needed.id = i.id)
        ORDER BY i.id LIMIT batch)
    SELECT ARRAY(TABLE expired
                 UNION ALL
                 SELECT i.id FROM epicenter_internal.incident i WHERE i.merged_into IN (TABLE expired));
END;

-- Removes one batch of what these incidents hold, and returns its size. A row goes before the row that it
-- names, so a crash between batches leaves nothing that a later call cannot find.
CREATE FUNCTION epicenter_internal.remove_incidents(ids bigint[], batch int) RETURNS int
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    removed int;
BEGIN
    DELETE FROM epicenter_internal.activity WHERE id = ANY (ARRAY(
        SELECT id FROM epicenter_internal.activity WHERE incident_id = ANY (ids) LIMIT batch));
    GET DIAGNOSTICS removed = ROW_COUNT;
    IF removed > 0 THEN RETURN removed; END IF;

    -- The settler can still count a late alert in a resolved incident.
    PERFORM epicenter_internal.lock_topic('incidents');
    WITH failures AS (
        SELECT id FROM epicenter_internal.failure WHERE incident_id = ANY (ids) LIMIT batch),
    links AS (
        DELETE FROM epicenter_internal.alert_link WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM epicenter_internal.alert_link
            WHERE failure_id = ANY (ARRAY(TABLE failures)) LIMIT batch))
        RETURNING 1),
    emptied AS (
        DELETE FROM epicenter_internal.failure
        WHERE id = ANY (ARRAY(TABLE failures)) AND (SELECT count(*) FROM links) < batch
        RETURNING 1)
    SELECT (SELECT count(*) FROM links) + (SELECT count(*) FROM emptied) INTO removed;

    IF removed = 0 THEN
        DELETE FROM epicenter_internal.incident WHERE id = ANY (ARRAY(
            SELECT id FROM epicenter_internal.incident WHERE id = ANY (ids)
            ORDER BY merged_into NULLS LAST LIMIT batch));
        GET DIAGNOSTICS removed = ROW_COUNT;
    END IF;
    UPDATE epicenter_internal.stamp SET value = DEFAULT WHERE topic = 'incidents' AND removed > 0;
    RETURN removed;
END $$;

-- Some alerts that arrived before the cutoff and that no incident or draft names. One snapshot sees an alert
-- together with its draft or its link, and an alert that was settled without a link never gains one.
CREATE FUNCTION epicenter_internal.expired_alerts(cutoff timestamptz, batch int) RETURNS bigint[]
LANGUAGE sql STABLE SET enable_nestloop = off SET enable_sort = off SET jit = off
BEGIN ATOMIC
    -- Ids follow arrival, which has no index of its own.
    WITH first_recent (id) AS (
        SELECT coalesce((SELECT id FROM epicenter.alerts
                         WHERE received_at BETWEEN cutoff AND now() ORDER BY id LIMIT 1),
                        (SELECT max(id) + 1 FROM epicenter.alerts))),
    named (id) AS (
        SELECT unnest(alert_ids) FROM epicenter_internal.alert_link
        UNION ALL
        SELECT unnest(alert_ids) FROM epicenter_internal.draft)
    SELECT ARRAY(
        SELECT a.id FROM epicenter.alerts a
        WHERE a.id < (TABLE first_recent) AND a.received_at < cutoff
          AND NOT EXISTS (SELECT FROM named WHERE named.id = a.id AND named.id < (TABLE first_recent))
        LIMIT batch);
END;

