-- Query
select customer_id, page from visit where seconds = 1;

-- Plan
--   Stored rows: MERGE
--     Filter: PROPAGATE
--       Table shop_0.visit: READ_LOG

-- Storage
CREATE TABLE freshet_internal.view_N_result (
  customer_id integer, page text
);
ALTER TABLE IF EXISTS freshet_internal.view_N_result ADD row_hash$ bigint;
ALTER TABLE IF EXISTS freshet_internal.view_N_result SET (fillfactor = 100), ALTER row_hash$ SET (n_distinct = -1);
CREATE INDEX IF NOT EXISTS view_N_search_1 ON freshet_internal.view_N_result (row_hash$);

-- Fast refresh

-- Collect the change in shop_0.visit
-- when inserts$1 + updates$1 + deletes$1 > 0
SELECT net$2.customer_id, net$2.page, net$2.weight$
FROM (
  SELECT signed$2.customer_id, signed$2.page, (CAST(sum(signed$2.weight$) AS bigint)) AS weight$
  FROM (
    SELECT net$1.customer_id, net$1.page, net$1.weight$
    FROM (
      SELECT signed$1.customer_id, signed$1.page, (CAST(sum(signed$1.weight$) AS bigint)) AS weight$
      FROM (
        SELECT coalesce((entry$.old_row).value_1, entry$.old_1) AS customer_id,
          coalesce((entry$.old_row).value_2, entry$.old_2, CASE WHEN entry$.elided[2] IS NOT NULL THEN
          freshet_internal.long_value(entry$.old_2, 0, entry$.entry_id, 2, entry$.elided[2], true)
          END::text) AS page,
          -1 AS weight$
        FROM (
          SELECT unnest(coalesce(entry$.old_rows, '{NULL}')) AS old_row, entry$.old_1, entry$.old_2, entry$.old_3,
            entry$.ctid AS entry_id, entry$.elided
          FROM freshet_internal.log_of_visit entry$
          WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$1)
            AND entry$.op <> 'I'
        ) entry$
        WHERE (coalesce((entry$.old_row).value_3, entry$.old_3) = 1)
        UNION ALL
        SELECT coalesce((entry$.new_row).value_1, entry$.new_1) AS customer_id,
          coalesce((entry$.new_row).value_2, entry$.new_2, CASE WHEN entry$.elided[2] IS NOT NULL THEN
          freshet_internal.long_value(entry$.new_2, 0, entry$.entry_id, 2, entry$.elided[2], true)
          END::text) AS page,
          1 AS weight$
        FROM (
          SELECT unnest(coalesce(entry$.new_rows, '{NULL}')) AS new_row, entry$.new_1, entry$.new_2, entry$.new_3,
            entry$.ctid AS entry_id, entry$.elided
          FROM freshet_internal.log_of_visit entry$
          WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$1)
            AND entry$.op <> 'D'
        ) entry$
        WHERE (coalesce((entry$.new_row).value_3, entry$.new_3) = 1)
      ) signed$1
      GROUP BY signed$1.customer_id, signed$1.page
      HAVING sum(signed$1.weight$) <> 0
      OFFSET 0
    ) net$1
  ) signed$2
  GROUP BY signed$2.customer_id, signed$2.page
  HAVING sum(signed$2.weight$) <> 0
  OFFSET 0
) net$2;

-- Delete the lost rows from freshet_internal.view_N_result
-- when cardinality(held$1) > 0
DELETE FROM freshet_internal.view_N_result
WHERE ctid = ANY (ARRAY(
  SELECT found$.ctid
  FROM unnest(held$1) change$1, LATERAL (
    SELECT stored$.ctid FROM freshet_internal.view_N_result stored$
    WHERE stored$.row_hash$ = hash_record_extended(ROW(change$1.customer_id, change$1.page), 0)
    AND CASE WHEN stored$.customer_id IS NOT DISTINCT FROM change$1.customer_id AND stored$.page IS NOT DISTINCT FROM change$1.page THEN true END
    LIMIT greatest(-change$1.weight$, 0)
  ) found$
  WHERE change$1.weight$ < 0
));

-- Check that freshet_internal.view_N_result held every row that the change removes
-- when cardinality(held$1) > 0
SELECT 'STORAGE_OUT_OF_STEP',
  'freshet_internal.view_N_result lacks rows that the logs say it should hold. Either it was written to directly, or a function that is declared IMMUTABLE is not.'
WHERE rows$ <> (
    SELECT -sum(change$1.weight$)
    FROM unnest(held$1) change$1
    WHERE change$1.weight$ < 0
  );

-- Insert the gained rows into freshet_internal.view_N_result
-- when cardinality(held$1) > 0
INSERT INTO freshet_internal.view_N_result (customer_id, page, row_hash$)
SELECT gained$.customer_id, gained$.page, hash_record_extended(ROW(gained$.customer_id, gained$.page), 0)
FROM (
  SELECT change$1.customer_id, change$1.page, generate_series(1, change$1.weight$) AS copy$
  FROM unnest(held$1) change$1
  WHERE change$1.weight$ > 0
) gained$;
