# C3: a transaction that inserted an alert and stays open holds up neither other alerts nor the settler.

setup {
    INSERT INTO epicenter.lineage (upstream, downstream) VALUES ('a', 'b'), ('b', 'c');
    CREATE VIEW outline AS
    SELECT rank() OVER (ORDER BY id) AS n, status, root_asset, alert_count, failing_assets
    FROM epicenter.incidents ORDER BY id;
}
teardown {
    DROP VIEW outline;
    DROP EXTENSION pg_epicenter;
    CREATE EXTENSION pg_epicenter;
}

session sleeper
step hold    { BEGIN; INSERT INTO epicenter.alerts (asset, kind) VALUES ('b', 'freshness'); }
step idle    { BEGIN; }
step late    { INSERT INTO epicenter.alerts (asset, kind) VALUES ('c', 'freshness'); }
step wake    { COMMIT; }

session others
step alert_a { INSERT INTO epicenter.alerts (asset, kind) VALUES ('a', 'freshness'); }
step alert_c { INSERT INTO epicenter.alerts (asset, kind) VALUES ('c', 'freshness'); }
step clear_c { SELECT epicenter.clear_alert('c', 'freshness'); }
step sweep   { SELECT epicenter.sweep(); }
step settled { SELECT root_asset, alert_count FROM epicenter_internal.incident; }
step view    { TABLE outline; }

# Its draft has the lowest id and commits last, and is still found.
permutation hold alert_c alert_a sweep settled wake sweep view
# An alert is timed by its statement, so a pass since the transaction began does not hide it.
permutation idle clear_c late wake sweep view
