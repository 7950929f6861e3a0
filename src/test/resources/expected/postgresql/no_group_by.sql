-- Query
select count(*) as n, sum(total) as total, max(placed) as latest, min(status) as least_status from orders;

-- Plan
--   Aggregate: MERGE
--     Table shop_0.orders: READ_LOG

-- Storage
CREATE TABLE freshet_internal.view_N_result (
  n bigint, total numeric, latest date, least_status text
);
ALTER TABLE IF EXISTS freshet_internal.view_N_result ADD row_count$ bigint, ADD count_1$ bigint, ADD sum_2$ numeric;
ALTER TABLE IF EXISTS freshet_internal.view_N_result SET (fillfactor = 70);

-- Fast refresh

-- Add the change in shop_0.orders to the groups that it touches
-- when inserts$1 + updates$1 + deletes$1 > 0
SELECT stored$.ctid AS row_id$, (((delta$.delta_3$ = 'NaN')) IS TRUE) AS in_doubt$,
  totals$.row_count$ AS count, totals$.sum_2$ AS sum,
  CASE WHEN (delta$.delta_4$ >= stored$.latest AND (delta$.delta_5$ >= delta$.delta_4$) IS NOT TRUE) THEN (
  SELECT max(input$.placed)
  FROM (
    SELECT orders$1.placed, orders$1.status, orders$1.total
    FROM freshet_internal.view_N_from_orders orders$1
  ) input$
) ELSE greatest(stored$.latest, delta$.delta_5$) END AS max,
  CASE WHEN (delta$.delta_6$ <= stored$.least_status AND (delta$.delta_7$ <= delta$.delta_6$) IS NOT TRUE) THEN (
  SELECT min(input$.status)
  FROM (
    SELECT orders$2.placed, orders$2.status, orders$2.total
    FROM freshet_internal.view_N_from_orders orders$2
  ) input$
) ELSE least(stored$.least_status, delta$.delta_7$) END AS min,
  totals$.row_count$, totals$.count_1$, totals$.sum_2$
FROM (
  SELECT sum(input$.weight$) AS delta_1$,
    sum(input$.weight$) FILTER (WHERE input$.total IS DISTINCT FROM NULL) AS delta_2$,
    sum(CASE input$.weight$ WHEN 1 THEN input$.total WHEN -1 THEN -(input$.total) ELSE input$.total * input$.weight$ END) AS delta_3$,
    max(input$.placed) FILTER (WHERE input$.weight$ < 0) AS delta_4$,
    max(input$.placed) FILTER (WHERE input$.weight$ > 0) AS delta_5$,
    min(input$.status) FILTER (WHERE input$.weight$ < 0) AS delta_6$,
    min(input$.status) FILTER (WHERE input$.weight$ > 0) AS delta_7$
  FROM (
    SELECT net$1.placed, net$1.status, net$1.total, net$1.weight$
    FROM (
      SELECT signed$1.placed, signed$1.status, signed$1.total,
        (CAST(sum(signed$1.weight$) AS bigint)) AS weight$
      FROM (
        SELECT coalesce((entry$.old_row).value_2, entry$.old_2) AS placed,
          coalesce((entry$.old_row).value_3, entry$.old_3, CASE WHEN entry$.elided[3] IS NOT NULL THEN
          freshet_internal.long_value(entry$.old_3, 0, entry$.entry_id, 3, entry$.elided[3], true)
          END::text) AS status,
          coalesce((entry$.old_row).value_4, entry$.old_4) AS total, -1 AS weight$
        FROM (
          SELECT unnest(coalesce(entry$.old_rows, '{NULL}')) AS old_row, entry$.old_2, entry$.old_3, entry$.old_4,
            entry$.ctid AS entry_id, entry$.elided
          FROM freshet_internal.log_of_orders entry$
          WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$1)
            AND entry$.op <> 'I'
        ) entry$
        UNION ALL
        SELECT coalesce((entry$.new_row).value_2, entry$.new_2) AS placed,
          coalesce((entry$.new_row).value_3, entry$.new_3, CASE WHEN entry$.elided[3] IS NOT NULL THEN
          freshet_internal.long_value(entry$.new_3, 0, entry$.entry_id, 3, entry$.elided[3], true)
          END::text) AS status,
          coalesce((entry$.new_row).value_4, entry$.new_4) AS total, 1 AS weight$
        FROM (
          SELECT unnest(coalesce(entry$.new_rows, '{NULL}')) AS new_row, entry$.new_2, entry$.new_3, entry$.new_4,
            entry$.ctid AS entry_id, entry$.elided
          FROM freshet_internal.log_of_orders entry$
          WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$1)
            AND entry$.op <> 'D'
        ) entry$
      ) signed$1
      GROUP BY signed$1.placed, signed$1.status, signed$1.total
      HAVING sum(signed$1.weight$) <> 0
      OFFSET 0
    ) net$1
  ) input$
  LIMIT no_limit$
) delta$
LEFT JOIN freshet_internal.view_N_result stored$ ON true,
LATERAL (
  SELECT (coalesce(stored$.row_count$, 0) + coalesce(delta$.delta_1$, 0)) AS row_count$,
    (coalesce(stored$.count_1$, 0) + coalesce(delta$.delta_2$, 0)) AS count_1$,
    CASE WHEN (coalesce(stored$.count_1$, 0) + coalesce(delta$.delta_2$, 0)) > 0 THEN coalesce(stored$.sum_2$ + delta$.delta_3$, stored$.sum_2$, delta$.delta_3$) END AS sum_2$
) totals$;

