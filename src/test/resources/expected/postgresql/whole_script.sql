-- The objects of shop_0.v. They rely on its logs and its rows in freshet_catalog.
BEGIN;

SET LOCAL search_path = pg_catalog, shop_0, pg_temp;
SET LOCAL TimeZone = 'UTC';
SET LOCAL DateStyle = 'ISO, MDY';
SET LOCAL IntervalStyle = postgres;
SET LOCAL extra_float_digits = 1;
SET LOCAL bytea_output = hex;
SET LOCAL xmlbinary = base64;
SET LOCAL standard_conforming_strings = on;
SET LOCAL transform_null_equals = off;
SET LOCAL array_nulls = on;
SET LOCAL quote_all_identifiers = off;

CREATE VIEW freshet_internal.view_N_query AS SELECT * FROM (
select status, sum(total) as total from orders group by status
) query;

CREATE TABLE freshet_internal.view_N_result (
  status text, total numeric
);

CREATE TABLE freshet_internal.view_N_turn ();

CREATE VIEW shop_0.v AS
SELECT status, total
FROM freshet_internal.view_N_result;

CREATE OR REPLACE TRIGGER freshet_refuse_rows INSTEAD OF INSERT OR UPDATE OR DELETE ON shop_0.v
FOR EACH ROW EXECUTE FUNCTION freshet_internal.refuse_write();

CREATE OR REPLACE TRIGGER freshet_refuse_statements BEFORE INSERT OR UPDATE OR DELETE ON shop_0.v
FOR EACH STATEMENT EXECUTE FUNCTION freshet_internal.refuse_write();

ALTER TABLE IF EXISTS freshet_internal.view_N_result ADD row_count$ bigint, ADD count_1$ bigint, ADD sum_2$ numeric, ADD key_hash$ bigint;

ALTER TABLE IF EXISTS freshet_internal.view_N_result SET (fillfactor = 70), ALTER key_hash$ SET (n_distinct = -1);

CREATE VIEW freshet_internal.view_N_from_orders AS SELECT status, total FROM shop_0.orders;

CREATE TYPE freshet_internal.view_N_held_1 AS (row_id$ tid, in_doubt$ boolean, status text, sum numeric, row_count$ bigint, count_1$ bigint,
  sum_2$ numeric);

CREATE TYPE freshet_internal.view_N_held_2 AS (row_id$ tid, status text);

CREATE VIEW freshet_internal.view_N_fresh_1 AS
SELECT (CAST(groups$.status AS text)) AS status, (CAST(groups$.sum AS numeric)) AS total,
  (CAST(groups$.row_count$ AS bigint)) AS row_count$, (CAST(groups$.count_1$ AS bigint)) AS count_1$,
  (CAST(groups$.sum_2$ AS numeric)) AS sum_2$,
  (CAST(coalesce(hashtextextended(groups$.status, 0), 0) AS bigint)) AS key_hash$
FROM (
  SELECT input$.status, sum(input$.total) AS sum, count(*) AS row_count$, count(input$.total) AS count_1$,
    sum(input$.total) AS sum_2$
  FROM (
    SELECT orders$2.status, orders$2.total
    FROM freshet_internal.view_N_from_orders orders$2
  ) input$
  GROUP BY input$.status
) groups$;

