CREATE FUNCTION epicenter.set_language_model(url text, model text, api_key text DEFAULT NULL,
                                             options jsonb DEFAULT '{}') RETURNS void
LANGUAGE c SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'epicenter_set_language_model';
COMMENT ON FUNCTION epicenter.set_language_model IS
    'Starts sending alert text to an OpenAI-compatible chat endpoint, to confirm groupings and describe incidents.';

CREATE FUNCTION epicenter.remove_language_model() RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    DELETE FROM epicenter_internal.language_model;
    SELECT epicenter_internal.wake_workers();
END;
COMMENT ON FUNCTION epicenter.remove_language_model IS 'Stops using the language model, and forgets its URL and key.';

CREATE FUNCTION epicenter.preview_model_calls(id bigint) RETURNS TABLE (purpose text, body text)
LANGUAGE c STABLE ROWS 2 SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'MODULE_PATHNAME', 'epicenter_preview_model_calls';
COMMENT ON FUNCTION epicenter.preview_model_calls IS
    'The exact request bodies that a language model would be sent about an incident. It sends nothing.';

CREATE FUNCTION epicenter_internal.prune_advisor(cutoff timestamptz, batch integer) RETURNS integer
LANGUAGE sql
BEGIN ATOMIC
    -- The limits on calls look back a day, however short the retention.
    WITH calls AS (
        DELETE FROM epicenter_internal.model_call WHERE id IN (
            SELECT id FROM epicenter_internal.model_call
            WHERE started_at < least(cutoff, now() - interval '24 hours') LIMIT batch)
        RETURNING 1),
    verdicts AS (
        DELETE FROM epicenter_internal.model_verdict WHERE failure_id IN (
            SELECT failure_id FROM epicenter_internal.model_verdict
            WHERE NOT EXISTS (SELECT FROM epicenter_internal.failure f WHERE f.id = failure_id) LIMIT batch)
        RETURNING 1),
    descriptions AS (
        DELETE FROM epicenter_internal.model_description WHERE incident_id IN (
            SELECT incident_id FROM epicenter_internal.model_description
            WHERE NOT EXISTS (SELECT FROM epicenter_internal.incident i WHERE i.id = incident_id) LIMIT batch)
        RETURNING 1)
    SELECT count(*)::integer FROM (TABLE calls UNION ALL TABLE verdicts UNION ALL TABLE descriptions) removed;
END;
