SELECT no_plan();
SET client_min_messages = error;

SELECT epicenter.add_destination(name, 'notify'), epicenter.set_route(name, name)
FROM unnest(ARRAY['*', 'core', 'night']) name \g /dev/null
SELECT epicenter.configure('group_wait', '0'), epicenter.set_owner('core%', 'core'),
       epicenter.set_owner('night%', 'night') \g /dev/null

CREATE FUNCTION alert(asset text, severity text = 'critical', status text = 'firing', kind text = NULL) RETURNS void
LANGUAGE sql AS $$ INSERT INTO epicenter.alerts (asset, severity, status, kind) VALUES ($1, $2, $3, $4) $$;

-- Sweeps, plans as of a time, and says what was queued, as in 'page core'.
CREATE FUNCTION plan_at(as_of timestamptz) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    before bigint := (SELECT coalesce(max(id), 0) FROM epicenter.notifications);
BEGIN
    PERFORM epicenter.sweep();
    PERFORM epicenter_internal.route(greatest(as_of, clock_timestamp()));
    RETURN ARRAY(SELECT purpose || ' ' || destination FROM epicenter.notifications
                 WHERE id > before AND status = 'pending' ORDER BY 1);
END $$;
CREATE FUNCTION plan_in(later interval = '0') RETURNS text[] LANGUAGE sql RETURN plan_at(now() + later);
CREATE FUNCTION held() RETURNS text[] LANGUAGE sql
RETURN ARRAY(SELECT concat_ws(' ', purpose, owner, reason, outcome) FROM epicenter.suppressions ORDER BY id);
CREATE FUNCTION incident_of(asset text) RETURNS bigint LANGUAGE sql
RETURN (SELECT id FROM epicenter.open_incidents WHERE root_asset = asset);

CREATE PROCEDURE start_over() LANGUAGE sql AS $$
    SELECT epicenter.resolve(id) FROM epicenter.open_incidents;
    SELECT plan_in();
    TRUNCATE epicenter_internal.message, epicenter_internal.hold, epicenter_internal.mute, epicenter_internal.blackout
$$;

CREATE PROCEDURE age_a_day() LANGUAGE sql AS $$
    UPDATE epicenter_internal.message SET created_at = created_at - interval '25 hours';
    UPDATE epicenter_internal.failure SET joined_at = joined_at - interval '25 hours';
    UPDATE epicenter_internal.incident SET opened_at = opened_at - interval '25 hours';
    UPDATE epicenter_internal.stamp SET value = DEFAULT WHERE topic = 'incidents'
$$;

-- group_wait
SELECT epicenter.configure('group_wait', NULL::text), alert('stays'), alert('blips') \g /dev/null
SELECT is(plan_in(), '{}', 'nothing goes out during group_wait');
SELECT alert('blips', status => 'cleared'), alert('stays'), epicenter.configure('group_wait', '20 seconds') \g /dev/null
SELECT is(plan_in('21 seconds'), '{"page *"}', 'then what is still firing is paged, and what cleared is not');
SELECT epicenter.configure('group_wait', 'off') \g /dev/null
SELECT alert('unsettled') \g /dev/null
SELECT epicenter_internal.route() \g /dev/null
SELECT is_empty($$SELECT FROM epicenter.notifications WHERE incident_id = incident_of('unsettled')$$,
                'nothing goes out from a draft');
CALL start_over();

-- Mutes
SELECT alert('core1') \g /dev/null
SELECT is(plan_in(), '{"page core"}', 'a page at 10:00');
SELECT epicenter.mute('CORE1', now() + '1 day', 'looking into it') \g /dev/null
SELECT is(plan_in('5 minutes'), '{}', 'a mute at 10:05');
SELECT alert('core1', status => 'cleared') \g /dev/null
SELECT is(plan_in('10 minutes'), '{"resolved core"}', 'a clear at 10:10: the resolve is sent');

SELECT alert('core1') \g /dev/null
SELECT is(plan_in(), '{}', 'the next incident is held');
SELECT results_eq($$SELECT created_by, reason, active, messages_held, incidents_held, failures_covered FROM epicenter.mutes$$,
                  $$VALUES (session_user::text COLLATE "default", 'looking into it', true, 1::bigint,
                            ARRAY[incident_of('core1')], 2::bigint)$$, 'the audit says who, why and what it hid');
