# An alert that races a sweep or a person's resolve is never left firing inside the resolved incident, and is
# in sight before the next settling, under a provisional id that can be acted on.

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

session writer
step begin  { BEGIN; }
step repeat { INSERT INTO epicenter.alerts (asset, kind) VALUES ('a', 'freshness'); }
step child  { INSERT INTO epicenter.alerts (asset, kind) VALUES ('b', 'freshness'); }
step commit { COMMIT; }

session closer
step open    { INSERT INTO epicenter.alerts (asset, kind) VALUES ('a', 'freshness'); }
step clear   { SELECT epicenter.clear_alert('a'); }
step hold    { BEGIN; }
step sweep   { SELECT epicenter.sweep(); }
step resolve { SELECT epicenter.resolve(1); }
step ack     { SELECT id, epicenter.acknowledge(id) FROM epicenter.open_incidents; }
step release { COMMIT; }
step view    { TABLE outline; }

permutation open clear begin repeat sweep commit view sweep view
permutation open begin repeat child resolve commit view sweep view
permutation open hold resolve child release view sweep view
permutation open begin repeat resolve commit ack view
