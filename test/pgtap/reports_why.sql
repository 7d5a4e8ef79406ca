SELECT no_plan();

-- Edges are 'a>b'. Alerts are 'asset kind hours-ago [column]', inserted one by one.
CREATE PROCEDURE given(edges text, VARIADIC alerts text[]) LANGUAGE plpgsql AS $$
DECLARE
    alert text[];
BEGIN
    INSERT INTO epicenter.lineage
    SELECT split_part(edge, '>', 1), split_part(edge, '>', 2) FROM string_to_table(edges, ' ') edge;
    FOR alert IN SELECT string_to_array(a, ' ', '-') FROM unnest(alerts) a LOOP
        INSERT INTO epicenter.alerts (asset, kind, occurred_at, column_name)
        VALUES (alert[1], alert[2], now() - alert[3]::int * interval '1 hour', alert[4]);
    END LOOP;
END $$;

CALL given('a>c x>c', 'a freshness 0', 'x freshness 0', 'c freshness 0');
SELECT matches(epicenter.why('c'), '(?s)in incident 1,.*Explained by: a .*Path: a -> c.*Rule: freshness can cause freshness'
               '.*Other causes:\s+x \(freshness\), 1 hop upstream, in incident 2', 'both causes of a shared symptom');

INSERT INTO epicenter_internal.model_verdict (failure_id, root_asset, verdict, confidence, reason, split, model, judged_at)
SELECT id, 'a', 'related', 90, 'Both stopped at once.', false, 'm', now() FROM epicenter.alerts WHERE asset = 'c';
SELECT alike(epicenter.why('c'), '%judged it related to a (confidence 90): Both stopped at once.', 'a model''s verdict');

CALL given('k1>k2', 'k1 freshness 0', 'k2 format 0');
SELECT alike(epicenter.why('k2'), '%k1 (freshness)%Wrong kind: no rule lets freshness cause format downstream%', 'kind');

CALL given('c1>c2', 'c1 nulls 0 id', 'c2 nulls 0 email');
SELECT alike(epicenter.why('c2'), '%c1.id (nulls)%Another column: id does not feed email%', 'column');
INSERT INTO epicenter.lineage VALUES ('c1', 'c2', 'id', 'email');
SELECT alike(epicenter.why('c2'), '%next sweep%Other causes:%c1.id%', 'lineage that has not been acted on yet');
SELECT epicenter.sweep();
SELECT alike(epicenter.why('c2'), '%Explained by: c1.id%in a connected column%', 'a declared column pair');

CALL given('p1>p2', 'p2 freshness 72', 'p1 freshness 0');
SELECT alike(epicenter.why('p2'), '%it began 3 days after this failure, and promotion_window is 24 hours%', 'too late');

CALL given('r1>r2', 'r1 freshness 192', 'r2 freshness 0');
SELECT alike(epicenter.why('r2'), '%last fired 8 days before this failure began, and recency_window is 7 days%', 'too old');

CALL given('n1>n2', 'n1 - 0', 'n2 format 0');
SELECT alike(epicenter.why('n2'), '%no kind groups on lineage alone%', 'no kind');

CALL given('u1>u2', 'u1 Sunspots 0', 'u2 freshness 0');
SELECT alike(epicenter.why('u2'), '%Sunspots (treated as custom)%', 'an unfamiliar kind');

CALL given('y1>y2 y2>y1', 'y2 freshness 2', 'y1 freshness 1');
SELECT alike(epicenter.why('y2'), '%root cause of%y1 (freshness) explain each other%', 'a cycle');

CALL given('s1>s2', 's1 freshness 0', 's2 freshness 0');
SELECT epicenter.split_incident((SELECT id FROM epicenter.open_incidents WHERE root_asset = 's1'), 's2');
SELECT alike(epicenter.why('s2'), '%split from incident%Other causes:%s1 (freshness)%', 'a split');
SELECT epicenter.merge_incidents((SELECT id FROM epicenter.open_incidents WHERE root_asset = 'k2'), 1);
SELECT alike(epicenter.why('k2'), '%in incident 1,%A merge or split put it here%', 'a merge');

SELECT epicenter.resolve((SELECT id FROM epicenter.open_incidents WHERE root_asset = 'u2'), 'known_error');
SELECT alike(epicenter.why('u2'), 'u2 has no open failure.%(freshness) is a known error%', 'a known error');

CALL given('feed>f1 feed>f2 feed>f3', 'f1 freshness 0', 'f2 freshness 0', 'f3 freshness 0');
SELECT epicenter.sweep();
SELECT alike(epicenter.why('f1'), '%Explained by: feed (suspected)%Path: feed -> f1%', 'a suspected cause');
SELECT alike(epicenter.why('feed'), '%root cause of incident%no alert of its own, but 3 of%', 'and its evidence');

SELECT epicenter.raise_alert('Stranger');
SELECT alike(epicenter.why('STRANGER'), '%Lineage has no single asset of this name%', 'a name that only alerts know');

SELECT epicenter.configure('max_depth', 5);
CALL given('d1>d2 d2>d3 d3>d4 d4>d5 d5>d6 d6>d7', 'd1 freshness 0', 'd7 freshness 0');
SELECT alike(epicenter.why('d7'), '%d1 (freshness), 6 hops upstream%max_depth is 5%', 'depth');
SELECT epicenter.configure('max_depth', 'off');

INSERT INTO epicenter.lineage SELECT 'long' || i, 'long' || i + 1 FROM generate_series(1, 999) i;
INSERT INTO epicenter.alerts (asset, kind) VALUES ('long1', 'freshness'), ('long1000', 'freshness');
SELECT alike(epicenter.why('long1000'), '%long6 -> (988 more) -> long995%', 'a long path is folded');
INSERT INTO epicenter.alerts (asset, kind) SELECT 'long' || i, 'format' FROM generate_series(2, 31) i;
SELECT alike(epicenter.why('long1000'), '%and 10 more%', 'and so is a long list');
SELECT unalike(epicenter.why('long1000', NULL), '%more; raise%', 'unless the limit is lifted');

SELECT throws_ok($$SELECT epicenter.why(NULL)$$, '22004');
SELECT throws_ok($$SELECT epicenter.why('nowhere')$$, '42704');
SELECT throws_ok($$SELECT epicenter.why('a', 0)$$, '22023');

SELECT * FROM finish();
