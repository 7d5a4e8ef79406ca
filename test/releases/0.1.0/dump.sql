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


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: payments; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.payments (
    id integer,
    amount numeric
);


--
-- Data for Name: alerts; Type: TABLE DATA; Schema: epicenter; Owner: -
--

COPY epicenter.alerts (id, asset, monitor, column_name, kind, status, severity, confidence, message, details, occurred_at, expires_at, source, received_at) FROM stdin;
1	mart.ads	etl/load_ads	\N	technical_error	cleared	info	\N	\N	\N	2020-01-01 00:00:00+00	\N	openlineage	2027-01-02 15:45:18.187975+00
2	raw.users	\N	\N	\N	firing	critical	\N	\N	\N	2027-01-02 15:45:18.247625+00	\N	\N	2027-01-02 15:45:18.247625+00
3	raw.users	\N	\N	\N	cleared	warning	\N	\N	\N	2027-01-02 15:45:18.288172+00	\N	\N	2027-01-02 15:45:18.288172+00
4	mart.revenue	\N	\N	\N	firing	critical	\N	tabs\tand\nlines \\ kept	\N	2027-01-02 15:45:18.292766+00	\N	\N	2027-01-02 15:45:18.292766+00
5	raw.events	\N	\N	\N	firing	critical	\N	tabs\tand\nlines \\ kept	\N	2027-01-02 15:45:18.292766+00	\N	\N	2027-01-02 15:45:18.292766+00
6	mart.refunds	\N	\N	\N	firing	critical	\N	\N	{"rows": 0}	2027-01-02 15:45:18.293897+00	\N	\N	2027-01-02 15:45:18.293897+00
7	raw.orders	\N	\N	\N	firing	critical	\N	\N	\N	2027-01-02 15:45:18.30569+00	\N	\N	2027-01-02 15:45:18.30569+00
8	planned	\N	\N	\N	firing	critical	\N	\N	\N	2027-01-02 15:45:18.320276+00	\N	\N	2027-01-02 15:45:18.320276+00
9	raw.orders	\N	\N	\N	firing	critical	\N	\N	\N	2027-01-02 15:45:18.322677+00	\N	\N	2027-01-02 15:45:18.322677+00
10	Umsätze	\N	\N	\N	firing	warning	\N	\N	\N	2027-01-02 15:45:18.322677+00	\N	\N	2027-01-02 15:45:18.322677+00
11	mart.refunds	\N	\N	\N	cleared	info	\N	\N	\N	2027-01-02 15:45:18.322677+00	\N	\N	2027-01-02 15:45:18.322677+00
12	unsettled	\N	\N	\N	firing	critical	\N	\N	\N	2027-01-02 15:45:18.322919+00	\N	\N	2027-01-02 15:45:18.322919+00
\.


--
-- Data for Name: activity; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.activity (id, incident_id, at, actor, action, detail) FROM stdin;
1	1	2027-01-02 15:45:18.247826+00	system	opened	Opened with raw.users as its root.
2	1	2027-01-02 15:45:18.29235+00	system	resolved	Closed by the system, since every failure has cleared. 1 alert was linked.
3	2	2027-01-02 15:45:18.292944+00	system	opened	Opened with mart.revenue as its root.
4	3	2027-01-02 15:45:18.293009+00	system	opened	Opened with raw.events as its root.
5	4	2027-01-02 15:45:18.294072+00	system	opened	Opened with mart.refunds as its root.
6	4	2027-01-02 15:45:18.305847+00	system	merged	Merged into incident 2.
7	2	2027-01-02 15:45:18.305847+00	system	absorbed	Took in incident 4.
8	2	2027-01-02 15:45:18.305847+00	system	promoted	The root moved from mart.revenue to raw.orders.
9	2	2027-01-02 15:45:18.306818+00	postgres	acknowledged	\N
10	2	2027-01-02 15:45:18.307291+00	postgres	commented	asked the vendor
11	5	2027-01-02 15:45:18.320437+00	system	opened	Opened with planned as its root.
\.


--
-- Data for Name: advisor_progress; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.advisor_progress (only_row, revision, purposes, seen_activity) FROM stdin;
\.


