# C2 and C4: writers never wait and never fail, whatever they race with, and settling restores the invariants.
# The tester would print "<waiting ...>" for a step that blocked.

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

session one
step begin_1 { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM outline; }
step a_1     { INSERT INTO epicenter.alerts (asset, kind) VALUES ('a', 'freshness'); }
step c_1     { INSERT INTO epicenter.alerts (asset, kind) VALUES ('c', 'freshness'); }
step end_1   { COMMIT; }

session two
step begin_2 { BEGIN; }
step a_2     { INSERT INTO epicenter.alerts (asset, kind) VALUES ('a', 'freshness'); }
step c_2     { INSERT INTO epicenter.alerts (asset, kind) VALUES ('c', 'freshness'); }
step end_2   { COMMIT; }

session settler
step begin_s { BEGIN; }
step sweep   { SELECT epicenter.sweep(); }
step unlink  { DELETE FROM epicenter.lineage WHERE upstream = 'b'; }
step end_s   { COMMIT; }
step view    { TABLE outline; }

# Both open an incident for one check, and in the order that would deadlock on row locks.
permutation begin_1 begin_2 a_1 c_2 c_1 a_2 end_1 end_2 sweep view
# A root and its symptom, unseen by each other.
permutation begin_1 begin_2 c_1 a_2 end_2 end_1 sweep view
# The settler commits under a writer's snapshot, and holds its lock during an insert.
permutation a_2 begin_1 sweep a_1 begin_s sweep c_1 c_2 end_1 end_s sweep view
# Lineage changes under a writer.
permutation a_2 begin_1 begin_s unlink c_1 end_s end_1 sweep view
