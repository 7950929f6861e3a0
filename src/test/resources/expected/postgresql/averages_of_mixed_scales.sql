-- Query
select sku, avg(price) as price, avg(qty) as qty, sum(price)::text as spelled from item group by sku;

-- Plan
--   Stored rows: MERGE
--     Expressions: PROPAGATE
--       Aggregate by sku: MERGE
--         Table shop_0.item: READ_LOG

-- Storage
CREATE TABLE freshet_internal.view_N_result (
  sku character varying(5), price numeric, qty numeric, spelled text
);
CREATE TABLE freshet_internal.view_N_layer_1 (sku character varying(5), avg numeric, avg_2 numeric, sum numeric, row_count$ bigint,
  count_1$ bigint, sum_2$ numeric, sum_3$ bigint, count_4$ bigint, count_5$ bigint, sum_6$ numeric,
  key_hash$ bigint);
ALTER TABLE IF EXISTS freshet_internal.view_N_layer_1 SET (fillfactor = 70), ALTER key_hash$ SET (n_distinct = -1);
ALTER TABLE IF EXISTS freshet_internal.view_N_result ADD row_hash$ bigint;
ALTER TABLE IF EXISTS freshet_internal.view_N_result SET (fillfactor = 100), ALTER row_hash$ SET (n_distinct = -1);
CREATE INDEX IF NOT EXISTS view_N_search_1 ON freshet_internal.view_N_layer_1 USING hash (key_hash$);
CREATE INDEX IF NOT EXISTS view_N_search_2 ON freshet_internal.view_N_result (row_hash$);

-- Fast refresh

-- Add the change in shop_0.item to the groups that it touches
-- when inserts$1 + updates$1 + deletes$1 > 0
SELECT stored$.ctid AS row_id$,
  (totals$.row_count$ > 0 AND ((delta$.delta_6$ AND totals$.count_1$ > 0 AND (min_scale(totals$.sum_2$) = scale(totals$.sum_2$) OR totals$.sum_3$ > (scale(totals$.sum_2$) - 1) * totals$.count_4$) IS NOT TRUE)) IS TRUE) AS in_doubt$,
  delta$.sku, totals$.sum_2$::numeric / totals$.count_1$ AS avg,
  totals$.sum_6$::numeric / totals$.count_5$ AS avg_2, totals$.sum_2$ AS sum, totals$.row_count$,
  totals$.count_1$, totals$.sum_2$, totals$.sum_3$, totals$.count_4$, totals$.count_5$,
  totals$.sum_6$
FROM (
  SELECT input$.sku, sum(input$.weight$) AS delta_1$,
    sum(input$.weight$) FILTER (WHERE input$.price IS DISTINCT FROM NULL) AS delta_2$,
    sum(CASE input$.weight$ WHEN 1 THEN input$.price WHEN -1 THEN -(input$.price) ELSE input$.price * input$.weight$ END) AS delta_3$,
    sum(CASE input$.weight$ WHEN 1 THEN scale(input$.price) WHEN -1 THEN -(scale(input$.price)) ELSE scale(input$.price) * input$.weight$ END) AS delta_4$,
    sum(input$.weight$) FILTER (WHERE scale(input$.price) > 0) AS delta_5$,
    bool_or(input$.weight$ < 0) FILTER (WHERE input$.price IS DISTINCT FROM NULL) AS delta_6$,
    sum(input$.weight$) FILTER (WHERE input$.qty IS DISTINCT FROM NULL) AS delta_7$,
    sum(input$.qty * input$.weight$::bigint) AS delta_8$
  FROM (
    SELECT coalesce((entry$.old_row).value_2, entry$.old_2) AS sku,
      coalesce((entry$.old_row).value_3, entry$.old_3) AS qty,
      coalesce((entry$.old_row).value_4, entry$.old_4) AS price, -1 AS weight$
    FROM (
      SELECT unnest(coalesce(entry$.old_rows, '{NULL}')) AS old_row, entry$.old_2, entry$.old_3, entry$.old_4
      FROM freshet_internal.log_of_item entry$
      WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$1)
        AND entry$.op <> 'I'
    ) entry$
    UNION ALL
    SELECT coalesce((entry$.new_row).value_2, entry$.new_2) AS sku,
      coalesce((entry$.new_row).value_3, entry$.new_3) AS qty,
      coalesce((entry$.new_row).value_4, entry$.new_4) AS price, 1 AS weight$
    FROM (
      SELECT unnest(coalesce(entry$.new_rows, '{NULL}')) AS new_row, entry$.new_2, entry$.new_3, entry$.new_4
      FROM freshet_internal.log_of_item entry$
      WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$1)
        AND entry$.op <> 'D'
    ) entry$
  ) input$
  GROUP BY input$.sku
  LIMIT no_limit$
) delta$
LEFT JOIN freshet_internal.view_N_layer_1 stored$ ON stored$.key_hash$ = hash_record_extended(ROW(delta$.sku), 0)
AND record_eq(ROW(stored$.sku), ROW(delta$.sku)),
LATERAL (
  SELECT (coalesce(stored$.row_count$, 0) + coalesce(delta$.delta_1$, 0)) AS row_count$,
    (coalesce(stored$.count_1$, 0) + coalesce(delta$.delta_2$, 0)) AS count_1$,
    CASE WHEN (coalesce(stored$.count_1$, 0) + coalesce(delta$.delta_2$, 0)) > 0 THEN coalesce(stored$.sum_2$ + delta$.delta_3$, stored$.sum_2$, delta$.delta_3$) END AS sum_2$,
    CASE WHEN (coalesce(stored$.count_1$, 0) + coalesce(delta$.delta_2$, 0)) > 0 THEN coalesce(stored$.sum_3$ + delta$.delta_4$, stored$.sum_3$, delta$.delta_4$) END AS sum_3$,
    (coalesce(stored$.count_4$, 0) + coalesce(delta$.delta_5$, 0)) AS count_4$,
    (coalesce(stored$.count_5$, 0) + coalesce(delta$.delta_7$, 0)) AS count_5$,
    CASE WHEN (coalesce(stored$.count_5$, 0) + coalesce(delta$.delta_7$, 0)) > 0 THEN coalesce(stored$.sum_6$ + delta$.delta_8$, stored$.sum_6$, delta$.delta_8$) END AS sum_6$
) totals$;