--
-- Data for Name: agenda; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.agenda (incident_id, due_at, row_version, rest_until, error) FROM stdin;
3	2999-01-01 00:00:00+00	770	-infinity	\N
2	infinity	782	-infinity	\N
5	infinity	794	-infinity	\N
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
2	{2}
2	{3}
4	{4}
5	{5}
6	{6}
7	{7}
8	{8}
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
9	mart.ads	table	\N	normal	openlineage	t	\N	\N	\N	sda.tram
10	raw.ads	table	ingest	normal	openlineage	t	\N	\N	\N	sda.war
11	mart.refunds	table	\N	normal	manual	f	\N	\N	\N	sdnufer.tram
\.


--
-- Data for Name: asset_claim; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.asset_claim (asset_id, origin_id, builds, asset_type, owner, criticality) FROM stdin;
9	2	t	\N	\N	\N
10	2	f	\N	\N	\N
\.


--
-- Data for Name: blackout; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.blackout (id, starts_at, ends_at, reason, asset, kinds, created_by, created_at) FROM stdin;
1	2020-01-01 00:00:00+00	2020-01-02 00:00:00+00	migration	\N	\N	postgres	2027-01-02 15:45:18.186508+00
\.


--
-- Data for Name: check_state; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.check_state (id, asset, placed, monitor, column_name, kind, passed_at, passed_alert_id, last_failure_id, resolved_at, auto_resolved, known_error_until) FROM stdin;
1	mart.ads	t	etl/load_ads	\N	technical_error	2020-01-01 00:00:00+00	1	\N	\N	f	\N
3	raw.users	t	\N	\N	\N	2027-01-02 15:45:18.288172+00	3	2	2027-01-02 15:45:18.288661+00	t	\N
\.


--
-- Data for Name: dbt_node; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.dbt_node (project_id, node, role, direct, ignored, asset, name, column_name, kind, severity) FROM stdin;
\.


--
-- Data for Name: dbt_project; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.dbt_project (id, source, project, invocation_id, generated_at) FROM stdin;
\.


--
-- Data for Name: destination; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.destination (name, service, options, revision, revised_at) FROM stdin;
bell	notify	{}	51dba77d-7d33-426a-8c02-f4e964c57af0	2027-01-02 15:45:18.03951+00
\.


--
-- Data for Name: destination_state; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.destination_state (name, revision, paused_until, paced_until, gone) FROM stdin;
\.


--
-- Data for Name: draft; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.draft (xid, id, created_at, alert_ids, decisions) FROM stdin;
797	9	2027-01-02 15:45:18.322833+00	{9,10,11}	{3,10,0,2}
798	10	2027-01-02 15:45:18.322975+00	{12}	{1,6,0,0,3,12,0,6,5,12,1,0,4,6,12,0}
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
10	9	\N	\N	2
1	11	\N	\N	1
\.


--
-- Data for Name: expected_report; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.expected_report (source, every, expected_from, last_alert_at, alerts_seen, silent_after, checked_at) FROM stdin;
openlineage	1 year	2027-01-02 15:45:18.204764+00	\N	0	\N	\N
\.


--
-- Data for Name: failure; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.failure (id, incident_id, open, asset, placed, reported_as, monitor, column_name, kind, severity, firing, is_root, hops, first_seen, last_seen, last_alert_id, occurrences, cleared_at, expires_at, joined_at, pinned, inferred, inference_refused) FROM stdin;
2	1	f	raw.users	t	raw.users	\N	\N	\N	critical	f	t	0	2027-01-02 15:45:18.247625+00	2027-01-02 15:45:18.247625+00	2	1	2027-01-02 15:45:18.288172+00	\N	2027-01-02 15:45:18.247826+00	f	f	f
5	3	t	raw.events	t	raw.events	\N	\N	\N	critical	t	t	0	2027-01-02 15:45:18.292766+00	2027-01-02 15:45:18.292766+00	5	1	\N	\N	2027-01-02 15:45:18.293009+00	f	f	f
4	2	t	mart.revenue	t	mart.revenue	\N	\N	\N	critical	t	f	2	2027-01-02 15:45:18.292766+00	2027-01-02 15:45:18.292766+00	4	1	\N	\N	2027-01-02 15:45:18.292944+00	f	f	f
6	2	t	mart.refunds	t	mart.refunds	\N	\N	\N	critical	t	f	1	2027-01-02 15:45:18.293897+00	2027-01-02 15:45:18.293897+00	6	1	\N	\N	2027-01-02 15:45:18.294072+00	f	f	f
7	2	t	raw.orders	t	raw.orders	\N	\N	\N	critical	t	t	0	2027-01-02 15:45:18.30569+00	2027-01-02 15:45:18.30569+00	7	1	\N	\N	2027-01-02 15:45:18.305847+00	f	f	f
8	5	t	planned	f	planned	\N	\N	\N	critical	t	t	0	2027-01-02 15:45:18.320276+00	2027-01-02 15:45:18.320276+00	8	1	\N	\N	2027-01-02 15:45:18.320437+00	f	f	f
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
3	3	page	root_cause	*	bell	mute	1	noisy	2027-01-02 15:45:18.295731+00	2999-01-01 00:00:00+00	held
\.


