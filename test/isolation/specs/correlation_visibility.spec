# C1: an alert is correlated when its INSERT returns. Its own transaction sees that at once, and others when it
# commits; if it rolls back, nobody ever does.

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
step begin    { BEGIN; }
step alert_c  { INSERT INTO epicenter.alerts (asset, kind) VALUES ('c', 'freshness'); }
step alert_a  { INSERT INTO epicenter.alerts (asset, kind) VALUES ('a', 'freshness'); }
step own_view { TABLE outline; }
step commit   { COMMIT; }
step rollback { ROLLBACK; }

session other
step alert_b    { INSERT INTO epicenter.alerts (asset, kind) VALUES ('b', 'freshness'); }
step snapshot   { BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE outline; }
step other_view { TABLE outline; }
step release    { COMMIT; }

permutation begin alert_c own_view alert_a own_view other_view commit other_view
permutation alert_b begin alert_a own_view rollback own_view other_view
permutation alert_b snapshot alert_a other_view release other_view