CALL freshet_internal.create_routines(N,
settings => $body$
  SET search_path = pg_catalog, shop_0, pg_temp
  SET TimeZone = 'UTC'
  SET DateStyle = 'ISO, MDY'
  SET IntervalStyle = postgres
  SET extra_float_digits = 1
  SET bytea_output = hex
  SET xmlbinary = base64
  SET standard_conforming_strings = on
  SET transform_null_equals = off
  SET array_nulls = on
  SET quote_all_identifiers = off
  SET row_security = off
$body$,
variables => ARRAY[('obstacle$', 'text', 'NULL'), ('obstacle_detail$', 'text', 'NULL'),
  ('position$1', 'freshet_internal.log_position', 'NULL'), ('inserts$1', 'bigint', '0'),
  ('updates$1', 'bigint', '0'), ('deletes$1', 'bigint', '0'), ('method$', 'text', 'NULL'),
  ('reason$', 'text', 'NULL'), ('began$', 'timestamptz', 'NULL')]::freshet_internal.variable[],
consumed => ARRAY['inserts$1', 'updates$1', 'deletes$1'],

opening => ARRAY[
  freshet_internal.step(1, 'Wait for any other refresh of this view',
    effect => 'calls', sql => $body$
    SELECT freshet_internal.claim_view(N)
    $body$),
  freshet_internal.step(2, 'Look for anything that rules out a fast refresh',
    effect => 'assigns', target => 'obstacle$, obstacle_detail$', sql => $body$
    SELECT code, detail FROM freshet_internal.fast_obstacles(N) LIMIT 1
    $body$),
  freshet_internal.step(3, 'Refuse a fast refresh that could be wrong',
    effect => 'refuses', guard => 'requested$ IN (''FAST'', ''FORCE_OR_REFUSE'') AND obstacle$ IS NOT NULL', sql => $body$
    SELECT obstacle$, obstacle_detail$
    $body$),
  freshet_internal.step(4, 'Read the view''s position in the log of shop_0.orders',
    effect => 'calls', target => 'position$1', guard => 'obstacle$ IS NULL', sql => $body$
    SELECT freshet_internal.position_of(N, 0)
    $body$),
  freshet_internal.step(5, 'Use cached plans',
    effect => 'calls', sql => $body$
    SELECT freshet_internal.plan_steps(true)
    $body$),
  freshet_internal.step(6, 'Count the pending inserts, updates and deletes of shop_0.orders',
    effect => 'assigns', target => 'inserts$1, updates$1, deletes$1', guard => 'obstacle$ IS NULL', sql => $body$
    SELECT coalesce(sum(coalesce(entry$.batch_size, 1)) FILTER (WHERE entry$.op = 'I'), 0),
      coalesce(sum(coalesce(entry$.batch_size, 1)) FILTER (WHERE entry$.op = 'U'), 0),
      coalesce(sum(coalesce(entry$.batch_size, 1)) FILTER (WHERE entry$.op = 'D'), 0)
    FROM freshet_internal.log_of_orders entry$
    WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$1)
    $body$),
  freshet_internal.step(7, 'Choose the method',
    effect => 'assigns', target => 'method$, reason$, began$', sql => $body$
    SELECT method, reason, clock_timestamp() FROM freshet_internal.choose_method(requested$, obstacle_detail$, 0.2,
      ARRAY[OID]::oid[], ARRAY[inserts$1 + updates$1 + deletes$1]::bigint[])
    $body$),
  freshet_internal.step(8, 'Choose again by what the view''s earlier runs took',
    effect => 'assigns', target => 'method$, reason$', guard => 'requested$ NOT IN (''FAST'', ''COMPLETE'') AND obstacle$ IS NULL AND inserts$1 + updates$1 + deletes$1 > 0', sql => $body$
    SELECT method, reason FROM freshet_internal.learned_method(N,
      ARRAY[OID]::oid[], ARRAY[inserts$1 + updates$1 + deletes$1]::bigint[], method$, reason$)
    $body$),
  freshet_internal.step(9, 'Plan each step for the real size of its change',
    effect => 'calls', guard => 'NOT at_commit$', sql => $body$
    SELECT freshet_internal.plan_steps(false)
    $body$)]::freshet_internal.step[],

