-- Query
select o.id, c.name, o.total from orders o join customer c on c.id = o.customer_id;

-- Plan
--   Rows by id or id_2: RECOMPUTE_BY_KEY
--     Join: PROPAGATE
--       Table shop_0.orders: READ_LOG
--       Table shop_0.customer: READ_LOG

-- Storage
CREATE TABLE freshet_internal.view_N_result (
  id integer, name text, total numeric(10,2)
);
ALTER TABLE IF EXISTS freshet_internal.view_N_result ADD id_2 integer;
ALTER TABLE IF EXISTS freshet_internal.view_N_result SET (fillfactor = 95);
CREATE INDEX IF NOT EXISTS view_N_search_1 ON freshet_internal.view_N_result (id);
CREATE INDEX IF NOT EXISTS view_N_search_2 ON freshet_internal.view_N_result (id_2);

-- Fast refresh

-- Join changes by hash or by index, and not by merging
SELECT set_config('enable_mergejoin', 'off', true);

-- List the changed keys of shop_0.orders
-- when inserts$1 + updates$1 + deletes$1 > 0
SELECT changed$1.id, sum(changed$1.weight$) < 0 AS deleted$
FROM (
  SELECT coalesce((entry$.old_row).value_1, entry$.old_1) AS id, -1 AS weight$
  FROM (
    SELECT unnest(coalesce(entry$.old_rows, '{NULL}')) AS old_row, entry$.old_1
    FROM freshet_internal.log_of_orders entry$
    WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$1)
      AND entry$.op <> 'I'
  ) entry$
  UNION ALL
  SELECT coalesce((entry$.new_row).value_1, entry$.new_1) AS id, 1 AS weight$
  FROM (
    SELECT unnest(coalesce(entry$.new_rows, '{NULL}')) AS new_row, entry$.new_1
    FROM freshet_internal.log_of_orders entry$
    WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$1)
      AND entry$.op <> 'D'
  ) entry$
) changed$1
GROUP BY changed$1.id
ORDER BY 1;

-- List the changed keys of shop_0.customer
-- when inserts$2 + updates$2 + deletes$2 > 0
SELECT changed$2.id_2, sum(changed$2.weight$) < 0 AS deleted$
FROM (
  SELECT coalesce((entry$.old_row).value_1, entry$.old_1) AS id_2, -1 AS weight$
  FROM (
    SELECT unnest(coalesce(entry$.old_rows, '{NULL}')) AS old_row, entry$.old_1
    FROM freshet_internal.log_of_customer entry$
    WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$2)
      AND entry$.op <> 'I'
  ) entry$
  UNION ALL
  SELECT coalesce((entry$.new_row).value_1, entry$.new_1) AS id_2, 1 AS weight$
  FROM (
    SELECT unnest(coalesce(entry$.new_rows, '{NULL}')) AS new_row, entry$.new_1
    FROM freshet_internal.log_of_customer entry$
    WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$2)
      AND entry$.op <> 'D'
  ) entry$
) changed$2
GROUP BY changed$2.id_2
ORDER BY 1;

-- Recompute the rows under those keys, and compare them with those stored
-- when cardinality(held$1) > 0 OR cardinality(held$2) > 0
SELECT net$1.id, net$1.total, net$1.id_2, net$1.name, net$1.weight$, net$1.row_ids$
FROM (
  SELECT signed$1.id, signed$1.total, signed$1.id_2, signed$1.name,
    (CAST(sum(signed$1.weight$) AS bigint)) AS weight$,
    array_agg(signed$1.row_id$) FILTER (WHERE signed$1.weight$ < 0) AS row_ids$
  FROM (
    SELECT stored$.id, stored$.total, stored$.id_2, stored$.name, stored$.ctid AS row_id$, -1 AS weight$
    FROM freshet_internal.view_N_result stored$,
    unnest(held$1) change$1
    WHERE cardinality(held$1) > 0
      AND stored$.id = change$1.id
    UNION ALL
    SELECT orders$1.id, orders$1.total, customer$1.id AS id_2, customer$1.name, (NULL::tid) AS row_id$,
      1 AS weight$
    FROM freshet_internal.view_N_from_orders orders$1,
    freshet_internal.view_N_from_customer customer$1,
    unnest(held$1) change$1
    WHERE (customer$1.id = orders$1.customer_id)
      AND cardinality(held$1) > 0
      AND NOT change$1.deleted$
      AND orders$1.id = change$1.id
    UNION ALL
    SELECT stored$.id, stored$.total, stored$.id_2, stored$.name, stored$.ctid AS row_id$, -1 AS weight$
    FROM freshet_internal.view_N_result stored$,
    unnest(held$2) change$2
    WHERE cardinality(held$2) > 0
      AND stored$.id_2 = change$2.id_2
      AND NOT EXISTS (
        SELECT 1
        FROM unnest(held$1) change$1
        WHERE stored$.id = change$1.id
      )
    UNION ALL
    SELECT orders$2.id, orders$2.total, customer$2.id AS id_2, customer$2.name, (NULL::tid) AS row_id$,
      1 AS weight$
    FROM freshet_internal.view_N_from_orders orders$2,
    freshet_internal.view_N_from_customer customer$2,
    unnest(held$2) change$2
    WHERE (customer$2.id = orders$2.customer_id)
      AND cardinality(held$2) > 0
      AND NOT change$2.deleted$
      AND customer$2.id = change$2.id_2
      AND NOT EXISTS (
        SELECT 1
        FROM unnest(held$1) change$1
        WHERE orders$2.id = change$1.id
      )
  ) signed$1
  GROUP BY signed$1.id, signed$1.total, signed$1.id_2, signed$1.name
  HAVING sum(signed$1.weight$) <> 0
  OFFSET 0
) net$1;

-- Delete the lost rows first, since an index of freshet_internal.view_N_result refuses a passing duplicate
-- when cardinality(held$3) > 0 AND freshet_internal.has_immediate_index('freshet_internal.view_N_result')
DELETE FROM freshet_internal.view_N_result
WHERE ctid = ANY (ARRAY(
  SELECT unnest(change$3.row_ids$[1:-change$3.weight$])
  FROM unnest(held$3) change$3
));

-- Merge the rows that differ into freshet_internal.view_N_result
-- when cardinality(held$3) > 0
MERGE INTO freshet_internal.view_N_result stored$
USING (
  SELECT after$.*, before$.row_id$
  FROM (
    SELECT change$3.id, change$3.id_2, change$3.row_ids$[1] AS row_id$
    FROM unnest(held$3) change$3
    WHERE change$3.weight$ < 0
  ) before$
  FULL JOIN (
    SELECT change$3.id, change$3.total, change$3.id_2, change$3.name, change$3.weight$
    FROM unnest(held$3) change$3
    WHERE change$3.weight$ > 0
  ) after$ ON before$.id = after$.id AND before$.id_2 = after$.id_2
) pair$
ON stored$.ctid = pair$.row_id$ AND stored$.ctid = ANY (ARRAY(
  SELECT change$3.row_ids$[1] AS row_id$
  FROM unnest(held$3) change$3
  WHERE change$3.weight$ < 0
))
WHEN MATCHED AND pair$.weight$ > 0 THEN
  UPDATE SET id = pair$.id, total = pair$.total, id_2 = pair$.id_2, name = pair$.name
WHEN MATCHED THEN
  DELETE
WHEN NOT MATCHED AND pair$.weight$ > 0 THEN
  INSERT (id, total, id_2, name)
  VALUES (pair$.id, pair$.total, pair$.id_2, pair$.name);
