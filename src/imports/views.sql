CREATE VIEW epicenter.source_scopes AS
SELECT o.source, o.scope,
       (SELECT count(*) FROM epicenter_internal.asset_claim c WHERE c.origin_id = o.id) AS assets,
       (SELECT count(*) FROM epicenter_internal.edge e WHERE e.origin_id = o.id) AS edges,
       o.refreshed_at
FROM epicenter_internal.origin o
WHERE o.imported;
COMMENT ON VIEW epicenter.source_scopes IS 'Each dbt project, OpenLineage job and catalog that has lineage here.';
GRANT SELECT ON epicenter.source_scopes TO epicenter_reader;

CREATE VIEW epicenter.sources AS
SELECT source, s.format,
       (SELECT count(DISTINCT c.asset_id) FROM epicenter_internal.origin o
        JOIN epicenter_internal.asset_claim c ON c.origin_id = o.id WHERE o.source = s.source) AS assets,
       (SELECT count(*) FROM epicenter_internal.origin o
        JOIN epicenter_internal.edge e ON e.origin_id = o.id WHERE o.source = s.source) AS edges,
       (SELECT count(*) FROM epicenter_internal.import_check c WHERE c.source = s.source AND c.firing) AS firing,
       greatest(s.last_report_at, d.reported_at) AS last_report_at,
       d.every AS expected_every,
       d.silent_after IS NOT NULL AS silent
FROM epicenter_internal.import_source s
FULL JOIN epicenter_internal.report_deadline d USING (source);
COMMENT ON VIEW epicenter.sources IS 'Each source that has been imported, or is expected to report.';
GRANT SELECT ON epicenter.sources TO epicenter_reader;

CREATE VIEW epicenter_internal.health_imports (item, ok, detail) AS
SELECT 'source ' || source, silent_after IS NULL,
       format('expected every %s; %s', every,
              coalesce('last reported ' || date_trunc('second', now() - reported_at) || ' ago', 'never reported'))
FROM epicenter_internal.report_deadline;
