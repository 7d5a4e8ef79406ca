-- Edges make their assets. Case and quoting do not matter; a duplicate or a self-loop changes nothing.
INSERT INTO epicenter.lineage (upstream, downstream)
VALUES ('prod.raw.orders', '"prod"."staging"."Stg_Orders"'),
       ('PROD.STAGING.STG_ORDERS', 'prod.marts.orders'),
       ('prod.staging.stg_orders', 'prod.marts.orders'),
       ('prod.marts.orders', 'prod.marts.orders');
COPY epicenter.lineage (upstream, downstream) FROM STDIN WITH (FORMAT csv, HEADER);
upstream,downstream
prod.marts.orders,prod.marts.revenue
prod.marts.revenue,Exec dashboard
\.
SELECT upstream, downstream, source FROM epicenter.lineage ORDER BY upstream;

-- Owners come from patterns, unless an asset has its own.
SELECT epicenter.set_owner('prod.%', 'platform'), epicenter.set_owner('prod.marts.%', 'analytics');
UPDATE epicenter.assets SET asset_type = 'dashboard', owner = 'finance', criticality = 'critical'
WHERE name = 'Exec dashboard';
SELECT * FROM epicenter.assets ORDER BY name;

-- Any unique suffix names an asset.
SELECT * FROM epicenter.blast_radius('raw.orders');
SELECT * FROM epicenter.upstream('revenue', max_depth => 2);
SELECT epicenter.lineage_path('stg_orders', 'exec dashboard');
SELECT * FROM epicenter.blast_radius('orders');
SELECT * FROM epicenter.blast_radius('revenu');

-- Once an edge declares columns, only those flow along it.
INSERT INTO epicenter.lineage (upstream, downstream, upstream_column, downstream_column)
VALUES ('prod.marts.orders', 'prod.marts.revenue', 'amount', 'total');
SELECT asset, hops FROM epicenter.blast_radius('raw.orders', column_name => 'amount');
SELECT asset, hops FROM epicenter.blast_radius('raw.orders', column_name => 'coupon');

-- Edges can be moved and removed.
UPDATE epicenter.lineage SET upstream = 'prod.marts.orders' WHERE downstream = 'Exec dashboard';
DELETE FROM epicenter.lineage WHERE downstream = 'prod.marts.revenue';
SELECT asset, hops FROM epicenter.blast_radius('raw.orders');

-- Bad input says what is allowed.
INSERT INTO epicenter.lineage (upstream, downstream) VALUES ('a', 'b'), ('b', '  ');
INSERT INTO epicenter.lineage (upstream, downstream, upstream_column) VALUES ('a', 'b', 'id');
UPDATE epicenter.assets SET criticality = 'urgent';
UPDATE epicenter.assets SET name = 'x' WHERE name = 'Exec dashboard';
SELECT * FROM epicenter.upstream('revenue', -1);