fast => ARRAY[
  freshet_internal.step(10, 'Add the change in shop_0.orders to the groups that it touches',
    effect => 'holds', target => 'held$1', guard => 'inserts$1 + updates$1 + deletes$1 > 0', sql => $body$
    SELECT stored$.ctid AS row_id$,
      (totals$.row_count$ > 0 AND ((delta$.delta_3$ = 'NaN')) IS TRUE) AS in_doubt$, delta$.status,
      totals$.sum_2$ AS sum, totals$.row_count$, totals$.count_1$, totals$.sum_2$
    FROM (
      SELECT input$.status, sum(input$.weight$) AS delta_1$,
        sum(input$.weight$) FILTER (WHERE input$.total IS DISTINCT FROM NULL) AS delta_2$,
        sum(CASE input$.weight$ WHEN 1 THEN input$.total WHEN -1 THEN -(input$.total) ELSE input$.total * input$.weight$ END) AS delta_3$
      FROM (
        SELECT coalesce((entry$.old_row).value_2, entry$.old_2, CASE WHEN entry$.elided[2] IS NOT NULL THEN
          freshet_internal.long_value(entry$.old_2, 0, entry$.entry_id, 2, entry$.elided[2], true)
          END::text) AS status,
          coalesce((entry$.old_row).value_3, entry$.old_3) AS total, -1 AS weight$
        FROM (
          SELECT unnest(coalesce(entry$.old_rows, '{NULL}')) AS old_row, entry$.old_2, entry$.old_3,
            entry$.ctid AS entry_id, entry$.elided
          FROM freshet_internal.log_of_orders entry$
          WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$1)
            AND entry$.op <> 'I'
        ) entry$
        UNION ALL
        SELECT coalesce((entry$.new_row).value_2, entry$.new_2, CASE WHEN entry$.elided[2] IS NOT NULL THEN
          freshet_internal.long_value(entry$.new_2, 0, entry$.entry_id, 2, entry$.elided[2], true)
          END::text) AS status,
          coalesce((entry$.new_row).value_3, entry$.new_3) AS total, 1 AS weight$
        FROM (
          SELECT unnest(coalesce(entry$.new_rows, '{NULL}')) AS new_row, entry$.new_2, entry$.new_3,
            entry$.ctid AS entry_id, entry$.elided
          FROM freshet_internal.log_of_orders entry$
          WHERE freshet_internal.is_pending(entry$.xid, entry$.seq, position$1)
            AND entry$.op <> 'D'
        ) entry$
      ) input$
      GROUP BY input$.status
      LIMIT no_limit$
    ) delta$
    LEFT JOIN freshet_internal.view_N_result stored$ ON stored$.key_hash$ = coalesce(hashtextextended(delta$.status, 0), 0)
    AND CASE WHEN stored$.status IS NOT DISTINCT FROM delta$.status THEN true END,
    LATERAL (
      SELECT (coalesce(stored$.row_count$, 0) + coalesce(delta$.delta_1$, 0)) AS row_count$,
        (coalesce(stored$.count_1$, 0) + coalesce(delta$.delta_2$, 0)) AS count_1$,
        CASE WHEN (coalesce(stored$.count_1$, 0) + coalesce(delta$.delta_2$, 0)) > 0 THEN coalesce(stored$.sum_2$ + delta$.delta_3$, stored$.sum_2$, delta$.delta_3$) END AS sum_2$
    ) totals$
    $body$),
  freshet_internal.step(11, 'Check that freshet_internal.view_N_result held every row that the change removes',
    effect => 'refuses', guard => 'cardinality(held$1) > 0', sql => $body$
    SELECT 'STORAGE_OUT_OF_STEP',
      'freshet_internal.view_N_result lacks rows that the logs say it should hold. Either it was written to directly, or a function that is declared IMMUTABLE is not.'
    FROM unnest(held$1) change$1
    WHERE change$1.row_count$ < 0
    $body$),
  freshet_internal.step(12, 'List the groups that cannot be merged',
    effect => 'holds', target => 'held$2', guard => 'cardinality(held$1) > 0', sql => $body$
    SELECT change$1.row_id$, change$1.status
    FROM unnest(held$1) change$1
    WHERE change$1.in_doubt$
    $body$),
  freshet_internal.step(13, 'Recompute those groups from shop_0.orders',
    effect => 'holds', target => 'held$1', guard => 'cardinality(held$2) > 0', sql => $body$
    SELECT change$1.row_id$, change$1.in_doubt$, change$1.status, change$1.sum, change$1.row_count$,
      change$1.count_1$, change$1.sum_2$
    FROM unnest(held$1) change$1
    WHERE NOT change$1.in_doubt$
    UNION ALL
    SELECT groups$.row_id$, false AS in_doubt$, groups$.status, groups$.sum, groups$.row_count$,
      groups$.count_1$, groups$.sum_2$
    FROM (
      SELECT input$.row_id$, input$.status, sum(input$.total) AS sum, count(*) AS row_count$,
        count(input$.total) AS count_1$, sum(input$.total) AS sum_2$
      FROM (
        SELECT orders$1.status, orders$1.total, change$2.row_id$
        FROM freshet_internal.view_N_from_orders orders$1,
        unnest(held$2) change$2
        WHERE orders$1.status = change$2.status
        UNION ALL
        SELECT orders$1.status, orders$1.total, change$2.row_id$
        FROM freshet_internal.view_N_from_orders orders$1,
        unnest(held$2) change$2
        WHERE orders$1.status IS NULL
          AND change$2.status IS NULL
          AND EXISTS (
            SELECT 1
            FROM unnest(held$2) change$2
            WHERE change$2.status IS NULL
          )
      ) input$
      GROUP BY input$.row_id$, input$.status
    ) groups$
    $body$),
  freshet_internal.step(14, 'Merge those groups into freshet_internal.view_N_result',
    effect => 'writes', guard => 'cardinality(held$1) > 0', sql => $body$
    MERGE INTO freshet_internal.view_N_result stored$
    USING unnest(held$1) change$1
    ON stored$.ctid = change$1.row_id$ AND stored$.ctid = ANY (ARRAY(
      SELECT change$1.row_id$
      FROM unnest(held$1) change$1
    ))
    WHEN MATCHED AND change$1.row_count$ > 0 THEN
      UPDATE SET total = change$1.sum, row_count$ = change$1.row_count$, count_1$ = change$1.count_1$,
        sum_2$ = change$1.sum_2$
    WHEN MATCHED THEN
      DELETE
    WHEN NOT MATCHED AND change$1.row_count$ > 0 THEN
      INSERT (status, total, row_count$, count_1$, sum_2$, key_hash$)
      VALUES (change$1.status, change$1.sum, change$1.row_count$, change$1.count_1$, change$1.sum_2$,
        coalesce(hashtextextended(change$1.status, 0), 0))
    $body$)]::freshet_internal.step[],

