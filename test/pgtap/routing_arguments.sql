SELECT no_plan();
SET client_min_messages = error;

-- This comes first so that nothing is sent after the addresses below, even if one were accepted.
SELECT epicenter.add_destination('d', 'notify'), epicenter.test_destination('d') \g /dev/null
SELECT epicenter.remove_destination('d') \g /dev/null
CALL epicenter.tick();
SELECT results_eq('SELECT status, reason FROM epicenter.notifications', $$VALUES ('failed', 'the destination was removed')$$,
                  'what was pending for a removed destination says so');

SELECT throws_ok(format('SELECT epicenter.add_destination(%L, %L, %L)', 'd', type, options), '22023', message,
                 type || ' ' || options)
FROM (VALUES
    ('email', '{}', 'unknown destination type "email"'),
    ('webhook', '[]', 'options must be a JSON object'),
    ('webhook', '{}', 'a webhook destination needs the option "url"'),
    ('webhook', '{"url": null}', 'a webhook destination needs the option "url"'),
    ('webhook', '{"url": 5}', 'option "url" must be a string'),
    ('webhook', '{"url": " "}', 'option "url" cannot be empty'),
    ('webhook', '{"URL": "http://127.0.0.1/"}', 'a webhook destination has no option "URL"'),
    ('webhook', '{"url": "http://127.0.0.1/", "secret": "plain"}', 'secret must be whsec_ followed by base64'),
    ('webhook', '{"url": "http://127.0.0.1/", "secret": "whsec_"}', 'secret must be whsec_ followed by base64'),
    ('webhook', '{"url": "http://127.0.0.1/", "timeout": 0}', 'invalid timeout "0"'),
    ('webhook', '{"url": "http://127.0.0.1/", "timeout": 1.5}', 'invalid timeout "1.5"'),
    ('webhook', '{"url": "http://127.0.0.1/", "timeout": 99999999999}', 'invalid timeout "99999999999"'),
    ('slack', '{}', 'a slack destination needs the option "url"'),
    ('slack', '{"url": "http://127.0.0.1/", "token": "t"}', 'a slack destination with a token needs the option "channel"'),
    ('slack', '{"url": "http://127.0.0.1/", "channel": "#c"}', 'a slack destination with a channel needs the option "token"'),
    ('slack', '{"url": "http://127.0.0.1/", "token": "t\r\nX: y", "channel": "#c"}', 'token is not valid'),
    ('pagerduty', '{"url": "http://127.0.0.1/"}', 'a pagerduty destination needs the option "routing_key"'),
    ('notify', '{"url": "http://127.0.0.1/"}', 'a notify destination has no option "url"'),
    ('notify', json_build_object('channel', repeat('c', 64))::text, 'channel is longer than 63 bytes')
) v (type, options, message);

SELECT throws_ok(format('SELECT epicenter.add_destination(%L, %L, %L)', 'd', 'webhook', jsonb_build_object('url', url)),
                 '22023', 'url is not a valid http or https URL', left(url, 40))
FROM unnest(ARRAY['127.0.0.1/hook', 'file:///nowhere', 'gopher://127.0.0.1/', 'http://', 'http:///hook', 'http://127.0.0.1:99999/',
                  'http://127.0.0.1/a b', E'http://127.0.0.1/a\r\nb', 'http://127.0.0.1/' || repeat('x', 4000)]) url;
SELECT is_empty('SELECT FROM epicenter.destinations', 'none of those was added');

SELECT is(epicenter.add_destination(' d ', 'Notify'), NULL, 'names are trimmed, and types take any case');
SELECT epicenter.add_destination('broad', 'notify'), epicenter.set_route('team', 'd', page_at => 'WARN'),
       epicenter.configure('summary_to', 'broad') \g /dev/null
SELECT results_eq('TABLE epicenter.routes', $$VALUES ('team', 'd', NULL, 'warning')$$, 'a route is listed');
INSERT INTO epicenter.lineage (upstream, downstream) VALUES ('a', 'b');

