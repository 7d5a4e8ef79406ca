SET timezone = 'UTC';
SELECT * FROM epicenter.lineage_gaps;
SELECT * FROM epicenter.suggested_edges;

INSERT INTO epicenter.lineage (upstream, downstream)
SELECT 'chain.t' || n, 'chain.t' || n + 1 FROM generate_series(0, 11) n
UNION ALL VALUES ('raw.orders', 'marts.orders'), ('marts.orders', 'marts.revenue'), ('crm.accounts', 'crm.churn');
SELECT epicenter.set_owner('chain.t2', 'core'), epicenter.configure('max_depth', 5);
SELECT assets FROM epicenter.import_openlineage('{"eventType": "COMPLETE", "eventTime": "2025-03-01T00:00:00Z",
    "run": {"runId": "0195a1b2-0000-7000-8000-000000000001"}, "job": {"namespace": "spark", "name": "copy"},
    "inputs": [{"namespace": "file", "name": "in"}], "outputs": [{"namespace": "file", "name": "out"}]}', source => 'spark');
UPDATE epicenter_internal.origin SET refreshed_at = now() - interval '9 days';
INSERT INTO epicenter.alerts (asset, kind, occurred_at)
SELECT unnest(ARRAY['orders', 'revnue', 'REVNUE', 'payroll', 'chain.t0', 'chain.t7']), 'freshness', '2025-03-01 03:00';
SELECT * FROM epicenter.lineage_gaps;

-- Each gap goes when it is mended.
INSERT INTO epicenter.lineage (upstream, downstream) VALUES ('hr', 'payroll');
SELECT epicenter.configure('max_depth', NULL), epicenter.configure('far_reach', 11), epicenter.set_owner('chain.%', 'core'),
       epicenter.clear_alert('chain.t1', 'freshness');
SELECT problem, asset FROM epicenter.lineage_gaps;

-- On four nights, crm.accounts goes stale just after marts.orders.
DO $$
DECLARE
    night timestamptz;
BEGIN
    FOR night IN SELECT generate_series(timestamptz '2025-03-02 03:00', '2025-03-05 03:00', '1 day') LOOP
        INSERT INTO epicenter.alerts (asset, kind, occurred_at, expires_at)
        SELECT asset, 'freshness', night + delay::interval, night + '5 hours'
        FROM (VALUES ('marts.orders', '0'), ('marts.revenue', '5 min'), ('crm.accounts', '10 min'), ('crm.churn', '15 min'))
             v (asset, delay);
        PERFORM epicenter.sweep(night + '6 hours');
    END LOOP;
END $$;
\x on
SELECT * FROM epicenter.suggested_edges;
INSERT INTO epicenter.lineage (upstream, downstream) SELECT upstream, downstream FROM epicenter.suggested_edges;
SELECT * FROM epicenter.suggested_edges;