complete => ARRAY[
  freshet_internal.step(15, 'Run the whole query of freshet_internal.view_N_result, and write the rows that differ',
    effect => 'compares', target => 'freshet_internal.view_N_result', guard => 'EXISTS (SELECT FROM freshet_internal.view_N_result)', explained => 'TABLE freshet_internal.view_N_fresh_1', sql => $body$
    WITH difference$ AS MATERIALIZED (
      SELECT signed$.status, signed$.total, signed$.row_count$, signed$.count_1$, signed$.sum_2$,
        signed$.key_hash$, sum(signed$.weight$) AS weight$, max(signed$.row_id$) AS row_id$
      FROM (
        SELECT stored$.status, stored$.total, stored$.row_count$, stored$.count_1$, stored$.sum_2$,
          stored$.key_hash$, -1 AS weight$, stored$.ctid AS row_id$
        FROM freshet_internal.view_N_result stored$
        UNION ALL
        SELECT fresh$.status, fresh$.total, fresh$.row_count$, fresh$.count_1$, fresh$.sum_2$, fresh$.key_hash$,
          1 AS weight$, NULL::tid AS row_id$
        FROM freshet_internal.in_parallel(NULL::freshet_internal.view_N_fresh_1, 'TABLE freshet_internal.view_N_fresh_1') fresh$ (status, total, row_count$, count_1$, sum_2$, key_hash$)
      ) signed$
      GROUP BY signed$.status, signed$.total, (ROW(signed$.total)::text), signed$.row_count$, signed$.count_1$, signed$.sum_2$, signed$.key_hash$
      HAVING sum(signed$.weight$) <> 0
    ),
    copies$ AS (
      SELECT stored$.ctid AS row_id$, d$.weight$, row_number() OVER (PARTITION BY d$.row_id$) AS copy$
      FROM freshet_internal.view_N_result stored$, difference$ d$
      WHERE EXISTS (SELECT FROM difference$ WHERE weight$ < -1) AND d$.weight$ < -1
        AND hash_record_extended(ROW(stored$.status, stored$.total, (ROW(stored$.total)::text), stored$.row_count$, stored$.count_1$, stored$.sum_2$, stored$.key_hash$), 0) = hash_record_extended(ROW(d$.status, d$.total, (ROW(d$.total)::text), d$.row_count$, d$.count_1$, d$.sum_2$, d$.key_hash$), 0)
        AND record_eq(ROW(stored$.status, stored$.total, (ROW(stored$.total)::text), stored$.row_count$, stored$.count_1$, stored$.sum_2$, stored$.key_hash$), ROW(d$.status, d$.total, (ROW(d$.total)::text), d$.row_count$, d$.count_1$, d$.sum_2$, d$.key_hash$))
    ),
    lost$ AS (
      DELETE FROM freshet_internal.view_N_result stored$
      USING (
        SELECT row_id$ FROM difference$ WHERE weight$ = -1
        UNION ALL
        SELECT row_id$ FROM copies$ WHERE copy$ <= -weight$
      ) d$
      WHERE stored$.ctid = d$.row_id$
      RETURNING 1
    ),
    gained$ AS (
      INSERT INTO freshet_internal.view_N_result (status, total, row_count$, count_1$, sum_2$, key_hash$)
      SELECT gained$.status, gained$.total, gained$.row_count$, gained$.count_1$, gained$.sum_2$,
        gained$.key_hash$
      FROM (
        SELECT d$.status, d$.total, d$.row_count$, d$.count_1$, d$.sum_2$, d$.key_hash$,
          generate_series(1, d$.weight$) AS copy$
        FROM difference$ d$
        WHERE d$.weight$ > 0
      ) gained$
      RETURNING 1
    )
    SELECT (SELECT count(*) FROM lost$) + (SELECT count(*) FROM gained$)
    $body$),
  freshet_internal.step(16, 'Fill the empty freshet_internal.view_N_result from the query',
    effect => 'writes', guard => 'NOT EXISTS (SELECT FROM freshet_internal.view_N_result)', explained => 'TABLE freshet_internal.view_N_fresh_1', sql => $body$
    INSERT INTO freshet_internal.view_N_result (status, total, row_count$, count_1$, sum_2$, key_hash$)
    SELECT fresh$.status, fresh$.total, fresh$.row_count$, fresh$.count_1$, fresh$.sum_2$, fresh$.key_hash$
    FROM freshet_internal.in_parallel(NULL::freshet_internal.view_N_fresh_1, 'TABLE freshet_internal.view_N_fresh_1') fresh$ (status, total, row_count$, count_1$, sum_2$, key_hash$)
    $body$),
  freshet_internal.step(17, 'Update the statistics of freshet_internal.view_N_result',
    effect => 'runs', sql => $body$
    ANALYZE (SKIP_LOCKED) freshet_internal.view_N_result
    $body$)]::freshet_internal.step[],