SELECT results_eq($$SELECT purpose, reason FROM epicenter.notifications WHERE status = 'suppressed'$$,
                  $$VALUES ('page', 'mute')$$, 'and so does notifications');
INSERT INTO epicenter.lineage (upstream, downstream) VALUES ('db.core1', 'night1');
SELECT is(plan_in(), '{}', 'the mute follows the name into lineage');
SELECT epicenter.rename_asset('db.core1', 'core_renamed') \g /dev/null
SELECT is(plan_in(), '{}', 'and through a rename');
SELECT alert('night1') \g /dev/null
SELECT is(plan_in(), '{"page night"}', 'a muted root does not silence an unmuted member');
SELECT is(epicenter.unmute('core_renamed'), 1::bigint, 'unmute');
SELECT is(plan_in(), '{"page core"}', 'what was held goes out');
CALL start_over();

-- Blackouts
SELECT epicenter.add_blackout(now() - interval '30 minutes', now() + '30 minutes', 'upgrade') \g /dev/null
SELECT alert('persists'), alert('clears') \g /dev/null
SELECT is(plan_in(), '{}', 'two failures at 01:30 in a blackout');
SELECT alert('clears', status => 'cleared') \g /dev/null
SELECT is(plan_in('29 minutes'), '{}', 'nothing at 01:59');
SELECT is(plan_in('30 minutes'), '{"page *"}', 'one page at 02:00');
SELECT bag_eq('SELECT unnest(held())', ARRAY['page * blackout sent', 'page * blackout cleared'], 'both are on record');
CALL start_over();

SELECT epicenter.add_blackout(now(), now() + '1 hour', 'migration', kinds => '{Schema Drift}') AS id \gset
SELECT alert('core2', kind => 'schema_change'), alert('other', kind => 'volume') \g /dev/null
SELECT is(plan_in(), '{"page *"}', 'a blackout of some kinds, however spelled, lets the others through');
SELECT epicenter.alter_blackout(:id, ends_at => now() + '2 hours') \g /dev/null
SELECT is(plan_in('90 minutes'), '{}', 'it can be extended');
SELECT epicenter.remove_blackout(:id) \g /dev/null
SELECT is(plan_in(), '{"page core"}', 'or removed');
CALL start_over();

-- Cooldown
SELECT epicenter.configure('cooldown', '1 hour'), alert('core3', 'warning') \g /dev/null
SELECT is(plan_in(), '{"notice core"}', 'a first incident is not cooling down');
SELECT epicenter.resolve(incident_of('core3')), alert('core3', 'warning'), alert('core4', 'warning') \g /dev/null
SELECT is(plan_in(), '{"notice core","resolved core"}', 'the same check is held, and another is not');
SELECT is(held(), '{"notice core cooldown held"}', 'for cooldown');
SELECT is(plan_in('61 minutes'), '{"notice core"}', 'until it ends');
SELECT epicenter.resolve(incident_of('core4')), alert('core4', 'critical') \g /dev/null
SELECT is(plan_in(), '{"page core","resolved core"}', 'a check that has become worse is not held');
INSERT INTO epicenter.lineage (upstream, downstream) VALUES ('core_up', 'night_down');
SELECT alert('core_up'), alert('night_down'), plan_in(), epicenter.resolve(incident_of('core_up')), plan_in() \g /dev/null
SELECT alert('core_up'), alert('night_down') \g /dev/null
SELECT is(plan_in(), '{}', 'a cascade that comes again is held whole');
SELECT epicenter.resolve(incident_of('core_up')), alert('night_down') \g /dev/null
SELECT is(plan_in(), '{"page night"}', 'but a former symptom that fails alone has not been paged for yet');
SELECT epicenter.configure('cooldown', 'off') \g /dev/null
CALL start_over();

-- Already handled
SELECT alert('core5'), alert('core6'), alert('core7', 'warning') \g /dev/null
SELECT epicenter.acknowledge(incident_of('core5')), epicenter.snooze(incident_of('core6'), '1 hour'),
       epicenter.acknowledge(incident_of('core7')) \g /dev/null