--
-- Data for Name: import_check; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.import_check (source, subject, project, aspect, asset, monitor, column_name, kind, severity, message, details, firing, occurred_at, began_at, received_at, heard) FROM stdin;
openlineage	etl/load_ads		write job:etl/load_ads	job:etl/load_ads	etl/load_ads		technical_error				f	2020-01-01 00:00:00+00	\N	2027-01-02 15:45:18.189902+00	{1577836800000000}
openlineage	etl/load_ads		write mart.ads	mart.ads	etl/load_ads		technical_error				f	2020-01-01 00:00:00+00	\N	2027-01-02 15:45:18.189902+00	{1577836800000000}
\.


--
-- Data for Name: import_source; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.import_source (source, format, last_report_at) FROM stdin;
openlineage	openlineage	2027-01-02 15:45:18.188468+00
\.


--
-- Data for Name: incident; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.incident (id, status, root_failure_id, root_asset, root_kind, root_inferred, evidence, severity, title, description, assignee, alert_count, failing_assets, downstream_count, impact_score, opened_at, last_alert_at, acknowledged_at, snoozed_until, recovering_since, resolved_at, resolution, merged_into, split_from) FROM stdin;
1	resolved	2	raw.users	\N	f	\N	critical	raw.users is failing	raw.users is failing, first seen at 2027-01-02 15:45 UTC. No failure upstream explains it. It feeds 3 assets, which affects finance.	\N	1	0	3	39	2027-01-02 15:45:18.247826+00	2027-01-02 15:45:18.247625+00	\N	\N	2027-01-02 15:45:18.288172+00	2027-01-02 15:45:18.288661+00	auto	\N	\N
3	open	5	raw.events	\N	f	\N	critical	raw.events is failing	raw.events is failing, first seen at 2027-01-02 15:45 UTC. No failure upstream explains it. It feeds 1 asset.	\N	1	1	1	24	2027-01-02 15:45:18.293009+00	2027-01-02 15:45:18.292766+00	\N	\N	\N	\N	\N	\N	\N
4	merged	6	mart.refunds	\N	f	\N	critical	mart.refunds is failing	Merged into incident 2.	\N	0	0	0	0	2027-01-02 15:45:18.294072+00	\N	\N	\N	\N	2027-01-02 15:45:18.305847+00	\N	2	\N
2	acknowledged	7	raw.orders	\N	f	\N	critical	raw.orders is failing	raw.orders is failing, first seen at 2027-01-02 15:45 UTC. It is the likely cause of 2 other failures. It feeds 4 assets, which affects finance.	\N	3	3	4	41	2027-01-02 15:45:18.292944+00	2027-01-02 15:45:18.30569+00	2027-01-02 15:45:18.306818+00	\N	\N	\N	\N	\N	\N
5	open	8	planned	\N	f	\N	critical	planned is failing	planned is failing, first seen at 2027-01-02 15:45 UTC. Lineage has no single asset of this name, so what it affects is not known.	\N	1	1	0	16	2027-01-02 15:45:18.320437+00	2027-01-02 15:45:18.320276+00	\N	\N	\N	\N	\N	\N	\N
\.


--
-- Data for Name: job_error; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.job_error (job, failures, failed_at, message) FROM stdin;
\.


--
-- Data for Name: language_model; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.language_model (only_row, url, server, model, api_key, options, revision) FROM stdin;
\.


--
-- Data for Name: last_run; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.last_run (task, at) FROM stdin;
\.


--
-- Data for Name: measurement; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.measurement (id, measured_at, value, margin, target_id, sample_percent, asset, metric, column_name, details, source, visible_to) FROM stdin;
1	2020-01-01 00:00:00+00	1000	0	\N	\N	raw.orders	row_count		\N	\N	\N
2	2020-01-02 00:00:00+00	1010	0	\N	\N	raw.orders	row_count		\N	\N	\N
3	2027-01-02 15:45:18.275098+00	\N	0	1	\N	db1.public.payments	schema		{"id": "integer", "amount": "numeric"}	shape	\N
\.


