SELECT no_plan();

CREATE FUNCTION at(minutes int) RETURNS timestamptz LANGUAGE sql
RETURN timestamptz '2020-01-06' + minutes * interval '1 minute';
CREATE PROCEDURE report(assets text, status text, minutes int) LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO epicenter.alerts (asset, kind, status, occurred_at)
    SELECT unnest(string_to_array(assets, ' ')), 'freshness', status, at(minutes);
END;
CREATE PROCEDURE link(edges text) LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO epicenter.lineage (upstream, downstream) SELECT e[1], e[2] FROM regexp_matches(edges, '(\w+)>(\w+)', 'g') e;
END;
-- Each case has assets with a first letter of its own.
CREATE FUNCTION story(prefix text) RETURNS text LANGUAGE sql RETURN (
    SELECT string_agg(format('%s %s: %s', coalesce(resolution, status), root_asset,
                             (SELECT string_agg(asset || CASE WHEN firing THEN '!' ELSE '' END, ' ' ORDER BY asset)
                              FROM epicenter.incident_members WHERE incident_id = id)), ' | ' ORDER BY id)
    FROM epicenter.incidents WHERE starts_with(root_asset, prefix) AND status <> 'merged');
CREATE FUNCTION incident(of text) RETURNS bigint LANGUAGE sql
RETURN (SELECT max(incident_id) FROM epicenter.incident_members WHERE asset = of);

-- Auto-resolve.
CALL link('a>a1');
CALL report('a a1 a1', 'firing', 0);
CALL report('a1', 'cleared', 5);
SELECT is(epicenter.sweep(at(10)), 0, 'one firing failure keeps it open');
CALL report('a', 'cleared', 15);
SELECT is(epicenter.sweep(at(20)), 1, 'the sweep says how many it resolved');
SELECT results_eq($$SELECT actor, detail FROM epicenter.incident_activity WHERE action = 'resolved'$$,
                  $$VALUES ('system', 'Closed by the system, since every failure has cleared. 3 alerts were linked.')$$);
CALL report('a1', 'firing', 200);
SELECT is(story('a'), 'auto a: a a1 | open a1: a1!', 'a resolved incident never absorbs a new alert');

-- The root clears before its children are checked again.
INSERT INTO epicenter.lineage (upstream, downstream) SELECT 'b', 'b' || n FROM generate_series(1, 20) n;
INSERT INTO epicenter.alerts (asset, kind, occurred_at) SELECT name, 'freshness', at(0) FROM epicenter.assets WHERE name LIKE 'b%';
CALL report('b', 'cleared', 60);
SELECT epicenter.sweep(at(120));
SELECT results_eq($$SELECT status, failing_assets FROM epicenter.incidents WHERE root_asset LIKE 'b%'$$,
                  $$VALUES ('recovering', 20)$$, 'it stays open, and no new incident appears');
INSERT INTO epicenter.alerts (asset, kind, status, occurred_at) SELECT 'b' || n, 'freshness', 'ok', at(180) FROM generate_series(2, 20) n;
SELECT is(epicenter.sweep(at(60 + 24 * 60 - 1)), 0, 'for the whole grace period');
SELECT epicenter.sweep(at(60 + 24 * 60 + n * 1000)) FROM generate_series(0, 4) n;
SELECT results_eq($$SELECT root_asset, status, resolution, alert_count FROM epicenter.incidents WHERE root_asset LIKE 'b%' ORDER BY id$$,
                  $$VALUES ('b', 'resolved', 'handed_over', 20::bigint), ('b1', 'open', NULL, 1)$$,
                  'the child that still fires gets exactly one incident');

-- Handover to another cause.
CALL link('c>c1 cx>c1 c1>c2');
CALL report('c c1 c2', 'firing', 0);
CALL report('cx', 'firing', 1);
CALL report('c', 'cleared', 5);
SELECT epicenter.sweep(at(10));
SELECT is(story('c'), 'auto c: c | open cx: c1! c2! cx!', 'firing members move to a cause that still fires');

-- Flapping: 10 minutes of every 20, all day, with a sweep every 5.
DO $$
BEGIN
    FOR minute IN 0..1435 BY 5 LOOP
        IF minute % 10 = 0 THEN CALL report('d', CASE minute % 20 WHEN 0 THEN 'firing' ELSE 'cleared' END, minute); END IF;
        PERFORM epicenter.sweep(at(minute));
    END LOOP;
END $$;
SELECT is(story('d'), 'auto d: d | recovering d: d', 'a flapping check makes two incidents');
SELECT epicenter.sweep(at(1430 + 60));
SELECT is(story('d'), 'auto d: d | auto d: d', 'the second ends flap_window after its last clear');

