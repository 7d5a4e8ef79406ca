-- Setting up a language model, and seeing what it would be told. Nothing here calls one.
INSERT INTO epicenter.lineage (upstream, downstream) VALUES ('raw_orders', 'stg_orders'), ('stg_orders', 'fct_revenue');
INSERT INTO epicenter.alerts (asset, kind, message, details, occurred_at)
VALUES ('raw_orders', 'freshness', 'stale for 11h', '{"sample": "never sent"}', '2027-01-01 06:00Z'),
       ('fct_revenue', 'volume', 'half the usual rows', NULL, '2027-01-01 09:00Z');

\pset format unaligned
SELECT purpose, jsonb_pretty((body::jsonb #>> '{messages,1,content}')::jsonb) AS facts
FROM epicenter.preview_model_calls(1);
\pset format aligned
SELECT * FROM epicenter.preview_model_calls(2);

SELECT epicenter.set_language_model('http://127.0.0.1:8080/v1?secret=x', 'small', 'a-key', '{"temperature": 0}');
SELECT * FROM epicenter.language_model;
SELECT * FROM epicenter.health WHERE item = 'language model';

-- The two uses are switched separately.
SELECT epicenter.configure('validate_grouping', false);
SELECT purpose, body::jsonb ->> 'model' AS model FROM epicenter.preview_model_calls(1);

-- Mistakes change nothing, and errors quote no secret.
SELECT epicenter.set_language_model('127.0.0.1:8080', 'small');
SELECT epicenter.set_language_model('http://127.0.0.1:8080', ' ');
SELECT epicenter.set_language_model('http://127.0.0.1:8080', NULL);
SELECT epicenter.set_language_model('http://127.0.0.1:8080', 'small', E'a-key\nHost: other');
SELECT epicenter.set_language_model('http://127.0.0.1:8080', 'small', options => '[]');
SELECT epicenter.set_language_model('http://127.0.0.1:8080', 'small', options => '{"stream": true}');
SELECT has_api_key FROM epicenter.language_model;

SELECT epicenter.remove_language_model();
SELECT * FROM epicenter.language_model;
