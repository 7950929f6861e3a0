-- Query
select c.id, (select max(total) from orders o where o.customer_id = c.id) as largest from customer c;

-- Plan
--   Stored rows: MERGE
--     Expressions: PROPAGATE
--       Subquery answers by id: PROPAGATE
--         Table shop_0.customer: READ_LOG
--         Distinct by id: MERGE
--           Table shop_0.customer: READ_LOG
--         Aggregate by id: MERGE
--           Union all: PROPAGATE
--             Expressions: PROPAGATE
--               Join: PROPAGATE
--                 Distinct by id: MERGE
--                 Table shop_0.orders: READ_LOG
--             Distinct by id: MERGE

-- Storage
CREATE TABLE freshet_internal.view_N_result (
  id integer, largest numeric
);
CREATE TABLE freshet_internal.view_N_layer_1 (id integer, row_count$ bigint);
ALTER TABLE IF EXISTS freshet_internal.view_N_layer_1 SET (fillfactor = 70);
CREATE TABLE freshet_internal.view_N_layer_2 (id integer, max numeric, row_count$ bigint);
ALTER TABLE IF EXISTS freshet_internal.view_N_layer_2 SET (fillfactor = 70);
ALTER TABLE IF EXISTS freshet_internal.view_N_result ADD row_hash$ bigint;
ALTER TABLE IF EXISTS freshet_internal.view_N_result SET (fillfactor = 100), ALTER row_hash$ SET (n_distinct = -1);
CREATE INDEX IF NOT EXISTS view_N_search_1 ON freshet_internal.view_N_layer_1 (id);
CREATE INDEX IF NOT EXISTS view_N_search_2 ON freshet_internal.view_N_layer_2 (id);
CREATE INDEX IF NOT EXISTS view_N_search_3 ON freshet_internal.view_N_result (row_hash$);

-- Fast refresh

-- Join changes by hash or by index, and not by merging
SELECT set_config('enable_mergejoin', 'off', true);

-- Collect the change in shop_0.customer
-- when inserts$1 + updates$1 + deletes$1 > 0
SELECT net$1.id, net$1.weight$
FROM (
  SELECT signed$1.id, (CAST(sum(signed$1.weight$) AS bigint)) AS weight$
  FROM (
    SELECT coalesce((entry$.old_row).value_1, entry$.old_1) AS id, -1 AS weight$
    FROM (
      SELECT unnest(coalesce(entry$.old_rows, '{NULL}')) AS old_row, entry$.old_1
      FROM freshet_internal.log_of_customer entry$
      WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$1)
        AND entry$.op <> 'I'
    ) entry$
    UNION ALL
    SELECT coalesce((entry$.new_row).value_1, entry$.new_1) AS id, 1 AS weight$
    FROM (
      SELECT unnest(coalesce(entry$.new_rows, '{NULL}')) AS new_row, entry$.new_1
      FROM freshet_internal.log_of_customer entry$
      WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$1)
        AND entry$.op <> 'D'
    ) entry$
  ) signed$1
  GROUP BY signed$1.id
  HAVING sum(signed$1.weight$) <> 0
  OFFSET 0
) net$1;

-- Add the change in shop_0.customer to the groups that it touches
-- when cardinality(held$1) > 0
SELECT stored$.ctid AS row_id$, false AS in_doubt$, delta$.id, totals$.row_count$
FROM (
  SELECT input$.id, sum(input$.weight$) AS delta_1$
  FROM (
    SELECT change$1.id, change$1.weight$
    FROM unnest(held$1) change$1
  ) input$
  GROUP BY input$.id
  HAVING sum(input$.weight$) <> 0
  LIMIT no_limit$
) delta$
LEFT JOIN freshet_internal.view_N_layer_1 stored$ ON stored$.id = delta$.id,
LATERAL (
  SELECT (coalesce(stored$.row_count$, 0) + coalesce(delta$.delta_1$, 0)) AS row_count$
) totals$;

-- Check that freshet_internal.view_N_layer_1 held every row that the change removes
-- when cardinality(held$2) > 0
SELECT 'STORAGE_OUT_OF_STEP',
  'freshet_internal.view_N_layer_1 lacks rows that the logs say it should hold. Either it was written to directly, or a function that is declared IMMUTABLE is not.'
FROM unnest(held$2) change$2
WHERE change$2.row_count$ < 0;