-- Check that freshet_internal.view_N_result held every row that the change removes
-- when cardinality(held$1) > 0
SELECT 'STORAGE_OUT_OF_STEP',
  'freshet_internal.view_N_result lacks rows that the logs say it should hold. Either it was written to directly, or a function that is declared IMMUTABLE is not.'
FROM unnest(held$1) change$1
WHERE change$1.row_count$ < 0;

-- List the groups that cannot be merged
-- when cardinality(held$1) > 0
SELECT change$1.row_id$
FROM unnest(held$1) change$1
WHERE change$1.in_doubt$;

-- Recompute the one group, which reads all of shop_0.orders
-- when cardinality(held$2) > 0
SELECT change$1.row_id$, change$1.in_doubt$, change$1.count, change$1.sum, change$1.max, change$1.min,
  change$1.row_count$, change$1.count_1$, change$1.sum_2$
FROM unnest(held$1) change$1
WHERE NOT change$1.in_doubt$
UNION ALL
SELECT change$2.row_id$, false AS in_doubt$, groups$.count, groups$.sum, groups$.max, groups$.min,
  groups$.row_count$, groups$.count_1$, groups$.sum_2$
FROM (
  SELECT count(*) AS count, sum(input$.total) AS sum, max(input$.placed) AS max, min(input$.status) AS min,
    count(*) AS row_count$, count(input$.total) AS count_1$, sum(input$.total) AS sum_2$
  FROM (
    SELECT orders$3.placed, orders$3.status, orders$3.total
    FROM freshet_internal.view_N_from_orders orders$3
  ) input$
) groups$,
unnest(held$2) change$2;

-- Merge those groups into freshet_internal.view_N_result
-- when cardinality(held$1) > 0
MERGE INTO freshet_internal.view_N_result stored$
USING unnest(held$1) change$1
ON stored$.ctid = change$1.row_id$ AND stored$.ctid = ANY (ARRAY(
  SELECT change$1.row_id$
  FROM unnest(held$1) change$1
))
WHEN MATCHED AND true THEN
  UPDATE SET n = change$1.count, total = change$1.sum, latest = change$1.max, least_status = change$1.min,
    row_count$ = change$1.row_count$, count_1$ = change$1.count_1$, sum_2$ = change$1.sum_2$
WHEN MATCHED THEN
  DELETE
WHEN NOT MATCHED AND true THEN
  INSERT (n, total, latest, least_status, row_count$, count_1$, sum_2$)
  VALUES (change$1.count, change$1.sum, change$1.max, change$1.min, change$1.row_count$, change$1.count_1$,
    change$1.sum_2$);