SELECT is(plan_in(), '{}', 'what is acknowledged or snoozed in time pages nobody');
SELECT is(plan_in('61 minutes'), '{"page core"}', 'a snooze ends');
SELECT alert('core7', 'critical') \g /dev/null
SELECT is(plan_in(), '{"page core"}', 'an acknowledged warning that turns critical pages');
SELECT epicenter.assign(incident_of('core5'), 'night') \g /dev/null
SELECT is(plan_in(), '{"page night"}', 'and so does an assignment');
SELECT alert('night_down'), plan_in(), epicenter.snooze(incident_of('night_down'), '7 days'), alert('core_up') \g /dev/null
SELECT is(plan_in(), '{"page core","update night"}', 'one team''s snooze does not hide a new root from another');
SELECT alert('core_chronic', 'warning'), alert('night_acute'), plan_in(),
       epicenter.snooze(incident_of('core_chronic'), '7 days') \g /dev/null
INSERT INTO epicenter.lineage (upstream, downstream) VALUES ('core_chronic', 'night_acute');
SELECT is(plan_in(), '{"page core","update night"}', 'nor does it swallow a paged incident that is merged in');
CALL start_over();

-- Late failures
INSERT INTO epicenter.lineage (upstream, downstream) VALUES ('core8', 'night2'), ('core8', 'night3'), ('core8', 'loose');
SELECT alert('core8'), alert('night2') \g /dev/null
SELECT is(plan_in(), '{"notice night","page core"}', 'a cascade');
SELECT alert('core8', status => 'cleared') \g /dev/null
SELECT is(plan_in(), '{}', 'recovering');
SELECT alert('night3') \g /dev/null
SELECT is(plan_in(), '{"page night"}', 'a failure that joins while recovering pages its own owner');
SELECT alert('core8') \g /dev/null
SELECT is(plan_in(), '{}', 'the root fires again');
CALL age_a_day();
SELECT alert('loose') \g /dev/null
SELECT is(plan_in(), '{"page *"}', 'so does one that joins a day after the last page');
SELECT alert('night2', 'warning'), plan_in(), epicenter.acknowledge(incident_of('core8')), plan_in() \g /dev/null
CALL age_a_day();
SELECT alert('night3') \g /dev/null
SELECT is(plan_in(), '{}', 'a repeat is no news');
SELECT alert('night2', 'critical') \g /dev/null
SELECT is(plan_in(), '{"page night"}', 'but a chronic warning that turns critical is');
CALL start_over();

