-- Thirty made-up alerts for whatever lineage is loaded: the table that feeds most goes stale, and checks
-- below it notice, in no useful order. Run it only in a database that pages nobody.

WITH tables AS (
    SELECT name FROM epicenter.assets WHERE asset_type IS DISTINCT FROM 'connector'
), root AS (
    SELECT name FROM tables
    ORDER BY (SELECT count(*) FROM epicenter.blast_radius(name)) DESC, name
    LIMIT 1
), hit AS (
    SELECT name AS asset, true AS is_root FROM root
    UNION ALL
    (SELECT below.asset, false FROM root, epicenter.blast_radius(root.name) AS below ORDER BY md5(below.asset) LIMIT 19)
), storm AS (
    -- In a small project the same checks fire again, until there are thirty alerts.
    SELECT asset, kind, message,
           CASE WHEN is_root OR md5(asset || kind) < '4' THEN 'critical' ELSE 'warning' END AS severity,
           md5(round || kind || asset) AS shuffled
    FROM hit, generate_series(1, 15) AS round,
         (VALUES ('freshness', 'newest row is 9h old'), ('volume', 'far fewer rows than usual')) AS checks (kind, message)
    ORDER BY round, kind, is_root DESC, md5(asset)
    LIMIT 30
)
INSERT INTO epicenter.alerts (asset, kind, severity, message, occurred_at)
SELECT asset, kind, severity, message, now() - row_number() OVER (ORDER BY shuffled DESC) * interval '90 seconds'
FROM storm
ORDER BY shuffled;