-- Check that freshet_internal.view_N_layer_1 held every row that the change removes
-- when cardinality(held$1) > 0
SELECT 'STORAGE_OUT_OF_STEP',
  'freshet_internal.view_N_layer_1 lacks rows that the logs say it should hold. Either it was written to directly, or a function that is declared IMMUTABLE is not.'
FROM unnest(held$1) change$1
WHERE change$1.row_count$ < 0;

-- List the groups that cannot be merged
-- when cardinality(held$1) > 0
SELECT change$1.row_id$, change$1.sku
FROM unnest(held$1) change$1
WHERE change$1.in_doubt$;

-- Recompute those groups from shop_0.item
-- when cardinality(held$2) > 0
SELECT change$1.row_id$, change$1.in_doubt$, change$1.sku, change$1.avg, change$1.avg_2, change$1.sum,
  change$1.row_count$, change$1.count_1$, change$1.sum_2$, change$1.sum_3$, change$1.count_4$,
  change$1.count_5$, change$1.sum_6$
FROM unnest(held$1) change$1
WHERE NOT change$1.in_doubt$
UNION ALL
SELECT groups$.row_id$, false AS in_doubt$, groups$.sku, groups$.avg, groups$.avg_2, groups$.sum,
  groups$.row_count$, groups$.count_1$, groups$.sum_2$, groups$.sum_3$, groups$.count_4$,
  groups$.count_5$, groups$.sum_6$
FROM (
  SELECT input$.row_id$, input$.sku, avg(input$.price) AS avg, avg(input$.qty) AS avg_2,
    sum(input$.price) AS sum, count(*) AS row_count$, count(input$.price) AS count_1$,
    sum(input$.price) AS sum_2$, sum(scale(input$.price)) AS sum_3$,
    count(*) FILTER (WHERE scale(input$.price) > 0) AS count_4$, count(input$.qty) AS count_5$,
    sum(input$.qty) AS sum_6$
  FROM (
    SELECT item$1.sku, item$1.qty, item$1.price, change$2.row_id$
    FROM freshet_internal.view_N_from_item item$1,
    unnest(held$2) change$2
    WHERE item$1.sku = change$2.sku
    UNION ALL
    SELECT item$1.sku, item$1.qty, item$1.price, change$2.row_id$
    FROM freshet_internal.view_N_from_item item$1,
    unnest(held$2) change$2
    WHERE item$1.sku IS NULL
      AND change$2.sku IS NULL
      AND EXISTS (
        SELECT 1
        FROM unnest(held$2) change$2
        WHERE change$2.sku IS NULL
      )
  ) input$
  GROUP BY input$.row_id$, input$.sku
) groups$;

-- Collect the groups whose values changed
-- when cardinality(held$1) > 0
SELECT net$1.sku, net$1.avg, net$1.avg_2, net$1.sum, net$1.weight$
FROM (
  SELECT signed$1.sku, signed$1.avg, signed$1.avg_2, signed$1.sum,
    (CAST(sum(signed$1.weight$) AS bigint)) AS weight$
  FROM (
    SELECT stored$.sku, stored$.avg, stored$.avg_2, stored$.sum, -1 AS weight$
    FROM freshet_internal.view_N_layer_1 stored$,
    unnest(held$1) change$1
    WHERE stored$.ctid = change$1.row_id$
      AND stored$.ctid = ANY (ARRAY(
        SELECT change$1.row_id$
        FROM unnest(held$1) change$1
      ))
    UNION ALL
    SELECT change$1.sku, change$1.avg, change$1.avg_2, change$1.sum, 1 AS weight$
    FROM unnest(held$1) change$1
    WHERE change$1.row_count$ > 0
  ) signed$1
  GROUP BY signed$1.sku, signed$1.avg, (ROW(signed$1.avg)::text), signed$1.avg_2, (ROW(signed$1.avg_2)::text), signed$1.sum, (ROW(signed$1.sum)::text)
  HAVING sum(signed$1.weight$) <> 0
  OFFSET 0
) net$1;