-- Collect the groups whose values changed
-- when cardinality(held$2) > 0
SELECT net$2.id, net$2.weight$
FROM (
  SELECT signed$2.id, (CAST(sum(signed$2.weight$) AS bigint)) AS weight$
  FROM (
    SELECT stored$.id, -1 AS weight$
    FROM freshet_internal.view_N_layer_1 stored$,
    unnest(held$2) change$2
    WHERE stored$.ctid = change$2.row_id$
      AND stored$.ctid = ANY (ARRAY(
        SELECT change$2.row_id$
        FROM unnest(held$2) change$2
      ))
    UNION ALL
    SELECT change$2.id, 1 AS weight$
    FROM unnest(held$2) change$2
    WHERE change$2.row_count$ > 0
  ) signed$2
  GROUP BY signed$2.id
  HAVING sum(signed$2.weight$) <> 0
  OFFSET 0
) net$2;

-- Merge those groups into freshet_internal.view_N_layer_1
-- when cardinality(held$2) > 0
MERGE INTO freshet_internal.view_N_layer_1 stored$
USING unnest(held$2) change$2
ON stored$.ctid = change$2.row_id$ AND stored$.ctid = ANY (ARRAY(
  SELECT change$2.row_id$
  FROM unnest(held$2) change$2
))
WHEN MATCHED AND change$2.row_count$ > 0 THEN
  UPDATE SET row_count$ = change$2.row_count$
WHEN MATCHED THEN
  DELETE
WHEN NOT MATCHED AND change$2.row_count$ > 0 THEN
  INSERT (id, row_count$)
  VALUES (change$2.id, change$2.row_count$);

-- Collect the change in shop_0.orders
-- when inserts$2 + updates$2 + deletes$2 > 0
SELECT net$3.customer_id, net$3.total, net$3.weight$
FROM (
  SELECT signed$3.customer_id, signed$3.total, (CAST(sum(signed$3.weight$) AS bigint)) AS weight$
  FROM (
    SELECT coalesce((entry$.old_row).value_2, entry$.old_2) AS customer_id,
      coalesce((entry$.old_row).value_3, entry$.old_3) AS total, -1 AS weight$
    FROM (
      SELECT unnest(coalesce(entry$.old_rows, '{NULL}')) AS old_row, entry$.old_2, entry$.old_3
      FROM freshet_internal.log_of_orders entry$
      WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$2)
        AND entry$.op <> 'I'
    ) entry$
    UNION ALL
    SELECT coalesce((entry$.new_row).value_2, entry$.new_2) AS customer_id,
      coalesce((entry$.new_row).value_3, entry$.new_3) AS total, 1 AS weight$
    FROM (
      SELECT unnest(coalesce(entry$.new_rows, '{NULL}')) AS new_row, entry$.new_2, entry$.new_3
      FROM freshet_internal.log_of_orders entry$
      WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$2)
        AND entry$.op <> 'D'
    ) entry$
  ) signed$3
  GROUP BY signed$3.customer_id, signed$3.total
  HAVING sum(signed$3.weight$) <> 0
  OFFSET 0
) net$3;

-- Add the change in the rows derived from shop_0.customer, shop_0.orders to the groups that it touches
-- when cardinality(held$4) > 0 OR cardinality(held$3) > 0
SELECT stored$.ctid AS row_id$,
  (totals$.row_count$ > 0 AND ((delta$.delta_2$ >= stored$.max AND (delta$.delta_3$ >= delta$.delta_2$) IS NOT TRUE)) IS TRUE) AS in_doubt$,
  delta$.id, greatest(stored$.max, delta$.delta_3$) AS max, totals$.row_count$
FROM (
  SELECT input$.id, sum(input$.weight$) AS delta_1$,
    max(input$.total) FILTER (WHERE CASE WHEN input$.present THEN input$.weight$ < 0 END) AS delta_2$,
    max(input$.total) FILTER (WHERE CASE WHEN input$.present THEN input$.weight$ > 0 END) AS delta_3$
  FROM (
    SELECT net$4.id, net$4.total, (true) AS present, net$4.weight$
    FROM (
      SELECT signed$4.total, signed$4.id, (CAST(sum(signed$4.weight$) AS bigint)) AS weight$
      FROM (
        SELECT change$4.total, layer$1.id, change$4.weight$
        FROM unnest(held$4) change$4,
        freshet_internal.view_N_layer_1 layer$1
        WHERE cardinality(held$4) > 0
          AND (change$4.customer_id = layer$1.id)
        UNION ALL
        SELECT change$4.total, change$3.id, change$4.weight$ * (-change$3.weight$) AS weight$
        FROM unnest(held$4) change$4,
        unnest(held$3) change$3
        WHERE cardinality(held$4) > 0
          AND cardinality(held$3) > 0
          AND (change$4.customer_id = change$3.id)
        UNION ALL
        SELECT orders$1.total, change$3.id, change$3.weight$
        FROM unnest(held$3) change$3,
        freshet_internal.view_N_from_orders orders$1
        WHERE cardinality(held$3) > 0
          AND (orders$1.customer_id = change$3.id)
      ) signed$4
      GROUP BY signed$4.total, signed$4.id
      HAVING sum(signed$4.weight$) <> 0
      OFFSET 0
    ) net$4
    UNION ALL
    SELECT change$3.id, (NULL::numeric(10,2)) AS total, (NULL::boolean) AS present, change$3.weight$
    FROM unnest(held$3) change$3
  ) input$
  GROUP BY input$.id
  LIMIT no_limit$
) delta$
LEFT JOIN freshet_internal.view_N_layer_2 stored$ ON stored$.id = delta$.id,
LATERAL (
  SELECT (coalesce(stored$.row_count$, 0) + coalesce(delta$.delta_1$, 0)) AS row_count$
) totals$;

