-- Query
select c.tier, min(o.placed) as earliest, max(o.total) as largest
from customer c join orders o on o.customer_id = c.id group by c.tier;

-- Plan
--   Aggregate by tier: MERGE
--     Join: PROPAGATE
--       Table shop_0.customer: READ_LOG
--       Table shop_0.orders: READ_LOG

-- Storage
CREATE TABLE freshet_internal.view_N_result (
  tier integer, earliest date, largest numeric
);
ALTER TABLE IF EXISTS freshet_internal.view_N_result ADD row_count$ bigint, ADD key_hash$ bigint;
ALTER TABLE IF EXISTS freshet_internal.view_N_result SET (fillfactor = 70), ALTER key_hash$ SET (n_distinct = -1);
CREATE INDEX IF NOT EXISTS view_N_search_1 ON freshet_internal.view_N_result USING hash (key_hash$);

-- Fast refresh

-- Join changes by hash or by index, and not by merging
SELECT set_config('enable_mergejoin', 'off', true);

-- Collect the change in shop_0.orders
-- when (inserts$2 + updates$2 + deletes$2 > 0) AND NOT (updates$2 <= inserts$2 + deletes$2 AND inserts$2 + updates$2 + deletes$2 <= 100000)
SELECT net$1.customer_id, net$1.placed, net$1.total, net$1.weight$
FROM (
  SELECT signed$1.customer_id, signed$1.placed, signed$1.total,
    (CAST(sum(signed$1.weight$) AS bigint)) AS weight$
  FROM (
    SELECT coalesce((entry$.old_row).value_2, entry$.old_2) AS customer_id,
      coalesce((entry$.old_row).value_3, entry$.old_3) AS placed,
      coalesce((entry$.old_row).value_4, entry$.old_4) AS total, -1 AS weight$
    FROM (
      SELECT unnest(coalesce(entry$.old_rows, '{NULL}')) AS old_row, entry$.old_2, entry$.old_3, entry$.old_4
      FROM freshet_internal.log_of_orders entry$
      WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$2)
        AND entry$.op <> 'I'
    ) entry$
    UNION ALL
    SELECT coalesce((entry$.new_row).value_2, entry$.new_2) AS customer_id,
      coalesce((entry$.new_row).value_3, entry$.new_3) AS placed,
      coalesce((entry$.new_row).value_4, entry$.new_4) AS total, 1 AS weight$
    FROM (
      SELECT unnest(coalesce(entry$.new_rows, '{NULL}')) AS new_row, entry$.new_2, entry$.new_3, entry$.new_4
      FROM freshet_internal.log_of_orders entry$
      WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$2)
        AND entry$.op <> 'D'
    ) entry$
  ) signed$1
  GROUP BY signed$1.customer_id, signed$1.placed, signed$1.total
  HAVING sum(signed$1.weight$) <> 0
  OFFSET 0
) net$1;

-- Collect the change in shop_0.orders, as it was logged
-- when (inserts$2 + updates$2 + deletes$2 > 0) AND updates$2 <= inserts$2 + deletes$2 AND inserts$2 + updates$2 + deletes$2 <= 100000
SELECT coalesce((entry$.old_row).value_2, entry$.old_2) AS customer_id,
  coalesce((entry$.old_row).value_3, entry$.old_3) AS placed,
  coalesce((entry$.old_row).value_4, entry$.old_4) AS total, -1 AS weight$
FROM (
  SELECT unnest(coalesce(entry$.old_rows, '{NULL}')) AS old_row, entry$.old_2, entry$.old_3, entry$.old_4
  FROM freshet_internal.log_of_orders entry$
  WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$2)
    AND entry$.op <> 'I'
) entry$
UNION ALL
SELECT coalesce((entry$.new_row).value_2, entry$.new_2) AS customer_id,
  coalesce((entry$.new_row).value_3, entry$.new_3) AS placed,
  coalesce((entry$.new_row).value_4, entry$.new_4) AS total, 1 AS weight$