--
-- Data for Name: message; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.message (id, key, incident_id, purpose, event, owner, destination, service, owners, about, lead, activity, fingerprint, severity, payload, created_at, awaited, status, reason, attempts, next_attempt_at, claimed_by, first_tried_at, finished_at, revision, opened_with, posted_channel, posted_ts, post_anew) FROM stdin;
2	15e545b6-0c51-4112-b44f-4bc6d26ac187	2	page	root_cause	*	bell	notify	{*}	{}	*	3	1690316878243928605	critical	{"text": "Root cause: mart.revenue, owned by finance. Opened 2027-01-02 15:45 UTC.\\n1 asset failing, 1 asset downstream.\\n- mart.revenue: tabs and lines \\\\ kept\\nMore: SELECT epicenter.summary(2);", "event": "root_cause", "owner": "finance", "title": "[critical] Incident 2: mart.revenue is failing", "assets": ["mart.revenue"], "status": "open", "purpose": "page", "severity": "critical", "root_kind": null, "root_asset": "mart.revenue", "incident_id": 2, "root_inferred": false, "failing_assets": 1, "downstream_count": 1}	2027-01-02 15:45:18.295731+00	\N	sent	\N	1	2027-01-02 15:45:48.303105+00	\N	2027-01-02 15:45:18.303106+00	2027-01-02 15:45:18.303187+00	51dba77d-7d33-426a-8c02-f4e964c57af0	\N	\N	\N	f
4	86989d37-a3e4-4de7-a2bf-ab9d5a850d7f	4	page	root_cause	*	bell	notify	{*}	{}	*	5	-5469440286123357854	critical	{"text": "Root cause: mart.refunds. Opened 2027-01-02 15:45 UTC.\\n1 asset failing, 0 assets downstream.\\n- mart.refunds\\nMore: SELECT epicenter.summary(4);", "event": "root_cause", "owner": null, "title": "[critical] Incident 4: mart.refunds is failing", "assets": ["mart.refunds"], "status": "open", "purpose": "page", "severity": "critical", "root_kind": null, "root_asset": "mart.refunds", "incident_id": 4, "root_inferred": false, "failing_assets": 1, "downstream_count": 0}	2027-01-02 15:45:18.295731+00	\N	sent	\N	1	2027-01-02 15:45:48.303135+00	\N	2027-01-02 15:45:18.303135+00	2027-01-02 15:45:18.303216+00	51dba77d-7d33-426a-8c02-f4e964c57af0	\N	\N	\N	f
1	a13d0c76-18c6-4bc9-a46d-124f2c23fc1c	1	page	root_cause	*	bell	notify	{*}	{}	*	1	3228807425602100054	critical	{"text": "Root cause: raw.users, owned by ingest. Opened 2027-01-02 15:45 UTC.\\n1 asset failing, 3 assets downstream. Also affected: finance.\\n- raw.users\\nMore: SELECT epicenter.summary(1);", "event": "root_cause", "owner": "ingest", "title": "[critical] Incident 1: raw.users is failing", "assets": ["raw.users"], "status": "open", "purpose": "page", "severity": "critical", "root_kind": null, "root_asset": "raw.users", "incident_id": 1, "root_inferred": false, "failing_assets": 1, "downstream_count": 3}	2027-01-02 15:45:18.257699+00	\N	sent	\N	1	2027-01-02 15:45:48.273169+00	\N	2027-01-02 15:45:18.273169+00	2027-01-02 15:45:18.273241+00	51dba77d-7d33-426a-8c02-f4e964c57af0	\N	\N	\N	f
5	777a1c87-5f2e-456e-b23c-e76fe21a5cea	1	resolved	resolved	*	bell	notify	{*}	{1}	*	2	659703477453536505	critical	{"text": "Every check has cleared, after 0 seconds.\\nRoot cause: raw.users, owned by ingest. Opened 2027-01-02 15:45 UTC.\\nMore: SELECT epicenter.summary(1);", "event": "resolved", "owner": "ingest", "title": "[resolved] Incident 1: raw.users is failing", "assets": [], "status": "resolved", "purpose": "resolved", "severity": "critical", "root_kind": null, "resolution": "auto", "root_asset": "raw.users", "incident_id": 1, "root_inferred": false, "failing_assets": 0, "downstream_count": 3}	2027-01-02 15:45:18.295731+00	\N	sent	\N	1	2027-01-02 15:45:48.303154+00	\N	2027-01-02 15:45:18.303154+00	2027-01-02 15:45:18.303238+00	51dba77d-7d33-426a-8c02-f4e964c57af0	\N	\N	\N	f
6	acfcc89b-769d-4ede-830d-feb4ec051d51	2	update	acknowledged	*	bell	notify	{*}	{2,4}	*	10	-4857840339518484453	critical	{"text": "Acknowledged by postgres.\\nRoot cause: raw.orders, owned by ingest. Opened 2027-01-02 15:45 UTC.\\n3 assets failing, 4 assets downstream. Also affected: finance.\\n- raw.orders\\n- mart.refunds\\n- mart.revenue: tabs and lines \\\\ kept\\nMore: SELECT epicenter.summary(2);", "event": "acknowledged", "owner": "ingest", "title": "[acknowledged] Incident 2: raw.orders is failing", "assets": ["raw.orders", "mart.refunds", "mart.revenue"], "status": "acknowledged", "purpose": "update", "severity": "critical", "root_kind": null, "root_asset": "raw.orders", "incident_id": 2, "root_inferred": false, "failing_assets": 3, "downstream_count": 4}	2027-01-02 15:45:18.309245+00	\N	sent	\N	1	2027-01-02 15:45:48.311673+00	\N	2027-01-02 15:45:18.311673+00	2027-01-02 15:45:18.311736+00	51dba77d-7d33-426a-8c02-f4e964c57af0	\N	\N	\N	f
7	8885e210-f9f5-4f98-aec7-7d8449160041	4	update	merged	*	bell	notify	{*}	{4}	*	10	-4857840339518484453	critical	{"text": "Incident 4 is now part of incident 2, which belongs to ingest.\\nRoot cause: raw.orders, owned by ingest. Opened 2027-01-02 15:45 UTC.\\n3 assets failing, 4 assets downstream. Also affected: finance.\\n- raw.orders\\n- mart.refunds\\n- mart.revenue: tabs and lines \\\\ kept\\nMore: SELECT epicenter.summary(2);", "event": "merged", "owner": "ingest", "title": "[merged] Incident 2: raw.orders is failing", "assets": ["raw.orders", "mart.refunds", "mart.revenue"], "status": "merged", "purpose": "update", "severity": "critical", "root_kind": null, "root_asset": "raw.orders", "incident_id": 4, "merged_into": 2, "root_inferred": false, "failing_assets": 3, "downstream_count": 4}	2027-01-02 15:45:18.309245+00	\N	sent	\N	1	2027-01-02 15:45:48.311703+00	\N	2027-01-02 15:45:18.311704+00	2027-01-02 15:45:18.311766+00	51dba77d-7d33-426a-8c02-f4e964c57af0	\N	\N	\N	f
8	84f4a516-3bd7-43fc-b96e-e36d5ada8c0b	5	page	root_cause	*	bell	notify	{*}	{}	*	11	-1274905448632593277	critical	{"text": "Root cause: planned. Opened 2027-01-02 15:45 UTC.\\n1 asset failing, 0 assets downstream.\\n- planned\\nMore: SELECT epicenter.summary(5);", "event": "root_cause", "owner": null, "title": "[critical] Incident 5: planned is failing", "assets": ["planned"], "status": "open", "purpose": "page", "severity": "critical", "root_kind": null, "root_asset": "planned", "incident_id": 5, "root_inferred": false, "failing_assets": 1, "downstream_count": 0}	2027-01-02 15:45:18.321054+00	\N	pending	\N	0	-infinity	\N	\N	\N	\N	\N	\N	\N	f
\.