SELECT throws_ok('SELECT epicenter.' || call, state, NULL, call)
FROM (VALUES
    ($$add_destination('d', 'notify')$$, '42710'),
    ($$add_destination(NULL, 'notify')$$, '22004'),
    ($$add_destination('', 'notify')$$, '22023'),
    ($$add_destination('off', 'notify')$$, '22023'),
    ($$add_destination('http://127.0.0.1/', 'notify')$$, '22023'),
    ($$add_destination(repeat('n', 201), 'notify')$$, '54000'),
    ($$add_destination('e', 'notify', jsonb_build_object('channel', repeat('c', 30000)))$$, '54000'),
    ($$alter_destination('d', '{"token": "t"}')$$, '22023'),
    ($$alter_destination('d', '"text"')$$, '22023'),
    ($$alter_destination('nowhere', '{}')$$, '42704'),
    ($$retry_destination('nowhere')$$, '42704'),
    ($$test_destination('nowhere')$$, '42704'),
    ($$remove_destination('nowhere')$$, '42704'),
    ($$remove_destination('d')$$, '55000'),
    ($$remove_destination('broad')$$, '55000'),
    ($$configure('summary_to', 'nowhere')$$, '42704'),
    ($$configure('daily_limit', -1)$$, '22023'),
    ($$set_route('team')$$, '22023'),
    ($$set_route(NULL, 'd')$$, '22004'),
    ($$set_route('team', 'nowhere', 'd')$$, '42704'),
    ($$set_route('team', 'd', 'nowhere')$$, '42704'),
    ($$set_route('team', 'd', page_at => 'loud')$$, '22023'),
    ($$remove_route('nobody')$$, '42704'),
    ($$mute('a', NULL, 'why')$$, '22004'),
    ($$mute('a', 'infinity', 'why')$$, '22023'),
    ($$mute('a', '2000-01-01', 'why')$$, '22023'),
    ($$mute('a', '2200-01-01', ' ')$$, '22023'),
    ($$mute('a', '2200-01-01', NULL)$$, '22004'),
    ($$mute('misspelt', '2200-01-01', 'why')$$, '42704'),
    ($$unmute('a')$$, '42704'),
    ($$add_blackout(now(), now(), 'why')$$, '22023'),
    ($$add_blackout(now(), 'infinity', 'why')$$, '22023'),
    ($$add_blackout(now(), '2200-01-01', 'why', kinds => '{}')$$, '22023'),
    ($$add_blackout(now(), '2200-01-01', 'why', kinds => '{NULL}')$$, '22023'),
    ($$alter_blackout(epicenter.add_blackout(now(), '2200-01-01', 'why'), ends_at => '2000-01-01')$$, '22023'),
    ($$alter_blackout(0)$$, '42704'),
    ($$remove_blackout(0)$$, '42704'),
    ($$set_operating_hours('team', 'someday', '9:00', '17:00', 'UTC')$$, '22023'),
    ($$set_operating_hours('team', ARRAY[1, NULL], '9:00', '17:00', 'UTC')$$, '22023'),
    ($$set_operating_hours('team', 'all', NULL, '17:00', 'UTC')$$, '22004'),
    ($$set_operating_hours('team', 'all', '9:00', '17:00', 'EST')$$, '22023'),
    ($$set_operating_hours('team', 'all', '9:00', '17:00', 'UTC+5')$$, '22023'),
    ($$set_operating_hours('team', 'all', '9:00', '17:00', repeat('z', 1500000))$$, '54000'),
    ($$remove_operating_hours('team')$$, '42704')
) v (call, state);

SELECT epicenter.set_operating_hours('team', '{1,2,"Wed"}', '9:00', '24:00', 'europe/paris') \g /dev/null
SELECT results_eq('TABLE epicenter.operating_hours',
                  $$VALUES ('team', '{mon,tue,wed}'::text[], '9:00'::time, '24:00'::time, 'Europe/Paris')$$, 'hours are listed');
SELECT epicenter.remove_operating_hours('team') \g /dev/null
SELECT is_empty('TABLE epicenter.operating_hours', 'and removed');

GRANT USAGE ON SCHEMA public TO epicenter_reader;
SET ROLE epicenter_responder;
SELECT lives_ok($$SELECT epicenter.mute('a', '2200-01-01', 'why')$$, 'a responder mutes');
SELECT is((SELECT created_by FROM epicenter.mutes), 'epicenter_responder', 'under their own name');
SELECT throws_ok('SELECT epicenter.' || call, '42501', NULL, 'only an admin calls ' || call)
FROM unnest(ARRAY[$$add_destination('e', 'notify')$$, $$alter_destination('d', '{}')$$, $$test_destination('d')$$,
                  $$set_route('team', 'd')$$, 'resume_delivery()', 'pause_delivery()']) call;
SET ROLE epicenter_admin;
SELECT lives_ok($$SELECT epicenter.set_operating_hours('team', ARRAY[1], '9:00', '17:00', 'UTC'),
                         epicenter.pause_delivery(), epicenter.resume_delivery(), epicenter.remove_route('team')$$,
                'an admin need not be a superuser');
SELECT throws_ok('TABLE epicenter_internal.destination', '42501', NULL, 'and cannot read secrets back');
RESET ROLE;

SELECT * FROM finish();