-- Expiry.
INSERT INTO epicenter.alerts (asset, occurred_at, expires_at) VALUES ('e', at(0), at(30)), ('e', at(20), at(50));
SELECT epicenter.sweep(at(40));
SELECT is(story('e'), 'open e: e!', 'the latest alert sets the expiry');
SELECT epicenter.sweep(at(50));
SELECT is(story('e'), 'auto e: e', 'an expired alert clears');

-- The guard.
CALL report('f', 'firing', 0);
CALL report('f', 'cleared', 1);
SELECT epicenter.comment(incident('f'), 'settled');
DELETE FROM epicenter.alerts WHERE asset = 'f';
SELECT epicenter.sweep(at(10));
SELECT is(story('f'), 'recovering f: f', 'an incident with members but no alert history is not resolved');

-- Snooze.
SELECT epicenter.snooze(epicenter.raise_alert('g'), '2 hours'), epicenter.clear_alert('g'), epicenter.sweep(now() + '1 hour');
SELECT is(story('g'), 'recovering g: g', 'a snoozed incident waits');
SELECT epicenter.sweep(now() + '121 minutes');
SELECT is(story('g'), 'auto g: g', 'for its snooze to end');

-- Manual resolve and known errors.
SELECT epicenter.resolve(epicenter.raise_alert('h')), epicenter.raise_alert('h');
SELECT is(story('h'), 'fixed h: h | open h: h!', 'after a manual resolve, an alert opens a new incident');
CALL link('k>k1');
SELECT epicenter.resolve(epicenter.raise_alert('k', 'freshness'), 'Known Error');
SELECT is(epicenter.raise_alert('k', 'freshness'), NULL, 'a known error opens nothing');
SELECT epicenter.raise_alert('k1', 'freshness');
SELECT is(story('k'), 'known_error k: k | open k1: k1!', 'and explains nothing');
SELECT is(epicenter.clear_alert('k'), 1, 'until it passes');
SELECT isnt(epicenter.raise_alert('k', 'freshness'), NULL);
SELECT epicenter.resolve(epicenter.raise_alert('l'), 'known_error');
SELECT is(epicenter.raise_alert('l', occurred_at => now() + '29 days'), NULL);
SELECT isnt(epicenter.raise_alert('l', occurred_at => now() + '31 days'), NULL, 'or 30 days are up');

-- Merge and split last.
CALL link('m>m1 mx>mx1 m0>m');
CALL report('m m1 mx', 'firing', 0);
CREATE TABLE loser AS SELECT incident('mx') AS id;
SELECT is(epicenter.merge_incidents(incident('mx'), incident('m')), incident('m'), 'merge gives the survivor');
CALL report('mx1 m0', 'firing', 1);
SELECT epicenter.sweep(at(2));
SELECT is(story('m'), 'open m0: m! m0! m1! mx! mx1!', 'a merge lasts through new failures, promotion and sweeps');
SELECT epicenter.acknowledge((TABLE loser));
SELECT is(status, 'acknowledged', 'an action follows a merged id') FROM epicenter.incidents WHERE id = incident('m');

CALL link('s>s1 s1>s2 s>s3 sx>s1');
CALL report('s s1 s2 s3', 'firing', 0);
SELECT epicenter.split_incident(incident('s'), 'S1');
CALL report('s1 s sx', 'firing', 1);
SELECT epicenter.sweep(at(2));
SELECT is(story('s'), 'open s: s! s3! | open s1: s1! s2! | open sx: sx!', 'a split lasts, and takes what is below it');
SELECT epicenter.merge_incidents(incident('s1'), incident('s')), epicenter.sweep(at(3));
SELECT is(story('s'), 'open s: s! s1! s2! s3! | open sx: sx!', 'a merge undoes it');

CALL link('t>t1 t1>t');
CALL report('t t1', 'firing', 0);
SELECT epicenter.split_incident(incident('t'), 't1'), epicenter.sweep(at(1));
SELECT is(story('t'), 'open t: t! | open t1: t1!', 'a split lasts inside a cycle');

-- The rest of the cycle stays where it was, and a sweep does not pass it back and forth.
CALL link('yc>yc1 yc1>yc2 yc2>yc');
CALL report('yc yc1 yc2', 'firing', 0);
SELECT epicenter.split_incident(incident('yc'), 'yc1');
SELECT is(story('yc'), 'open yc: yc! yc2! | open yc1: yc1!', 'a split takes only its asset out of a root group');
INSERT INTO epicenter.alerts (asset, kind, occurred_at) VALUES ('yc1', 'volume', at(3));
CALL report('yc1', 'cleared', 4);
SELECT epicenter.sweep(at(5));
SELECT is(story('yc'), 'open yc: yc! yc1! yc2! | auto yc1: yc1', 'a member of the part is handed over to the whole');