--
-- Data for Name: model_call; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.model_call (id, incident_id, purpose, revision, model, started_at, finished_at, pause_until, problem, reply) FROM stdin;
\.


--
-- Data for Name: model_description; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.model_description (incident_id, root_asset, body, written_at) FROM stdin;
\.


--
-- Data for Name: model_verdict; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.model_verdict (failure_id, root_asset, verdict, confidence, reason, split, model, judged_at) FROM stdin;
\.


--
-- Data for Name: model_work; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.model_work (incident_id, purpose, noticed_at) FROM stdin;
\.


--
-- Data for Name: mute; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.mute (id, asset, monitor, until, reason, created_by, created_at, lifted_by) FROM stdin;
1	raw.events	\N	2999-01-01 00:00:00+00	noisy	postgres	2027-01-02 15:45:18.186991+00	\N
\.


--
-- Data for Name: observer; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.observer (id, name, owner, every, enabled, row_budget, timeout, time_zone) FROM stdin;
1	shape	postgres	01:00:00	t	1000000	00:02:00	UTC
\.


--
-- Data for Name: observer_alert; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.observer_alert (alert_id, measured_at) FROM stdin;
\.


--
-- Data for Name: observer_check; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.observer_check (target_id, rule_id, column_name, asset, monitor, kind, severity, message, former_type, reported_at) FROM stdin;
\.