FROM (
  SELECT unnest(coalesce(entry$.new_rows, '{NULL}')) AS new_row, entry$.new_2, entry$.new_3, entry$.new_4
  FROM freshet_internal.log_of_orders entry$
  WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$2)
    AND entry$.op <> 'D'
) entry$;

-- Collect the change in shop_0.customer
-- when inserts$1 + updates$1 + deletes$1 > 0
SELECT net$2.id, net$2.tier, net$2.weight$
FROM (
  SELECT signed$2.id, signed$2.tier, (CAST(sum(signed$2.weight$) AS bigint)) AS weight$
  FROM (
    SELECT coalesce((entry$.old_row).value_1, entry$.old_1) AS id,
      coalesce((entry$.old_row).value_2, entry$.old_2) AS tier, -1 AS weight$
    FROM (
      SELECT unnest(coalesce(entry$.old_rows, '{NULL}')) AS old_row, entry$.old_1, entry$.old_2
      FROM freshet_internal.log_of_customer entry$
      WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$1)
        AND entry$.op <> 'I'
    ) entry$
    UNION ALL
    SELECT coalesce((entry$.new_row).value_1, entry$.new_1) AS id,
      coalesce((entry$.new_row).value_2, entry$.new_2) AS tier, 1 AS weight$
    FROM (
      SELECT unnest(coalesce(entry$.new_rows, '{NULL}')) AS new_row, entry$.new_1, entry$.new_2
      FROM freshet_internal.log_of_customer entry$
      WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$1)
        AND entry$.op <> 'D'
    ) entry$
  ) signed$2
  GROUP BY signed$2.id, signed$2.tier
  HAVING sum(signed$2.weight$) <> 0
  OFFSET 0
) net$2;

-- Add the change in the rows derived from shop_0.customer, shop_0.orders to the groups that it touches
-- when cardinality(held$1) > 0 OR cardinality(held$2) > 0
SELECT stored$.ctid AS row_id$,
  (totals$.row_count$ > 0 AND ((delta$.delta_2$ <= stored$.earliest AND (delta$.delta_3$ <= delta$.delta_2$) IS NOT TRUE)
  OR (delta$.delta_4$ >= stored$.largest AND (delta$.delta_5$ >= delta$.delta_4$) IS NOT TRUE)) IS TRUE) AS in_doubt$,
  delta$.tier, least(stored$.earliest, delta$.delta_3$) AS min,
  greatest(stored$.largest, delta$.delta_5$) AS max, totals$.row_count$
FROM (
  SELECT input$.tier, sum(input$.weight$) AS delta_1$,
    min(input$.placed) FILTER (WHERE input$.weight$ < 0) AS delta_2$,
    min(input$.placed) FILTER (WHERE input$.weight$ > 0) AS delta_3$,
    max(input$.total) FILTER (WHERE input$.weight$ < 0) AS delta_4$,
    max(input$.total) FILTER (WHERE input$.weight$ > 0) AS delta_5$
  FROM (
    SELECT net$3.tier, net$3.placed, net$3.total, net$3.weight$
    FROM (
      SELECT signed$3.placed, signed$3.total, signed$3.tier, (CAST(sum(signed$3.weight$) AS bigint)) AS weight$
      FROM (
        SELECT change$1.placed, change$1.total, customer$1.tier, change$1.weight$
        FROM unnest(held$1) change$1,
        freshet_internal.view_N_from_customer customer$1
        WHERE cardinality(held$1) > 0
          AND (change$1.customer_id = customer$1.id)
        UNION ALL
        SELECT change$1.placed, change$1.total, change$2.tier, change$1.weight$ * (-change$2.weight$) AS weight$
        FROM unnest(held$1) change$1,
        unnest(held$2) change$2
        WHERE cardinality(held$1) > 0
          AND cardinality(held$2) > 0
          AND (change$1.customer_id = change$2.id)
        UNION ALL
        SELECT orders$1.placed, orders$1.total, change$2.tier, change$2.weight$
        FROM unnest(held$2) change$2,
        freshet_internal.view_N_from_orders orders$1
        WHERE cardinality(held$2) > 0
          AND (orders$1.customer_id = change$2.id)
      ) signed$3
      GROUP BY signed$3.placed, signed$3.total, signed$3.tier
      HAVING sum(signed$3.weight$) <> 0
      OFFSET 0
    ) net$3
  ) input$
  GROUP BY input$.tier
  LIMIT no_limit$
) delta$
LEFT JOIN freshet_internal.view_N_result stored$ ON stored$.key_hash$ = coalesce(hashint4extended(delta$.tier, 0), 0)
AND CASE WHEN stored$.tier IS NOT DISTINCT FROM delta$.tier THEN true END,
LATERAL (
  SELECT (coalesce(stored$.row_count$, 0) + coalesce(delta$.delta_1$, 0)) AS row_count$
) totals$;

