-- The warehouse of a small online shop: what feeds what, who owns it, and what matters most.

INSERT INTO epicenter.lineage (upstream, downstream) VALUES
    ('raw.orders',             'staging.orders'),
    ('raw.orders',             'staging.order_items'),
    ('raw.customers',          'staging.customers'),
    ('raw.products',           'staging.products'),
    ('raw.payments',           'staging.payments'),
    ('raw.page_views',         'staging.sessions'),

    ('staging.orders',         'core.orders'),
    ('staging.payments',       'core.orders'),
    ('staging.order_items',    'core.order_lines'),
    ('staging.products',       'core.order_lines'),
    ('staging.customers',      'core.customers'),
    ('core.orders',            'core.customers'),

    ('core.orders',            'finance.daily_revenue'),
    ('core.orders',            'finance.refunds'),
    ('core.orders',            'finance.tax_due'),
    ('core.order_lines',       'finance.margins'),
    ('finance.daily_revenue',  'finance.forecast'),

    ('core.customers',         'growth.cohorts'),
    ('core.customers',         'growth.lifetime_value'),
    ('core.orders',            'growth.conversion'),
    ('staging.sessions',       'growth.conversion'),
    ('staging.sessions',       'growth.traffic'),

    ('core.order_lines',       'supply.stock_levels'),
    ('supply.stock_levels',    'supply.reorder_list'),

    ('growth.lifetime_value',  'ml.churn_features'),
    ('core.order_lines',       'ml.demand_features'),

    ('finance.daily_revenue',  'dashboards.executive'),
    ('finance.margins',        'dashboards.executive'),
    ('growth.cohorts',         'dashboards.retention'),
    ('growth.traffic',         'dashboards.web'),
    ('supply.reorder_list',    'dashboards.purchasing');

SELECT epicenter.set_owner(pattern, owner) FROM (VALUES
    ('raw.%',        'data-platform'),
    ('staging.%',    'analytics'),
    ('core.%',       'analytics'),
    ('dashboards.%', 'analytics'),
    ('finance.%',    'finance'),
    ('growth.%',     'growth'),
    ('supply.%',     'operations'),
    ('ml.%',         'data-science')) AS owners (pattern, owner);

UPDATE epicenter.assets SET asset_type = 'dashboard' WHERE name LIKE 'dashboards.%';
UPDATE epicenter.assets SET asset_type = 'ml_feature' WHERE name LIKE 'ml.%';
UPDATE epicenter.assets SET criticality = 'critical' WHERE name IN ('dashboards.executive', 'finance.daily_revenue');