-- Check that freshet_internal.view_N_layer_2 held every row that the change removes
-- when cardinality(held$5) > 0
SELECT 'STORAGE_OUT_OF_STEP',
  'freshet_internal.view_N_layer_2 lacks rows that the logs say it should hold. Either it was written to directly, or a function that is declared IMMUTABLE is not.'
FROM unnest(held$5) change$5
WHERE change$5.row_count$ < 0;

-- List the groups that cannot be merged
-- when cardinality(held$5) > 0
SELECT change$5.row_id$, change$5.id
FROM unnest(held$5) change$5
WHERE change$5.in_doubt$;

-- Recompute those groups from the rows derived from shop_0.customer, shop_0.orders
-- when cardinality(held$6) > 0
SELECT change$5.row_id$, change$5.in_doubt$, change$5.id, change$5.max, change$5.row_count$
FROM unnest(held$5) change$5
WHERE NOT change$5.in_doubt$
UNION ALL
SELECT groups$.row_id$, false AS in_doubt$, groups$.id, groups$.max, groups$.row_count$
FROM (
  SELECT input$.row_id$, input$.id, max(input$.total) FILTER (WHERE input$.present) AS max,
    count(*) AS row_count$
  FROM (
    SELECT layer$2.id, orders$2.total, (true) AS present, change$6.row_id$
    FROM freshet_internal.view_N_layer_1 layer$2,
    freshet_internal.view_N_from_orders orders$2,
    unnest(held$6) change$6
    WHERE (orders$2.customer_id = layer$2.id)
      AND layer$2.id = change$6.id
    UNION ALL
    SELECT layer$3.id, (NULL::numeric(10,2)) AS total, (NULL::boolean) AS present, change$6.row_id$
    FROM freshet_internal.view_N_layer_1 layer$3,
    unnest(held$6) change$6
    WHERE layer$3.id = change$6.id
  ) input$
  GROUP BY input$.row_id$, input$.id
) groups$;

-- Collect the groups whose values changed
-- when cardinality(held$5) > 0
SELECT net$5.id, net$5.max, net$5.weight$
FROM (
  SELECT signed$5.id, signed$5.max, (CAST(sum(signed$5.weight$) AS bigint)) AS weight$
  FROM (
    SELECT stored$.id, stored$.max, -1 AS weight$
    FROM freshet_internal.view_N_layer_2 stored$,
    unnest(held$5) change$5
    WHERE stored$.ctid = change$5.row_id$
      AND stored$.ctid = ANY (ARRAY(
        SELECT change$5.row_id$
        FROM unnest(held$5) change$5
      ))
    UNION ALL
    SELECT change$5.id, change$5.max, 1 AS weight$
    FROM unnest(held$5) change$5
    WHERE change$5.row_count$ > 0
  ) signed$5
  GROUP BY signed$5.id, signed$5.max, (ROW(signed$5.max)::text)
  HAVING sum(signed$5.weight$) <> 0
  OFFSET 0
) net$5;

-- Merge those groups into freshet_internal.view_N_layer_2
-- when cardinality(held$5) > 0
MERGE INTO freshet_internal.view_N_layer_2 stored$
USING unnest(held$5) change$5
ON stored$.ctid = change$5.row_id$ AND stored$.ctid = ANY (ARRAY(
  SELECT change$5.row_id$
  FROM unnest(held$5) change$5
))
WHEN MATCHED AND change$5.row_count$ > 0 THEN
  UPDATE SET max = change$5.max, row_count$ = change$5.row_count$
WHEN MATCHED THEN
  DELETE
WHEN NOT MATCHED AND change$5.row_count$ > 0 THEN
  INSERT (id, max, row_count$)
  VALUES (change$5.id, change$5.max, change$5.row_count$);

