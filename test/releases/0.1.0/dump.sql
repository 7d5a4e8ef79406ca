--
-- PostgreSQL database dump
--


-- Dumped from database version 15.20 (Debian 15.20-0+deb12u1)
-- Dumped by pg_dump version 15.20 (Debian 15.20-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: pg_epicenter; Type: EXTENSION; Schema: -; Owner: -
--

CREATE EXTENSION IF NOT EXISTS pg_epicenter WITH SCHEMA pg_catalog;


--
-- Name: EXTENSION pg_epicenter; Type: COMMENT; Schema: -; Owner: -
--

COMMENT ON EXTENSION pg_epicenter IS 'Turn an alert storm into one incident, using data lineage';


--
-- Data for Name: alerts; Type: TABLE DATA; Schema: epicenter; Owner: -
--

COPY epicenter.alerts (id, asset, monitor, column_name, kind, status, severity, confidence, message, details, occurred_at, expires_at, source, received_at) FROM stdin;
1	raw.users	\N	\N	\N	firing	critical	\N	\N	\N	2027-01-02 14:11:15.150025+00	\N	\N	2027-01-02 14:11:15.150025+00
2	raw.users	\N	\N	\N	cleared	warning	\N	\N	\N	2027-01-02 14:11:15.164371+00	\N	\N	2027-01-02 14:11:15.164371+00
3	mart.revenue	\N	\N	\N	firing	critical	\N	tabs\tand\nlines \\ kept	\N	2027-01-02 14:11:15.165142+00	\N	\N	2027-01-02 14:11:15.165142+00
4	raw.events	\N	\N	\N	firing	critical	\N	tabs\tand\nlines \\ kept	\N	2027-01-02 14:11:15.165142+00	\N	\N	2027-01-02 14:11:15.165142+00
5	mart.refunds	\N	\N	\N	firing	critical	\N	\N	{"rows": 0}	2027-01-02 14:11:15.16587+00	\N	\N	2027-01-02 14:11:15.16587+00
6	raw.orders	\N	\N	\N	firing	critical	\N	\N	\N	2027-01-02 14:11:15.174465+00	\N	\N	2027-01-02 14:11:15.174465+00
7	planned	\N	\N	\N	firing	critical	\N	\N	\N	2027-01-02 14:11:15.184325+00	\N	\N	2027-01-02 14:11:15.184325+00
8	raw.orders	\N	\N	\N	firing	critical	\N	\N	\N	2027-01-02 14:11:15.185897+00	\N	\N	2027-01-02 14:11:15.185897+00
9	Umsätze	\N	\N	\N	firing	warning	\N	\N	\N	2027-01-02 14:11:15.185897+00	\N	\N	2027-01-02 14:11:15.185897+00
10	mart.refunds	\N	\N	\N	cleared	info	\N	\N	\N	2027-01-02 14:11:15.185897+00	\N	\N	2027-01-02 14:11:15.185897+00
11	unsettled	\N	\N	\N	firing	critical	\N	\N	\N	2027-01-02 14:11:15.186092+00	\N	\N	2027-01-02 14:11:15.186092+00
\.


--
-- Data for Name: activity; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.activity (id, incident_id, at, actor, action, detail) FROM stdin;
1	1	2027-01-02 14:11:15.150581+00	system	opened	Opened with raw.users as its root.
2	1	2027-01-02 14:11:15.164814+00	system	resolved	Closed by the system, since every failure has cleared. 1 alert was linked.
3	2	2027-01-02 14:11:15.165279+00	system	opened	Opened with mart.revenue as its root.
4	3	2027-01-02 14:11:15.165327+00	system	opened	Opened with raw.events as its root.
5	4	2027-01-02 14:11:15.166016+00	system	opened	Opened with mart.refunds as its root.
6	4	2027-01-02 14:11:15.174595+00	system	merged	Merged into incident 2.
7	2	2027-01-02 14:11:15.174595+00	system	absorbed	Took in incident 4.
8	2	2027-01-02 14:11:15.174595+00	system	promoted	The root moved from mart.revenue to raw.orders.
9	2	2027-01-02 14:11:15.175462+00	postgres	acknowledged	\N
10	2	2027-01-02 14:11:15.175847+00	postgres	commented	asked the vendor
11	5	2027-01-02 14:11:15.184478+00	system	opened	Opened with planned as its root.
\.


--
-- Data for Name: agenda; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.agenda (incident_id, due_at, row_version, rest_until, error) FROM stdin;
3	2999-01-01 00:00:00+00	758	-infinity	\N
2	infinity	768	-infinity	\N
5	infinity	778	-infinity	\N
\.


--
-- Data for Name: agenda_progress; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.agenda_progress (only_row, activity_id, incident_stamp, rule_stamp) FROM stdin;
\.


--
-- Data for Name: alert_link; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.alert_link (failure_id, alert_ids) FROM stdin;
1	{1}
1	{2}
3	{3}
4	{4}
5	{5}
6	{6}
7	{7}
\.


--
-- Data for Name: asset; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.asset (id, name, asset_type, owner, criticality, source, imported, own_type, own_owner, own_criticality, lookup_key) FROM stdin;
2	stg.orders	table	\N	normal	manual	f	\N	\N	\N	sredro.gts
4	Umsätze	table	\N	normal	manual	f	\N	\N	\N	eztT3smu
6	stg.users	table	\N	normal	manual	f	\N	\N	\N	sresu.gts
8	stg.events	table	\N	normal	manual	f	\N	\N	\N	stneve.gts
3	mart.revenue	table	finance	high	manual	f	\N	finance	high	eunever.tram
1	raw.orders	table	ingest	normal	manual	f	\N	\N	\N	sredro.war
5	raw.users	table	ingest	normal	manual	f	\N	\N	\N	sresu.war
7	raw.events	table	ingest	normal	manual	f	\N	\N	\N	stneve.war
9	mart.refunds	table	\N	normal	manual	f	\N	\N	\N	sdnufer.tram
\.


--
-- Data for Name: asset_claim; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.asset_claim (asset_id, origin_id, builds, asset_type, owner, criticality) FROM stdin;
\.


--
-- Data for Name: blackout; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.blackout (id, starts_at, ends_at, reason, asset, kinds, created_by, created_at) FROM stdin;
1	2020-01-01 00:00:00+00	2020-01-02 00:00:00+00	migration	\N	\N	postgres	2027-01-02 14:11:15.148439+00
\.


--
-- Data for Name: check_state; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.check_state (id, asset, placed, monitor, column_name, kind, passed_at, passed_alert_id, last_failure_id, resolved_at, auto_resolved, known_error_until) FROM stdin;
2	raw.users	t	\N	\N	\N	2027-01-02 14:11:15.164371+00	2	1	2027-01-02 14:11:15.164728+00	t	\N
\.


--
-- Data for Name: destination; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.destination (name, service, options, revision, revised_at) FROM stdin;
bell	notify	{}	62804777-40d3-4a6c-9c40-bd3ec114b629	2027-01-02 14:11:15.109469+00
\.


--
-- Data for Name: destination_state; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.destination_state (name, revision, paused_until, gone) FROM stdin;
\.


--
-- Data for Name: draft; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.draft (xid, id, created_at, alert_ids, decisions) FROM stdin;
781	8	2027-01-02 14:11:15.186037+00	{8,9,10}	{3,9,0,2}
782	9	2027-01-02 14:11:15.186145+00	{11}	{1,6,0,0,3,11,0,6,5,11,1,0,4,6,11,0}
\.


--
-- Data for Name: edge; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.edge (upstream_id, downstream_id, upstream_column, downstream_column, origin_id) FROM stdin;
1	2	\N	\N	1
2	3	\N	\N	1
3	4	\N	\N	1
5	6	\N	\N	1
7	8	\N	\N	1
6	3	id	user_id	1
1	9	\N	\N	1
\.


--
-- Data for Name: failure; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.failure (id, incident_id, open, asset, placed, reported_as, monitor, column_name, kind, severity, firing, is_root, hops, first_seen, last_seen, last_alert_id, occurrences, cleared_at, expires_at, joined_at, flapping, pinned, inferred, inference_refused) FROM stdin;
1	1	f	raw.users	t	raw.users	\N	\N	\N	critical	f	t	0	2027-01-02 14:11:15.150025+00	2027-01-02 14:11:15.150025+00	1	1	2027-01-02 14:11:15.164371+00	\N	2027-01-02 14:11:15.150581+00	f	f	f	f
4	3	t	raw.events	t	raw.events	\N	\N	\N	critical	t	t	0	2027-01-02 14:11:15.165142+00	2027-01-02 14:11:15.165142+00	4	1	\N	\N	2027-01-02 14:11:15.165327+00	f	f	f	f
3	2	t	mart.revenue	t	mart.revenue	\N	\N	\N	critical	t	f	2	2027-01-02 14:11:15.165142+00	2027-01-02 14:11:15.165142+00	3	1	\N	\N	2027-01-02 14:11:15.165279+00	f	f	f	f
5	2	t	mart.refunds	t	mart.refunds	\N	\N	\N	critical	t	f	1	2027-01-02 14:11:15.16587+00	2027-01-02 14:11:15.16587+00	5	1	\N	\N	2027-01-02 14:11:15.166016+00	f	f	f	f
6	2	t	raw.orders	t	raw.orders	\N	\N	\N	critical	t	t	0	2027-01-02 14:11:15.174465+00	2027-01-02 14:11:15.174465+00	6	1	\N	\N	2027-01-02 14:11:15.174595+00	f	f	f	f
7	5	t	planned	f	planned	\N	\N	\N	critical	t	t	0	2027-01-02 14:11:15.184325+00	2027-01-02 14:11:15.184325+00	7	1	\N	\N	2027-01-02 14:11:15.184478+00	f	f	f	f
\.


--
-- Data for Name: grouping_override; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.grouping_override (cause, effect, reach, by_column) FROM stdin;
volume	freshness	none	f
\.


--
-- Data for Name: hold; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.hold (id, incident_id, purpose, event, owner, destination, reason, source_id, detail, held_at, held_until, outcome) FROM stdin;
3	3	page	root_cause	*	bell	mute	1	noisy	2027-01-02 14:11:15.166703+00	2999-01-01 00:00:00+00	held
\.


--
-- Data for Name: incident; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.incident (id, status, root_failure_id, root_asset, root_kind, root_inferred, evidence, severity, title, description, assignee, alert_count, failing_assets, downstream_count, impact_score, opened_at, last_alert_at, acknowledged_at, snoozed_until, recovering_since, resolved_at, resolution, merged_into, split_from) FROM stdin;
1	resolved	1	raw.users	\N	f	\N	critical	raw.users is failing	raw.users is failing, first seen at 2027-01-02 14:11 UTC. No failure upstream explains it. It feeds 3 assets, which affects finance.	\N	1	0	3	39	2027-01-02 14:11:15.150581+00	2027-01-02 14:11:15.150025+00	\N	\N	2027-01-02 14:11:15.164371+00	2027-01-02 14:11:15.164728+00	auto	\N	\N
3	open	4	raw.events	\N	f	\N	critical	raw.events is failing	raw.events is failing, first seen at 2027-01-02 14:11 UTC. No failure upstream explains it. It feeds 1 asset.	\N	1	1	1	24	2027-01-02 14:11:15.165327+00	2027-01-02 14:11:15.165142+00	\N	\N	\N	\N	\N	\N	\N
4	merged	5	mart.refunds	\N	f	\N	critical	mart.refunds is failing	Merged into incident 2.	\N	0	0	0	0	2027-01-02 14:11:15.166016+00	\N	\N	\N	\N	2027-01-02 14:11:15.174595+00	\N	2	\N
2	acknowledged	6	raw.orders	\N	f	\N	critical	raw.orders is failing	raw.orders is failing, first seen at 2027-01-02 14:11 UTC. It is the likely cause of 2 other failures. It feeds 4 assets, which affects finance.	\N	3	3	4	41	2027-01-02 14:11:15.165279+00	2027-01-02 14:11:15.174465+00	2027-01-02 14:11:15.175462+00	\N	\N	\N	\N	\N	\N
5	open	7	planned	\N	f	\N	critical	planned is failing	planned is failing, first seen at 2027-01-02 14:11 UTC. Lineage has no single asset of this name, so what it affects is not known.	\N	1	1	0	16	2027-01-02 14:11:15.184478+00	2027-01-02 14:11:15.184325+00	\N	\N	\N	\N	\N	\N	\N
\.


--
-- Data for Name: job_error; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.job_error (job, failures, failed_at, message) FROM stdin;
\.


--
-- Data for Name: last_run; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.last_run (task, at) FROM stdin;
\.


--
-- Data for Name: measurement; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.measurement (id, measured_at, value, target_id, sample_percent, asset, metric, column_name, details, source, visible_to) FROM stdin;
1	2020-01-01 00:00:00+00	1000	\N	\N	raw.orders	row_count		\N	\N	\N
2	2020-01-02 00:00:00+00	1010	\N	\N	raw.orders	row_count		\N	\N	\N
\.


--
-- Data for Name: message; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.message (id, key, incident_id, purpose, event, owner, destination, service, owners, about, lead, activity, fingerprint, severity, payload, created_at, awaited, status, reason, attempts, next_attempt_at, claimed_by, first_tried_at, finished_at, revision, opened_with, posted_channel, posted_ts, post_anew) FROM stdin;
2	c0cde4ff-3209-450e-a6f7-b39557d6b7c0	2	page	root_cause	*	bell	notify	{*}	{}	*	3	1690316878243928605	critical	{"text": "Root cause: mart.revenue, owned by finance. Opened 2027-01-02 14:11 UTC.\\n1 asset failing, 1 asset downstream.\\n- mart.revenue: tabs and lines \\\\ kept\\nMore: SELECT epicenter.summary(2);", "event": "root_cause", "owner": "finance", "title": "[critical] Incident 2: mart.revenue is failing", "assets": ["mart.revenue"], "status": "open", "purpose": "page", "severity": "critical", "root_kind": null, "root_asset": "mart.revenue", "incident_id": 2, "root_inferred": false, "failing_assets": 1, "downstream_count": 1}	2027-01-02 14:11:15.166703+00	\N	sent	\N	1	2027-01-02 14:11:45.17415+00	\N	2027-01-02 14:11:15.17415+00	2027-01-02 14:11:15.174225+00	62804777-40d3-4a6c-9c40-bd3ec114b629	\N	\N	\N	f
4	a382dd0c-ac58-4d1d-8238-8405c9c301b0	4	page	root_cause	*	bell	notify	{*}	{}	*	5	-5469440286123357854	critical	{"text": "Root cause: mart.refunds. Opened 2027-01-02 14:11 UTC.\\n1 asset failing, 0 assets downstream.\\n- mart.refunds\\nMore: SELECT epicenter.summary(4);", "event": "root_cause", "owner": null, "title": "[critical] Incident 4: mart.refunds is failing", "assets": ["mart.refunds"], "status": "open", "purpose": "page", "severity": "critical", "root_kind": null, "root_asset": "mart.refunds", "incident_id": 4, "root_inferred": false, "failing_assets": 1, "downstream_count": 0}	2027-01-02 14:11:15.166703+00	\N	sent	\N	1	2027-01-02 14:11:45.174177+00	\N	2027-01-02 14:11:15.174177+00	2027-01-02 14:11:15.174251+00	62804777-40d3-4a6c-9c40-bd3ec114b629	\N	\N	\N	f
1	20e3b413-cc99-496a-9c7d-35889c1da691	1	page	root_cause	*	bell	notify	{*}	{}	*	1	3228807425602100054	critical	{"text": "Root cause: raw.users, owned by ingest. Opened 2027-01-02 14:11 UTC.\\n1 asset failing, 3 assets downstream. Also affected: finance.\\n- raw.users\\nMore: SELECT epicenter.summary(1);", "event": "root_cause", "owner": "ingest", "title": "[critical] Incident 1: raw.users is failing", "assets": ["raw.users"], "status": "open", "purpose": "page", "severity": "critical", "root_kind": null, "root_asset": "raw.users", "incident_id": 1, "root_inferred": false, "failing_assets": 1, "downstream_count": 3}	2027-01-02 14:11:15.153907+00	\N	sent	\N	1	2027-01-02 14:11:45.163978+00	\N	2027-01-02 14:11:15.163979+00	2027-01-02 14:11:15.164046+00	62804777-40d3-4a6c-9c40-bd3ec114b629	\N	\N	\N	f
5	36e9fd17-12a7-4b87-9262-411189624c0a	1	resolved	resolved	*	bell	notify	{*}	{1}	*	2	659703477453536505	critical	{"text": "Every check has cleared, after 0 seconds.\\nRoot cause: raw.users, owned by ingest. Opened 2027-01-02 14:11 UTC.\\nMore: SELECT epicenter.summary(1);", "event": "resolved", "owner": "ingest", "title": "[resolved] Incident 1: raw.users is failing", "assets": [], "status": "resolved", "purpose": "resolved", "severity": "critical", "root_kind": null, "resolution": "auto", "root_asset": "raw.users", "incident_id": 1, "root_inferred": false, "failing_assets": 0, "downstream_count": 3}	2027-01-02 14:11:15.166703+00	\N	sent	\N	1	2027-01-02 14:11:45.174195+00	\N	2027-01-02 14:11:15.174195+00	2027-01-02 14:11:15.174272+00	62804777-40d3-4a6c-9c40-bd3ec114b629	\N	\N	\N	f
6	ef74fbf4-12c5-44ce-8e7f-2db4d4377527	2	update	acknowledged	*	bell	notify	{*}	{2,4}	*	10	-4857840339518484453	critical	{"text": "Acknowledged by postgres.\\nRoot cause: raw.orders, owned by ingest. Opened 2027-01-02 14:11 UTC.\\n3 assets failing, 4 assets downstream. Also affected: finance.\\n- raw.orders\\n- mart.refunds\\n- mart.revenue: tabs and lines \\\\ kept\\nMore: SELECT epicenter.summary(2);", "event": "acknowledged", "owner": "ingest", "title": "[acknowledged] Incident 2: raw.orders is failing", "assets": ["raw.orders", "mart.refunds", "mart.revenue"], "status": "acknowledged", "purpose": "update", "severity": "critical", "root_kind": null, "root_asset": "raw.orders", "incident_id": 2, "root_inferred": false, "failing_assets": 3, "downstream_count": 4}	2027-01-02 14:11:15.177194+00	\N	sent	\N	1	2027-01-02 14:11:45.17921+00	\N	2027-01-02 14:11:15.179211+00	2027-01-02 14:11:15.179266+00	62804777-40d3-4a6c-9c40-bd3ec114b629	\N	\N	\N	f
7	44197de7-c977-44cb-ac0f-f1c923fc7c5e	4	update	merged	*	bell	notify	{*}	{4}	*	10	-4857840339518484453	critical	{"text": "Incident 4 is now part of incident 2, which belongs to ingest.\\nRoot cause: raw.orders, owned by ingest. Opened 2027-01-02 14:11 UTC.\\n3 assets failing, 4 assets downstream. Also affected: finance.\\n- raw.orders\\n- mart.refunds\\n- mart.revenue: tabs and lines \\\\ kept\\nMore: SELECT epicenter.summary(2);", "event": "merged", "owner": "ingest", "title": "[merged] Incident 2: raw.orders is failing", "assets": ["raw.orders", "mart.refunds", "mart.revenue"], "status": "merged", "purpose": "update", "severity": "critical", "root_kind": null, "root_asset": "raw.orders", "incident_id": 4, "merged_into": 2, "root_inferred": false, "failing_assets": 3, "downstream_count": 4}	2027-01-02 14:11:15.177194+00	\N	sent	\N	1	2027-01-02 14:11:45.179238+00	\N	2027-01-02 14:11:15.179238+00	2027-01-02 14:11:15.179294+00	62804777-40d3-4a6c-9c40-bd3ec114b629	\N	\N	\N	f
8	698ffce5-3249-450e-8c8f-dc693dc35353	5	page	root_cause	*	bell	notify	{*}	{}	*	11	-1274905448632593277	critical	{"text": "Root cause: planned. Opened 2027-01-02 14:11 UTC.\\n1 asset failing, 0 assets downstream.\\n- planned\\nMore: SELECT epicenter.summary(5);", "event": "root_cause", "owner": null, "title": "[critical] Incident 5: planned is failing", "assets": ["planned"], "status": "open", "purpose": "page", "severity": "critical", "root_kind": null, "root_asset": "planned", "incident_id": 5, "root_inferred": false, "failing_assets": 1, "downstream_count": 0}	2027-01-02 14:11:15.18486+00	\N	pending	\N	0	-infinity	\N	\N	\N	\N	\N	\N	\N	f
\.


--
-- Data for Name: model_description; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.model_description (incident_id, root_asset, body, written_at) FROM stdin;
\.


--
-- Data for Name: mute; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.mute (id, asset, monitor, until, reason, created_by, created_at, lifted_by) FROM stdin;
1	raw.events	\N	2999-01-01 00:00:00+00	noisy	postgres	2027-01-02 14:11:15.149038+00	\N
\.


--
-- Data for Name: operating_hours; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.operating_hours (owner, days, from_time, to_time, time_zone) FROM stdin;
night shift	{1,2,3}	22:00:00	23:00:00	Europe/Berlin
\.


--
-- Data for Name: origin; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.origin (id, source, scope, imported, refreshed_at) FROM stdin;
1	manual		f	2027-01-02 14:11:15.104042+00
\.


--
-- Data for Name: other_name; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.other_name (asset_id, rule, name, origin_id, lookup_key) FROM stdin;
\.


--
-- Data for Name: owner_pattern; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.owner_pattern (pattern, owner) FROM stdin;
raw.%	ingest
\.


--
-- Data for Name: replan_request; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.replan_request (id) FROM stdin;
\.


--
-- Data for Name: route; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.route (owner, page_to, notify_to, page_at) FROM stdin;
*	bell	\N	critical
\.


--
-- Data for Name: sender; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.sender (only_row, database_oid, held_because) FROM stdin;
\.


--
-- Data for Name: setting_override; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.setting_override (name, value) FROM stdin;
group_wait	0 seconds
max_depth	20
\.


--
-- Data for Name: settler; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.settler (lineage_stamp, settings_stamp, drafts_from, swept_at) FROM stdin;
\.


--
-- Data for Name: stamp; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.stamp (topic, value) FROM stdin;
\.


--
-- Name: alerts_id_seq; Type: SEQUENCE SET; Schema: epicenter; Owner: -
--

SELECT pg_catalog.setval('epicenter.alerts_id_seq', 11, true);


--
-- Name: activity_id; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.activity_id', 11, true);


--
-- Name: asset_id; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.asset_id', 9, true);


--
-- Name: blackout_id_seq; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.blackout_id_seq', 1, true);


--
-- Name: draft_id; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.draft_id', 9, true);


--
-- Name: incident_id; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.incident_id', 6, true);


--
-- Name: measurement_id_seq; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.measurement_id_seq', 2, true);


--
-- Name: mute_id_seq; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.mute_id_seq', 1, true);


--
-- Name: notification_id; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.notification_id', 8, true);


--
-- Name: origin_id_seq; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.origin_id_seq', 1, true);


--
-- PostgreSQL database dump complete
--