closing => ARRAY[
  freshet_internal.step(18, 'The layers failed on some row, so run the query as it is written, and write the rows that differ',
    effect => 'compares', target => 'freshet_internal.view_N_result', guard => 'unfilled$ IS NOT NULL', explained => 'SELECT * FROM freshet_internal.view_N_query', sql => $body$
    WITH difference$ AS MATERIALIZED (
      SELECT signed$.status, signed$.total, sum(signed$.weight$) AS weight$, max(signed$.row_id$) AS row_id$
      FROM (
        SELECT stored$.status, stored$.total, -1 AS weight$, stored$.ctid AS row_id$
        FROM freshet_internal.view_N_result stored$
        UNION ALL
        SELECT fresh$.status, fresh$.total, 1 AS weight$, NULL::tid AS row_id$
        FROM freshet_internal.as_written(NULL::freshet_internal.view_N_query, 'SELECT * FROM freshet_internal.view_N_query') fresh$ (status, total)
      ) signed$
      GROUP BY signed$.status, signed$.total, (ROW(signed$.total)::text)
      HAVING sum(signed$.weight$) <> 0
    ),
    copies$ AS (
      SELECT stored$.ctid AS row_id$, d$.weight$, row_number() OVER (PARTITION BY d$.row_id$) AS copy$
      FROM freshet_internal.view_N_result stored$, difference$ d$
      WHERE EXISTS (SELECT FROM difference$ WHERE weight$ < -1) AND d$.weight$ < -1
        AND hash_record_extended(ROW(stored$.status, stored$.total, (ROW(stored$.total)::text)), 0) = hash_record_extended(ROW(d$.status, d$.total, (ROW(d$.total)::text)), 0)
        AND record_eq(ROW(stored$.status, stored$.total, (ROW(stored$.total)::text)), ROW(d$.status, d$.total, (ROW(d$.total)::text)))
    ),
    lost$ AS (
      DELETE FROM freshet_internal.view_N_result stored$
      USING (
        SELECT row_id$ FROM difference$ WHERE weight$ = -1
        UNION ALL
        SELECT row_id$ FROM copies$ WHERE copy$ <= -weight$
      ) d$
      WHERE stored$.ctid = d$.row_id$
      RETURNING 1
    ),
    gained$ AS (
      INSERT INTO freshet_internal.view_N_result (status, total)
      SELECT gained$.status, gained$.total
      FROM (
        SELECT d$.status, d$.total, generate_series(1, d$.weight$) AS copy$
        FROM difference$ d$
        WHERE d$.weight$ > 0
      ) gained$
      RETURNING 1
    )
    SELECT (SELECT count(*) FROM lost$) + (SELECT count(*) FROM gained$)
    $body$),
  freshet_internal.step(19, 'Go back to cached plans',
    effect => 'runs', sql => $body$
    SET LOCAL plan_cache_mode = auto
    $body$),
  freshet_internal.step(20, 'Move the view''s position in each log',
    effect => 'calls', sql => $body$
    SELECT freshet_internal.finish_refresh(N, method$ = 'COMPLETE')
    $body$),
  freshet_internal.step(21, 'Note that the next refresh has to be complete too',
    effect => 'calls', guard => 'unfilled$ IS NOT NULL', sql => $body$
    SELECT freshet_internal.note_unfilled_layers(N, unfilled$)
    $body$),
  freshet_internal.step(22, 'Note how long the refresh took',
    effect => 'runs', guard => 'NOT at_commit$ AND (method$ = ''COMPLETE'' OR inserts$1 + updates$1 + deletes$1 > 0)', sql => $body$
    CALL freshet_internal.record_cost(N, method$, began$,
      ARRAY[OID]::oid[], ARRAY[inserts$1 + updates$1 + deletes$1]::bigint[])
    $body$)]::freshet_internal.step[],

stages => ARRAY[(false, 6, 6, '{}', '{inserts$1,updates$1,deletes$1}'), (false, 10, 13, '{}', '{held$1}'),
  (true, 14, 14, '{held$1}', '{}')]::freshet_internal.stage[],
at_commit => ARRAY[4, 5, 6, 10, 11, 12, 13, 14]::integer[]);

CREATE INDEX IF NOT EXISTS view_N_search_1 ON freshet_internal.view_N_result USING hash (key_hash$);

CALL freshet_internal.guard_storage(N);

COMMIT;

-- A refresh. The method is FAST, COMPLETE or FORCE; true in place of false adds plans.
BEGIN ISOLATION LEVEL REPEATABLE READ;
LOCK TABLE freshet_internal.view_N_turn IN EXCLUSIVE MODE;
LOCK TABLE freshet_internal.view_N_query IN ACCESS SHARE MODE;
SELECT * FROM freshet_internal.view_N_refresh('FORCE', false);
COMMIT;