--
-- Data for Name: observer_distribution; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.observer_distribution (target_id, column_name, taken_at, hashes, shares, complete, quantiles) FROM stdin;
\.


--
-- Data for Name: observer_rule; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.observer_rule (id, observer_id, name, kind, options) FROM stdin;
1	1	schema_drift	schema_drift	{}
\.


--
-- Data for Name: observer_series; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.observer_series (target_id, rule_id, metric, column_name, asset_keys, seen_id, measured_at, measurement_id, learning, severity, confidence, value, expected, low, high, message, state, state_at, state_id, state_lessons) FROM stdin;
\.


--
-- Data for Name: observer_target; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.observer_target (id, observer_id, asset, schema_name, table_name, added_at, ran_at, failures, error, sample_percent, fingerprint, changed_at) FROM stdin;
1	1	db1.public.payments	public	payments	2027-01-02 15:45:18.212373+00	2027-01-02 15:45:18.286321+00	0	\N	\N	\N	\N
\.


--
-- Data for Name: observer_turn; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.observer_turn (target_id, began_at) FROM stdin;
\.


--
-- Data for Name: openlineage_location; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.openlineage_location (source, path, dataset) FROM stdin;
\.


--
-- Data for Name: openlineage_run; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.openlineage_run (source, job, run, arrival, parent, began_at, completed_at, failed_at, declaration, error, facts) FROM stdin;
openlineage	etl/load_ads	3f1d2c4e-0000-4000-8000-000000000001	1		2020-01-01 00:00:00+00	2020-01-01 00:00:00+00	\N	f		{i,raw.ads,"","","",o,mart.ads,"","",""}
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
1	manual		f	2027-01-02 15:45:18.032419+00
2	openlineage	etl/load_ads	t	2027-01-02 15:45:18.187975+00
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

COPY epicenter_internal.settler (lineage_stamp, settings_stamp, drafts_from, swept_at, passes_until) FROM stdin;
\.


--
-- Data for Name: stamp; Type: TABLE DATA; Schema: epicenter_internal; Owner: -
--

COPY epicenter_internal.stamp (topic, value) FROM stdin;
\.


--
-- Data for Name: payments; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.payments (id, amount) FROM stdin;
\.


--
-- Name: alerts_id_seq; Type: SEQUENCE SET; Schema: epicenter; Owner: -
--

SELECT pg_catalog.setval('epicenter.alerts_id_seq', 12, true);


--
-- Name: activity_id; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.activity_id', 11, true);


--
-- Name: asset_id; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.asset_id', 11, true);


--
-- Name: blackout_id_seq; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.blackout_id_seq', 1, true);


--
-- Name: cause_id; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.cause_id', 1, false);


--
-- Name: dbt_project_id_seq; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.dbt_project_id_seq', 1, false);


--
-- Name: draft_id; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.draft_id', 10, true);


--
-- Name: incident_id; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.incident_id', 6, true);


--
-- Name: measurement_id_seq; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.measurement_id_seq', 3, true);


--
-- Name: model_call_id_seq; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.model_call_id_seq', 1, false);


--
-- Name: mute_id_seq; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.mute_id_seq', 1, true);


--
-- Name: notification_id; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.notification_id', 8, true);


--
-- Name: observer_id_seq; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.observer_id_seq', 1, true);


--
-- Name: observer_rule_id_seq; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.observer_rule_id_seq', 1, true);


--
-- Name: observer_target_id_seq; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.observer_target_id_seq', 1, true);


--
-- Name: origin_id_seq; Type: SEQUENCE SET; Schema: epicenter_internal; Owner: -
--

SELECT pg_catalog.setval('epicenter_internal.origin_id_seq', 2, true);


--
-- PostgreSQL database dump complete
--