-- Find the keys whose answer changed
-- when cardinality(held$7) > 0
SELECT change$7.id, change$7.max, change$7.weight$
FROM unnest(held$7) change$7
WHERE NOT EXISTS (
    SELECT 1
    FROM unnest(held$3) change$3
    WHERE change$3.weight$ <> 0
      AND coalesce(hashint4extended(change$3.id, 0), 0) = coalesce(hashint4extended(change$7.id, 0), 0)
      AND CASE WHEN change$3.id IS NOT DISTINCT FROM change$7.id THEN true END
  );

-- Collect the change in the rows derived from shop_0.customer, shop_0.orders
-- when cardinality(held$1) > 0 OR cardinality(held$7) > 0
SELECT net$7.id, net$7.largest, net$7.weight$
FROM (
  SELECT signed$7.id, signed$7.largest, (CAST(sum(signed$7.weight$) AS bigint)) AS weight$
  FROM (
    SELECT net$6.id, ((net$6.max)) AS largest, net$6.weight$
    FROM (
      SELECT signed$6.id, signed$6.max, (CAST(sum(signed$6.weight$) AS bigint)) AS weight$
      FROM (
        SELECT change$1.id, answer$1.max, change$1.weight$
        FROM unnest(held$1) change$1,
        freshet_internal.view_N_layer_2 answer$1
        WHERE cardinality(held$1) > 0
          AND answer$1.id = change$1.id
        UNION ALL
        SELECT customer$2.id, change$8.max, change$8.weight$
        FROM freshet_internal.view_N_from_customer customer$2,
        unnest(held$8) change$8
        WHERE cardinality(held$8) > 0
          AND customer$2.id = change$8.id
        UNION ALL
        SELECT change$1.id, change$7.max, -change$1.weight$ * change$7.weight$ AS weight$
        FROM unnest(held$1) change$1,
        unnest(held$7) change$7
        WHERE NOT EXISTS (
            SELECT 1
            FROM unnest(held$3) change$3
            WHERE change$3.weight$ > 0
              AND coalesce(hashint4extended(change$3.id, 0), 0) = coalesce(hashint4extended(change$7.id, 0), 0)
              AND CASE WHEN change$3.id IS NOT DISTINCT FROM change$7.id THEN true END
          )
          AND cardinality(held$1) > 0
          AND cardinality(held$7) > 0
          AND coalesce(hashint4extended(change$1.id, 0), 0) = coalesce(hashint4extended(change$7.id, 0), 0)
          AND CASE WHEN change$1.id IS NOT DISTINCT FROM change$7.id THEN true END
      ) signed$6
      GROUP BY signed$6.id, signed$6.max, (ROW(signed$6.max)::text)
      HAVING sum(signed$6.weight$) <> 0
      OFFSET 0
    ) net$6
  ) signed$7
  GROUP BY signed$7.id, signed$7.largest, (ROW(signed$7.largest)::text)
  HAVING sum(signed$7.weight$) <> 0
  OFFSET 0
) net$7;

-- Delete the lost rows from freshet_internal.view_N_result
-- when cardinality(held$9) > 0
DELETE FROM freshet_internal.view_N_result
WHERE ctid = ANY (ARRAY(
  SELECT found$.ctid
  FROM unnest(held$9) change$9, LATERAL (
    SELECT stored$.ctid FROM freshet_internal.view_N_result stored$
    WHERE stored$.row_hash$ = hash_record_extended(ROW(change$9.id, change$9.largest, (ROW(change$9.largest)::text)), 0)
    AND record_eq(ROW(stored$.id, stored$.largest, (ROW(stored$.largest)::text)), ROW(change$9.id, change$9.largest, (ROW(change$9.largest)::text)))
    LIMIT greatest(-change$9.weight$, 0)
  ) found$
  WHERE change$9.weight$ < 0
));

-- Check that freshet_internal.view_N_result held every row that the change removes
-- when cardinality(held$9) > 0
SELECT 'STORAGE_OUT_OF_STEP',
  'freshet_internal.view_N_result lacks rows that the logs say it should hold. Either it was written to directly, or a function that is declared IMMUTABLE is not.'
WHERE rows$ <> (
    SELECT -sum(change$9.weight$)
    FROM unnest(held$9) change$9
    WHERE change$9.weight$ < 0
  );

-- Insert the gained rows into freshet_internal.view_N_result
-- when cardinality(held$9) > 0
INSERT INTO freshet_internal.view_N_result (id, largest, row_hash$)
SELECT gained$.id, gained$.largest,
  hash_record_extended(ROW(gained$.id, gained$.largest, (ROW(gained$.largest)::text)), 0)
FROM (
  SELECT change$9.id, change$9.largest, generate_series(1, change$9.weight$) AS copy$
  FROM unnest(held$9) change$9
  WHERE change$9.weight$ > 0
) gained$;
