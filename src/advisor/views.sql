CREATE VIEW epicenter.language_model AS
SELECT server, model, api_key IS NOT NULL AS has_api_key, options FROM epicenter_internal.language_model;
COMMENT ON VIEW epicenter.language_model IS 'The language model in use, if any. Its key and the URL''s path are never shown.';

CREATE VIEW epicenter.model_calls AS
SELECT id, incident_id, purpose, model, started_at, finished_at,
       CASE WHEN finished_at IS NULL AND pause_until < now() THEN 'the call was interrupted' ELSE problem END AS problem,
       reply
FROM epicenter_internal.model_call;
COMMENT ON VIEW epicenter.model_calls IS 'Each call to the language model, and what went wrong with it.';

-- What the model is used for now. A restored or paused database sends it nothing, as it sends no messages.
CREATE VIEW epicenter_internal.model_use AS
SELECT m.revision, s.held_because IS NOT NULL OR NOT s.noticed AS held,
       array_remove(ARRAY[CASE epicenter_internal.setting('validate_grouping') WHEN 'on' THEN 'verdicts' END,
                          CASE epicenter_internal.setting('describe_incidents') WHEN 'on' THEN 'description' END],
                    NULL) AS purposes
FROM epicenter_internal.language_model m, epicenter_internal.sending s
LIMIT 1;  -- or the planner expects thousands of rows, and spends half a second on JIT

CREATE VIEW epicenter_internal.health_advisor (item, ok, detail) AS
SELECT 'language model', trouble IS NULL, coalesce(trouble, 'calls in the last 24 hours: ' || today.calls)
FROM epicenter_internal.model_use u,
     LATERAL (SELECT count(*) FROM epicenter_internal.model_call
              WHERE started_at > now() - interval '24 hours') AS today (calls),
     LATERAL (SELECT string_agg(format('the last call for %s, about incident %s, failed: %s',
                                       CASE purpose WHEN 'description' THEN 'a description' ELSE purpose END,
                                       incident_id, problem), '; ')
              FROM (SELECT DISTINCT ON (c.purpose) c.*
                    FROM epicenter.model_calls c JOIN epicenter_internal.model_call made USING (id)
                    WHERE made.revision = u.revision AND c.purpose = ANY (u.purposes)
                      AND c.started_at > now() - interval '24 hours'
                      AND (c.finished_at IS NOT NULL OR c.problem IS NOT NULL)
                    ORDER BY c.purpose, c.id DESC) latest
              WHERE problem IS NOT NULL) AS failed (detail),
     coalesce(CASE WHEN u.held THEN 'this database was restored, copied or paused, so the model is not called '
                                    'until epicenter.resume_delivery()' END,
              failed.detail,
              CASE WHEN today.calls >= epicenter_internal.setting('model_daily_limit')::bigint
                   THEN 'model_daily_limit is reached, so incidents go by the rules alone' END) AS trouble;