-- Merge those groups into freshet_internal.view_N_layer_1
-- when cardinality(held$1) > 0
MERGE INTO freshet_internal.view_N_layer_1 stored$
USING unnest(held$1) change$1
ON stored$.ctid = change$1.row_id$ AND stored$.ctid = ANY (ARRAY(
  SELECT change$1.row_id$
  FROM unnest(held$1) change$1
))
WHEN MATCHED AND change$1.row_count$ > 0 THEN
  UPDATE SET avg = change$1.avg, avg_2 = change$1.avg_2, sum = change$1.sum, row_count$ = change$1.row_count$,
    count_1$ = change$1.count_1$, sum_2$ = change$1.sum_2$, sum_3$ = change$1.sum_3$,
    count_4$ = change$1.count_4$, count_5$ = change$1.count_5$, sum_6$ = change$1.sum_6$
WHEN MATCHED THEN
  DELETE
WHEN NOT MATCHED AND change$1.row_count$ > 0 THEN
  INSERT (sku, avg, avg_2, sum, row_count$, count_1$, sum_2$, sum_3$, count_4$, count_5$, sum_6$, key_hash$)
  VALUES (change$1.sku, change$1.avg, change$1.avg_2, change$1.sum, change$1.row_count$, change$1.count_1$,
    change$1.sum_2$, change$1.sum_3$, change$1.count_4$, change$1.count_5$, change$1.sum_6$,
    hash_record_extended(ROW(change$1.sku), 0));

-- Collect the change in the rows derived from shop_0.item
-- when cardinality(held$3) > 0
SELECT net$2.sku, net$2.avg, net$2.avg_2, net$2.spelled, net$2.weight$
FROM (
  SELECT signed$2.sku, signed$2.avg, signed$2.avg_2, signed$2.spelled,
    (CAST(sum(signed$2.weight$) AS bigint)) AS weight$
  FROM (
    SELECT change$3.sku, change$3.avg, change$3.avg_2, ((change$3.sum)::text) AS spelled, change$3.weight$
    FROM unnest(held$3) change$3
  ) signed$2
  GROUP BY signed$2.sku, signed$2.avg, (ROW(signed$2.avg)::text), signed$2.avg_2, (ROW(signed$2.avg_2)::text), signed$2.spelled
  HAVING sum(signed$2.weight$) <> 0
  OFFSET 0
) net$2;

-- Delete the lost rows from freshet_internal.view_N_result
-- when cardinality(held$4) > 0
DELETE FROM freshet_internal.view_N_result
WHERE ctid = ANY (ARRAY(
  SELECT found$.ctid
  FROM unnest(held$4) change$4, LATERAL (
    SELECT stored$.ctid FROM freshet_internal.view_N_result stored$
    WHERE stored$.row_hash$ = hash_record_extended(ROW(change$4.sku, change$4.avg, (ROW(change$4.avg)::text), change$4.avg_2, (ROW(change$4.avg_2)::text), change$4.spelled), 0)
    AND record_eq(ROW(stored$.sku, stored$.price, (ROW(stored$.price)::text), stored$.qty, (ROW(stored$.qty)::text), stored$.spelled), ROW(change$4.sku, change$4.avg, (ROW(change$4.avg)::text), change$4.avg_2, (ROW(change$4.avg_2)::text), change$4.spelled))
    LIMIT greatest(-change$4.weight$, 0)
  ) found$
  WHERE change$4.weight$ < 0
));

-- Check that freshet_internal.view_N_result held every row that the change removes
-- when cardinality(held$4) > 0
SELECT 'STORAGE_OUT_OF_STEP',
  'freshet_internal.view_N_result lacks rows that the logs say it should hold. Either it was written to directly, or a function that is declared IMMUTABLE is not.'
WHERE rows$ <> (
    SELECT -sum(change$4.weight$)
    FROM unnest(held$4) change$4
    WHERE change$4.weight$ < 0
  );

-- Insert the gained rows into freshet_internal.view_N_result
-- when cardinality(held$4) > 0
INSERT INTO freshet_internal.view_N_result (sku, price, qty, spelled, row_hash$)
SELECT gained$.sku, gained$.avg, gained$.avg_2, gained$.spelled,
  hash_record_extended(ROW(gained$.sku, gained$.avg, (ROW(gained$.avg)::text), gained$.avg_2, (ROW(gained$.avg_2)::text), gained$.spelled), 0)
FROM (
  SELECT change$4.sku, change$4.avg, change$4.avg_2, change$4.spelled,
    generate_series(1, change$4.weight$) AS copy$
  FROM unnest(held$4) change$4
  WHERE change$4.weight$ > 0
) gained$;
