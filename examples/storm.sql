-- The load of raw.orders stops overnight, and thirty checks in warehouse.sql notice, in no useful order.

INSERT INTO epicenter.alerts (asset, kind, severity, message, occurred_at)
SELECT asset, kind, severity, message, now() - minutes_ago * interval '1 minute'
FROM (VALUES
    (47, 'finance.daily_revenue', 'metric_sum', 'critical', 'revenue is 92% below a usual day'),
    (46, 'growth.conversion',     'volume',     'warning',  '310 rows, expected about 4,200'),
    (44, 'supply.reorder_list',   'freshness',  'warning',  'last updated 8h ago'),
    (43, 'core.order_lines',      'volume',     'critical', '1,044 rows, expected about 13,000'),
    (41, 'ml.churn_features',     'freshness',  'warning',  'last updated 8h ago'),
    (40, 'finance.margins',       'metric_sum', 'warning',  'gross margin is 90% below a usual day'),
    (38, 'staging.orders',        'freshness',  'critical', 'newest row is 9h old'),
    (37, 'dashboards.executive',  'freshness',  'critical', 'shows yesterday''s figures'),
    (35, 'growth.cohorts',        'freshness',  'info',     'last updated 8h ago'),
    (34, 'finance.refunds',       'volume',     'warning',  '9 rows, expected about 120'),
    (32, 'core.customers',        'freshness',  'warning',  'newest order is 9h old'),
    (31, 'supply.stock_levels',   'volume',     'warning',  '85 movements, expected about 1,100'),
    (29, 'finance.tax_due',       'metric_sum', 'warning',  'tax is 91% below a usual day'),
    (28, 'staging.order_items',   'volume',     'warning',  '1,044 rows, expected about 13,000'),
    (26, 'ml.demand_features',    'volume',     'warning',  '61 products, expected about 700'),
    (25, 'core.orders',           'freshness',  'critical', 'newest row is 9h old'),
    (23, 'raw.orders',            'freshness',  'critical', 'no load for 9h'),
    (22, 'finance.forecast',      'freshness',  'info',     'last updated 8h ago'),
    (20, 'growth.lifetime_value', 'metric_sum', 'info',     'new value is 93% below a usual day'),
    (19, 'staging.orders',        'volume',     'warning',  '402 rows, expected about 5,100'),
    (17, 'finance.daily_revenue', 'freshness',  'critical', 'last updated 9h ago'),
    (16, 'supply.stock_levels',   'freshness',  'warning',  'last updated 9h ago'),
    (14, 'core.orders',           'volume',     'critical', '402 rows, expected about 5,100'),
    (13, 'ml.demand_features',    'freshness',  'warning',  'last updated 9h ago'),
    (11, 'raw.orders',            'volume',     'warning',  '402 rows, expected about 5,100'),
    (10, 'finance.margins',       'freshness',  'warning',  'last updated 9h ago'),
    ( 8, 'staging.order_items',   'freshness',  'warning',  'newest row is 9h old'),
    ( 6, 'growth.conversion',     'metric_sum', 'warning',  'orders are 92% below a usual day'),
    ( 4, 'core.order_lines',      'freshness',  'warning',  'newest row is 9h old'),
    ( 2, 'finance.tax_due',       'freshness',  'warning',  'last updated 9h ago')
) AS storm (minutes_ago, asset, kind, severity, message);
