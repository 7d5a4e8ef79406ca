# A connection's cached graph always matches its snapshot.

setup { INSERT INTO epicenter.lineage VALUES ('a', 'b'); }
teardown { DELETE FROM epicenter.assets; }

session one
step begin { BEGIN; }
step begin_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step savepoint { SAVEPOINT s; }
step add_c { INSERT INTO epicenter.lineage VALUES ('b', 'c'); }
step add_d { INSERT INTO epicenter.lineage VALUES ('b', 'd'); }
step walk { SELECT string_agg(asset, ' ' ORDER BY asset) AS below FROM epicenter.blast_radius('a'); }
step rollback_to { ROLLBACK TO s; }
step rollback { ROLLBACK; }
step commit { COMMIT; }

session two
step other_adds_c { INSERT INTO epicenter.lineage VALUES ('B', 'C'); }
step other_walks { SELECT string_agg(asset, ' ' ORDER BY asset) AS below FROM epicenter.blast_radius('a'); }
step other_counts { SELECT count(*) AS edges, (SELECT count(*) FROM epicenter.assets) AS assets FROM epicenter.lineage; }

# A rolled-back edge is forgotten, even when another change follows before the next read.
permutation begin add_c walk rollback add_d walk
permutation begin add_c savepoint add_d walk rollback_to walk commit walk

# Readers never wait for a writer, and see its edges once it commits.
permutation other_walks begin add_c other_walks commit other_walks
permutation begin_repeatable walk other_adds_c walk commit walk

# Two writers of one new asset and edge make one of each.
permutation begin add_c other_adds_c commit other_counts

# A writer whose snapshot misses a change is refused, as it could add a duplicate.
permutation begin_repeatable walk other_adds_c add_c rollback other_counts