-- The daily limit, at noon on a day far ahead
\set noon '''2100-06-01 12:00 UTC''::timestamptz'
SELECT epicenter.configure('daily_limit', 2), count(alert('core_w' || n, 'warning')) FROM generate_series(1, 5) n \g /dev/null
SELECT is(plan_at(:noon), '{"notice core","notice core"}', 'the limit lets two through');
SELECT alert('core_critical'), alert('elsewhere', 'warning') \g /dev/null
SELECT is(plan_at(:noon), '{"notice *","page core"}', 'a critical page passes, and other owners have their own count');
SELECT alert('core_w5', status => 'cleared') \g /dev/null
SELECT is(plan_at(:noon + '11:59'), '{}', 'nothing more that day');
SELECT is(plan_at(:noon + '12:00'), '{"summary core"}', 'one digest at midnight');
SELECT matches(payload ->> 'text', 'open: 2 incidents.*\(open\): core_w3.*\(open\): core_w4.*\(ended\): core_w5',
               'of all three') FROM epicenter.notifications WHERE event = 'digest';
SELECT epicenter.configure('daily_limit', 'off') \g /dev/null
SELECT is(plan_at(:noon + '13:00'), '{}', 'which are not sent again one by one');
SELECT alert('core_w3', status => 'cleared'), alert('core_w4', status => 'cleared') \g /dev/null
SELECT is(plan_at(:noon + '14:00'), '{"resolved core"}', 'and it is resolved once, when they have all ended');
CALL start_over();

-- Operating hours
SELECT epicenter.set_operating_hours('night', 'all', '22:00', '07:00', 'america/new_york') \g /dev/null
CREATE FUNCTION next_in(connection_zone text, at timestamptz) RETURNS timestamptz LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('TimeZone', connection_zone, true);
    RETURN epicenter_internal.next_operating_time('night', at);
END $$;
SELECT is(next_in(zone, (at || ' UTC')::timestamptz), (coalesce(opens, at) || ' UTC')::timestamptz, what || ' from ' || zone)
FROM unnest(ARRAY['UTC', 'Pacific/Kiritimati', 'America/Los_Angeles']) zone,
     (VALUES ('2026-01-15 02:59', '2026-01-15 03:00', '21:59 in winter'),
             ('2026-01-15 05:00', NULL, 'midnight'),
             ('2026-01-15 11:59', NULL, '06:59'),
             ('2026-01-15 12:00', '2026-01-16 03:00', '07:00'),
             ('2026-03-08 02:59', '2026-03-08 03:00', '21:59 before the short night'),
             ('2026-03-08 07:30', NULL, '03:30 in it'),
             ('2026-03-08 10:59', NULL, '06:59 after it'),
             ('2026-03-08 11:00', '2026-03-09 02:00', '07:00 after it'),
             ('2026-11-01 01:59', '2026-11-01 02:00', '21:59 before the long night'),
             ('2026-11-01 05:30', NULL, 'the first 01:30'),
             ('2026-11-01 06:30', NULL, 'the second 01:30'),
             ('2026-11-01 11:59', NULL, '06:59 after it'),
             ('2026-11-01 12:00', '2026-11-02 03:00', '07:00 after it')) v (at, opens, what);

SELECT epicenter.set_operating_hours('night', ARRAY[5], '22:00', '07:00', 'America/New_York') \g /dev/null
SELECT is(next_in('UTC', '2026-01-17 11:00 UTC'), '2026-01-17 11:00 UTC', 'Friday night runs into Saturday');
SELECT is(next_in('UTC', '2026-01-16 11:00 UTC'), '2026-01-17 03:00 UTC', 'but Friday morning is Thursday''s');
SELECT epicenter.set_operating_hours('night', ARRAY['Sat', 'Sun'], '00:00', '00:00', 'UTC') \g /dev/null
SELECT is(next_in('UTC', '2026-01-18 23:59 UTC'), '2026-01-18 23:59 UTC', 'equal times mean the whole day');

SET TimeZone = 'Asia/Tokyo';
SELECT epicenter.set_operating_hours('night', 'all', '22:00', '07:00', 'America/New_York'), alert('night9') \g /dev/null
SELECT is(plan_at('2100-01-15 07:00 America/New_York'), '{}', 'a page outside the hours');
SELECT is(held(), '{"page night outside_operating_hours held"}', 'is held');
SELECT is(plan_at('2100-01-15 21:59 America/New_York'), '{}', 'all day');
SELECT is(plan_at('2100-01-15 22:00 America/New_York'), '{"page night"}', 'and sent when they begin');
SELECT epicenter.resolve(incident_of('night9')) \g /dev/null
SELECT is(plan_at('2100-01-16 12:00 America/New_York'), '{"resolved night"}', 'a resolve does not wait for them');

-- A model's words, and an incident that cannot be planned
SELECT epicenter.configure('summary_to', '*'), alert('core9'), epicenter.sweep() \g /dev/null
INSERT INTO epicenter_internal.model_description VALUES (incident_of('core9'), 'core9', 'MODEL TEXT', now());
SELECT is(plan_in(), '{"page core","summary *"}', 'a page and a summary');
SELECT results_eq($$SELECT purpose FROM epicenter.notifications WHERE payload ->> 'text' ~ 'language model says: MODEL TEXT'$$,
                  ARRAY['page'], 'only the page quotes the model');
UPDATE epicenter_internal.message SET event = 'damaged' WHERE incident_id = incident_of('core9');
SELECT epicenter.configure('summary_to', 'off'), alert('core10') \g /dev/null
SELECT is(plan_in(), '{"page core"}', 'a damaged incident holds up no other');
SELECT matches((SELECT detail FROM epicenter.health WHERE item = 'routing' AND NOT ok), 'cannot be planned', 'and shows in health');
DELETE FROM epicenter_internal.message WHERE event = 'damaged';
CALL start_over();

-- Retention
SELECT epicenter.mute('core9', now() + '1 hour', 'briefly'), alert('core9'), alert('core10'), plan_in() \g /dev/null
SELECT epicenter.resolve(id) FROM epicenter.open_incidents \g /dev/null
SELECT alert('core_open'), plan_in() \g /dev/null
UPDATE epicenter_internal.message SET status = 'sent' WHERE purpose = 'page';
SELECT is(epicenter_internal.prune_routing('2200-01-01', 100), 2, 'only the mute and its hold can go while a resolve is pending');
UPDATE epicenter_internal.message SET status = 'sent';
SELECT is(epicenter_internal.prune_routing('2200-01-01', 100), 2, 'then the ended incident''s messages');
SELECT is((SELECT array_agg(incident_id) FROM epicenter.notifications), ARRAY[incident_of('core_open')],
          'an open incident''s stay');

SELECT * FROM finish();
