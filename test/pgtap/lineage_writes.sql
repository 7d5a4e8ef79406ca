SELECT no_plan();

CREATE FUNCTION edges() RETURNS text LANGUAGE sql RETURN (
    SELECT string_agg(edge, ' ' ORDER BY edge COLLATE "C")
    FROM epicenter.lineage,
         concat(upstream, ':' || upstream_column, '>', downstream, ':' || downstream_column,
                '@' || nullif(source, 'manual')) edge);
CREATE FUNCTION owner_of(asset text) RETURNS text LANGUAGE sql
RETURN (SELECT owner FROM epicenter.assets WHERE name = asset);
CREATE VIEW stamp AS SELECT value FROM epicenter_internal.stamp WHERE topic = 'lineage';
SET client_min_messages = error;
CREATE PUBLICATION everything FOR ALL TABLES;

INSERT INTO epicenter.lineage VALUES ('a', 'B', NULL, NULL, NULL), ('A', 'b', '"Id"', 'key', ''), ('a', 'b', '', '', 'csv');
SELECT is(edges(), 'a:Id>B:key a>B a>B@csv', 'each source keeps its own edges, in the first spelling');

CREATE TABLE stamp_before AS TABLE stamp;
INSERT INTO epicenter.lineage VALUES ('[a]', 'b', 'ID', 'KEY'), ('a', 'b', NULL, NULL), ('a', 'A', NULL, NULL), ('z', 'Z', NULL, NULL);
DELETE FROM epicenter.lineage WHERE upstream = 'nowhere';
SELECT is(edges(), 'a:Id>B:key a>B a>B@csv', 'duplicates and self-loops change nothing');
SELECT results_eq('TABLE stamp', 'TABLE stamp_before', 'so no connection reloads its graph');

DELETE FROM epicenter.lineage WHERE upstream_column IS NULL;
SELECT is(epicenter.lineage_path('a', 'b'), '{a,B}', 'a column edge implies its table edge');
UPDATE epicenter.lineage SET downstream = 'c', source = 'csv';
SELECT is(edges(), 'a:Id>c:key@csv', 'UPDATE moves an edge');
DELETE FROM epicenter.lineage;
SELECT is_empty($$SELECT epicenter.blast_radius('a')$$, 'an asset added by hand outlasts its edges');

SELECT throws_ok($$INSERT INTO epicenter.lineage VALUES ('p', 'q'), ('q', NULL)$$, '22004');
SELECT throws_ok($$INSERT INTO epicenter.lineage VALUES ('p', repeat('q', 2001))$$, '54000');
SELECT throws_ok($$INSERT INTO epicenter.lineage VALUES ('p', 'q', NULL, NULL, repeat('s', 501))$$, '54000');
SELECT throws_ok(format(statement, repeat('x', 2001)), '54000', NULL, statement)
FROM unnest(ARRAY[$$INSERT INTO epicenter.lineage VALUES ('p', 'q', 'id', %L)$$, $$SELECT epicenter.set_owner('p', %L)$$,
                  'UPDATE epicenter.assets SET owner = %L', 'UPDATE epicenter.assets SET asset_type = %L']) statement;
INSERT INTO epicenter.lineage VALUES ('a', 'B');
SELECT is(edges(), 'a>B', 'the rows of a failed statement are not written by the next');

CREATE FUNCTION nested(name text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    BEGIN
        INSERT INTO epicenter.lineage VALUES ('undone', name);
        RAISE division_by_zero;
    EXCEPTION WHEN division_by_zero THEN
        RETURN name;
    END;
END $$;
INSERT INTO epicenter.lineage SELECT 'a', nested(name) FROM unnest('{c,d}'::text[]) name;
SELECT is(edges(), 'a>B a>c a>d', 'a nested statement that is rolled back takes only its own rows');

INSERT INTO epicenter.lineage VALUES ('x' || repeat('é', 990), 'y' || repeat('é', 990));
SELECT is((SELECT count(*) FROM epicenter.blast_radius('X' || repeat('É', 990))), 1::bigint,
          'long names that end alike stay apart');
DELETE FROM epicenter.assets WHERE name = 'd' OR length(name) > 900;
SELECT is(edges(), 'a>B a>c', 'deleting an asset deletes its edges');

SELECT is(epicenter.set_owner('%', 'everyone'), 3, 'set_owner counts the assets that match');
SELECT epicenter.set_owner('"RAW".%', 'ingest');
INSERT INTO epicenter.lineage VALUES ('raw.one', 'raw.two');
SELECT is(owner_of('raw.one'), 'ingest', 'the longest pattern owns a later asset');
SELECT is(epicenter_internal.owner_of('raw.unknown'), 'ingest', 'and a name that is no asset');
UPDATE epicenter.assets SET owner = 'ingest' WHERE name = 'raw.one';
UPDATE epicenter.assets SET criticality = ' HIGH' WHERE name = 'raw.two';
SELECT epicenter.set_owner('raw.%', 'platform');
SELECT results_eq($$SELECT owner, criticality FROM epicenter.assets WHERE name LIKE 'raw%' ORDER BY name$$,
                  $$VALUES ('ingest', 'normal'), ('platform', 'high')$$,
                  'an UPDATE pins the columns that it sets, even to the same value, and no others');
SELECT set_eq('TABLE epicenter.owner_patterns', $$VALUES ('%', 'everyone'), ('raw.%', 'platform')$$,
              'another spelling replaces a pattern');
UPDATE epicenter.assets SET owner = NULL WHERE name = 'raw.one';
SELECT epicenter.set_owner('raw.%', NULL);
SELECT is(owner_of('raw.one'), 'everyone', 'NULL removes an own owner, and a pattern');
SELECT throws_ok($$SELECT epicenter.set_owner(NULL, 'x')$$, '22004');
SELECT throws_ok($$SELECT epicenter.set_owner('a', ' ')$$, '22023');

INSERT INTO epicenter.assets (name, asset_type) VALUES ('Churn score', 'ML feature'), ('A', 'view');
SELECT set_eq($$SELECT name, asset_type FROM epicenter.assets WHERE asset_type <> 'table'$$,
              $$VALUES ('Churn score', 'ml_feature'), ('a', 'view')$$, 'INSERT adds an asset, or edits a known one');

SELECT * FROM finish();
