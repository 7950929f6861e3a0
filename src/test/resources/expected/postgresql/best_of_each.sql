-- Query
select * from (select id, order_id, row_number() over (partition by order_id order by qty desc, id) as place from item) ranked where place <= 2;

-- Plan
--   Rows by order_id: RECOMPUTE_BY_KEY
--     Filter: PROPAGATE
--       Window: RECOMPUTE_BY_KEY
--         Table shop_0.item: READ_LOG

-- Storage
CREATE TABLE freshet_internal.view_N_result (
  id integer, order_id integer, place bigint
);
ALTER TABLE IF EXISTS freshet_internal.view_N_result ADD key_hash$ bigint;
ALTER TABLE IF EXISTS freshet_internal.view_N_result SET (fillfactor = 100), ALTER key_hash$ SET (n_distinct = -1);
CREATE INDEX IF NOT EXISTS view_N_search_1 ON freshet_internal.view_N_result (key_hash$);

-- Fast refresh

-- List the changed keys of shop_0.item
-- when inserts$1 + updates$1 + deletes$1 > 0
SELECT changed$1.order_id
FROM (
  SELECT net$1.order_id
  FROM (
    SELECT signed$1.id, signed$1.order_id, signed$1.qty, (CAST(sum(signed$1.weight$) AS bigint)) AS weight$
    FROM (
      SELECT coalesce((entry$.old_row).value_1, entry$.old_1) AS id,
        coalesce((entry$.old_row).value_2, entry$.old_2) AS order_id,
        coalesce((entry$.old_row).value_3, entry$.old_3) AS qty, -1 AS weight$
      FROM (
        SELECT unnest(coalesce(entry$.old_rows, '{NULL}')) AS old_row, entry$.old_1, entry$.old_2, entry$.old_3
        FROM freshet_internal.log_of_item entry$
        WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$1)
          AND entry$.op <> 'I'
      ) entry$
      UNION ALL
      SELECT coalesce((entry$.new_row).value_1, entry$.new_1) AS id,
        coalesce((entry$.new_row).value_2, entry$.new_2) AS order_id,
        coalesce((entry$.new_row).value_3, entry$.new_3) AS qty, 1 AS weight$
      FROM (
        SELECT unnest(coalesce(entry$.new_rows, '{NULL}')) AS new_row, entry$.new_1, entry$.new_2, entry$.new_3
        FROM freshet_internal.log_of_item entry$
        WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$1)
          AND entry$.op <> 'D'
      ) entry$
    ) signed$1
    GROUP BY signed$1.id, signed$1.order_id, signed$1.qty
    HAVING sum(signed$1.weight$) <> 0
    OFFSET 0
  ) net$1
) changed$1
GROUP BY changed$1.order_id;

-- Recompute the rows under those keys, and compare them with those stored
-- when cardinality(held$1) > 0
SELECT net$2.id, net$2.order_id, net$2.row_number, net$2.weight$, net$2.row_ids$
FROM (
  SELECT signed$2.id, signed$2.order_id, signed$2.row_number,
    (CAST(sum(signed$2.weight$) AS bigint)) AS weight$,
    array_agg(signed$2.row_id$) FILTER (WHERE signed$2.weight$ < 0) AS row_ids$
  FROM (
    SELECT stored$.id, stored$.order_id, stored$.place AS row_number, stored$.ctid AS row_id$, -1 AS weight$
    FROM freshet_internal.view_N_result stored$,
    unnest(held$1) change$1
    WHERE cardinality(held$1) > 0
      AND stored$.key_hash$ = coalesce(hashint4extended(change$1.order_id, 0), 0)
      AND CASE WHEN stored$.order_id IS NOT DISTINCT FROM change$1.order_id THEN true END
    UNION ALL
    SELECT windowed$1.id, windowed$1.order_id, windowed$1.row_number, (NULL::tid) AS row_id$, 1 AS weight$
    FROM (
      SELECT input$1.id, input$1.order_id,
        row_number() OVER (PARTITION BY input$1.order_id ORDER BY input$1.qty DESC, input$1.id) AS row_number
      FROM (
        SELECT item$1.id, item$1.order_id, item$1.qty
        FROM freshet_internal.view_N_from_item item$1,
        unnest(held$1) change$1
        WHERE cardinality(held$1) > 0
          AND item$1.order_id = change$1.order_id
        UNION ALL
        SELECT item$1.id, item$1.order_id, item$1.qty
        FROM freshet_internal.view_N_from_item item$1,
        unnest(held$1) change$1
        WHERE cardinality(held$1) > 0
          AND item$1.order_id IS NULL
          AND change$1.order_id IS NULL
          AND EXISTS (
            SELECT 1
            FROM unnest(held$1) change$1
            WHERE cardinality(held$1) > 0
              AND change$1.order_id IS NULL
          )
      ) input$1
    ) windowed$1
    WHERE (windowed$1.row_number <= 2)
  ) signed$2
  GROUP BY signed$2.id, signed$2.order_id, signed$2.row_number
  HAVING sum(signed$2.weight$) <> 0
  OFFSET 0
) net$2;

-- Delete the lost rows from freshet_internal.view_N_result
-- when cardinality(held$2) > 0
DELETE FROM freshet_internal.view_N_result
WHERE ctid = ANY (ARRAY(
  SELECT unnest(change$2.row_ids$[1:-change$2.weight$])
  FROM unnest(held$2) change$2
));

-- Insert the gained rows into freshet_internal.view_N_result
-- when cardinality(held$2) > 0
INSERT INTO freshet_internal.view_N_result (id, order_id, place, key_hash$)
SELECT gained$.id, gained$.order_id, gained$.row_number,
  coalesce(hashint4extended(gained$.order_id, 0), 0)
FROM (
  SELECT change$2.id, change$2.order_id, change$2.row_number, generate_series(1, change$2.weight$) AS copy$
  FROM unnest(held$2) change$2
  WHERE change$2.weight$ > 0
) gained$;