-- Check that freshet_internal.view_N_result held every row that the change removes
-- when cardinality(held$3) > 0
SELECT 'STORAGE_OUT_OF_STEP',
  'freshet_internal.view_N_result lacks rows that the logs say it should hold. Either it was written to directly, or a function that is declared IMMUTABLE is not.'
FROM unnest(held$3) change$3
WHERE change$3.row_count$ < 0;

-- List the groups that cannot be merged
-- when cardinality(held$3) > 0
SELECT change$3.row_id$, change$3.tier
FROM unnest(held$3) change$3
WHERE change$3.in_doubt$;

-- Recompute those groups from the rows derived from shop_0.customer, shop_0.orders
-- when cardinality(held$4) > 0
SELECT change$3.row_id$, change$3.in_doubt$, change$3.tier, change$3.min, change$3.max,
  change$3.row_count$
FROM unnest(held$3) change$3
WHERE NOT change$3.in_doubt$
UNION ALL
SELECT groups$.row_id$, false AS in_doubt$, groups$.tier, groups$.min, groups$.max, groups$.row_count$
FROM (
  SELECT input$.row_id$, input$.tier, min(input$.placed) AS min, max(input$.total) AS max,
    count(*) AS row_count$
  FROM (
    SELECT customer$2.tier, orders$2.placed, orders$2.total, change$4.row_id$
    FROM freshet_internal.view_N_from_customer customer$2,
    freshet_internal.view_N_from_orders orders$2,
    unnest(held$4) change$4
    WHERE (orders$2.customer_id = customer$2.id)
      AND customer$2.tier = change$4.tier
    UNION ALL
    SELECT customer$2.tier, orders$2.placed, orders$2.total, change$4.row_id$
    FROM freshet_internal.view_N_from_customer customer$2,
    freshet_internal.view_N_from_orders orders$2,
    unnest(held$4) change$4
    WHERE (orders$2.customer_id = customer$2.id)
      AND customer$2.tier IS NULL
      AND change$4.tier IS NULL
      AND EXISTS (
        SELECT 1
        FROM unnest(held$4) change$4
        WHERE change$4.tier IS NULL
      )
  ) input$
  GROUP BY input$.row_id$, input$.tier
) groups$;

-- Merge those groups into freshet_internal.view_N_result
-- when cardinality(held$3) > 0
MERGE INTO freshet_internal.view_N_result stored$
USING unnest(held$3) change$3
ON stored$.ctid = change$3.row_id$ AND stored$.ctid = ANY (ARRAY(
  SELECT change$3.row_id$
  FROM unnest(held$3) change$3
))
WHEN MATCHED AND change$3.row_count$ > 0 THEN
  UPDATE SET earliest = change$3.min, largest = change$3.max, row_count$ = change$3.row_count$
WHEN MATCHED THEN
  DELETE
WHEN NOT MATCHED AND change$3.row_count$ > 0 THEN
  INSERT (tier, earliest, largest, row_count$, key_hash$)
  VALUES (change$3.tier, change$3.min, change$3.max, change$3.row_count$,
    coalesce(hashint4extended(change$3.tier, 0), 0));