-- A merge or split outlasts the discovery that two names are one asset.
CALL report('yt yt.yt ytz', 'firing', 0);
SELECT epicenter.merge_incidents(incident('yt.yt'), incident('ytz'));
CALL link('yr>yr1 yr>yr2');
CALL report('yr yr1 yr2', 'firing', 0);
SELECT epicenter.split_incident(incident('yr'), 'yr2');
INSERT INTO epicenter.lineage (upstream, downstream) VALUES ('yt.yt', 'yt.reader');
SELECT epicenter.rename_asset('yr2', 'yr1', merge => true);
SELECT is(story('yt'), 'open ytz: yt.yt! ytz!', 'a merge lasts when its check gains a twin');
SELECT is(story('yr'), 'open yr: yr! | open yr1: yr1!', 'and so does a split');

-- An assignment follows its root into an older incident.
CALL report('yg1', 'firing', 0);
CALL report('yg', 'firing', 0);
SELECT epicenter.assign(incident('yg'), 'ingest');
CALL link('yg>yg1');
SELECT epicenter.sweep(at(1));
SELECT is(owner, 'ingest', 'a late edge keeps the root''s assignee') FROM epicenter.open_incidents WHERE root_asset = 'yg';

-- A pass from before the failure does not end a known error.
CALL report('yk', 'firing', 10);
SELECT epicenter.resolve(incident('yk'), 'known_error');
CALL report('yk', 'cleared', 5);
CALL report('yk', 'firing', 20);
SELECT is(story('yk'), 'known_error yk: yk', 'a late pass leaves a known error known');
SELECT results_eq($$SELECT monitor, incident_id, resolved_by FROM epicenter.known_errors WHERE asset = 'yk'$$,
                  $$VALUES ('freshness', incident('yk'), session_user::text COLLATE "default")$$, 'which is listed');
SELECT epicenter.clear_alert('yk');
SELECT is_empty($$SELECT FROM epicenter.known_errors WHERE asset = 'yk'$$, 'until it is cleared');

-- A pass can name the monitor alone.
INSERT INTO epicenter.alerts (asset, kind) VALUES ('ym', 'Load Time');
INSERT INTO epicenter.alerts (asset, monitor, status) VALUES ('ym', 'Load Time', 'cleared');
SELECT is(story('ym'), 'recovering ym: ym', 'even one named for an unfamiliar kind');

-- Who did it.
CREATE ROLE regress_responder IN ROLE epicenter_responder;
SELECT epicenter.raise_alert('w'), epicenter.set_owner('w', 'web');
SELECT is(owner, 'web', 'a pattern owns a name that lineage lacks') FROM epicenter.incidents WHERE root_asset = 'w';
SET ROLE regress_responder;
SELECT epicenter.acknowledge(id), epicenter.assign(id, 'ops'), epicenter.comment(id, 'on it'), epicenter.snooze(id, '1 hour'),
       epicenter.resolve(id, 'expected')
FROM incident('w') id;
RESET ROLE;
SELECT is(string_agg(action, ' ' ORDER BY at), 'acknowledged assigned commented snoozed resolved', 'actions carry the role')
FROM epicenter.incident_activity WHERE actor = 'regress_responder';
SELECT is(owner, 'ops', 'an assignment sets the owner') FROM epicenter.incidents WHERE root_asset = 'w';

SELECT throws_ok(format('SELECT epicenter.' || call, id), state, message, format(call, id))
FROM unnest(ARRAY['acknowledge(%s)', $$assign(%s, 'x')$$, $$comment(%s, 'x')$$, $$snooze(%s, '1 hour')$$, 'resolve(%s)',
                  $$merge_incidents(%s, incident('s'))$$, $$merge_incidents(incident('s'), %s)$$,
                  $$split_incident(%s, 'w')$$]) call,
     (VALUES (9999, '42704', 'incident 9999 does not exist'),
             (incident('w'), '55000', format('incident %s is already resolved', incident('w')))) bad (id, state, message);
SELECT throws_like(format('SELECT epicenter.' || call, incident('s')), message, call) FROM (VALUES
    ($$resolve(%s, 'whatever')$$, '%"whatever": use fixed, expected, false_positive, known_error or duplicate'),
    ($$snooze(%s, '-1 hour')$$, '%is negative'), ($$comment(%s, ' ')$$, 'body must not be empty'),
    ('merge_incidents(%s, %1$s)', '%cannot be merged into itself'), ($$split_incident(%s, 's')$$, '"s" is the root of%'),
    ($$split_incident(%s, 'm')$$, '%has no failure on "m"')) bad (call, message);

SELECT * FROM finish();
