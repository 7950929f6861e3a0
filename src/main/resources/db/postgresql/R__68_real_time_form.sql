-- The two forms of the view that users read: its stored rows, or those with their correction.

CREATE OR REPLACE FUNCTION freshet_internal.shown_columns(view_id bigint) RETURNS TABLE (name name, stamp boolean, declaration text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT a.attname,
           EXISTS (SELECT FROM pg_attribute m
                   WHERE m.attrelid = to_regclass(format('freshet_internal.view_%s_moment', view_id)) AND m.attname = a.attname),
           concat(format_type(a.atttypid, a.atttypmod), ' COLLATE ' || nullif(a.attcollation, 0)::regcollation::text)
    FROM pg_attribute a
    WHERE a.attnum > 0 AND a.attrelid = coalesce(
        to_regclass(format('freshet_internal.view_%s_query', view_id)),
        (SELECT s.relation FROM freshet_catalog.view_state s WHERE s.view_id = shown_columns.view_id))
    ORDER BY a.attnum
$$;

-- The query of a view that shows its stored rows.
CREATE OR REPLACE FUNCTION freshet_internal.stored_query(view_id bigint, first_items text DEFAULT '') RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT format('SELECT %s%s FROM freshet_internal.view_%s_result', $2, string_agg(
        format(CASE WHEN c.stamp THEN '(SELECT %1$I FROM freshet_internal.view_%2$s_moment) AS %1$I' ELSE '%1$I' END, c.name, view_id),
        ', ' ORDER BY c.ordinality), view_id)
    FROM freshet_internal.shown_columns(view_id) WITH ORDINALITY c
$$;

-- The query of a real-time view. Its stored rows are a plain branch, which the reader's conditions and joins reach. A lost
-- one is found by binary search, and the planner takes the test for one that nearly every row passes. The test has to come before
-- the reader's conditions, which may fail on a lost row. The planner runs the cheapest first, and charges nothing for an
-- expression that an outer join hands up, even once it has seen that the join is an inner one.
-- PostgreSQL 18 fails to plan some lateral joins to a branch that gives expressions, so the gained rows are fenced off.
CREATE OR REPLACE FUNCTION freshet_internal.real_time_query(view_id bigint) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT format(
'SELECT %2$s
FROM freshet_internal.correction(NULL::freshet_internal.view_%1$s_result, %1$s, %3$s) correction LEFT JOIN LATERAL (
  SELECT %7$s, CASE WHEN row_id IS NULL THEN true
                    WHEN correction.usable AND (row_id = correction.lost[width_bucket(row_id, correction.lost)]) IS NOT TRUE THEN true
               END AS kept
  FROM (
    %4$s
    UNION ALL
    (SELECT NULL::tid, %5$s FROM (SELECT unnest(correction.gained) AS gained_row) gained OFFSET 0)
    UNION ALL
    (SELECT NULL::tid, * FROM freshet_internal.query_rows(%1$s, %3$s) query (%6$s) WHERE NOT correction.usable OFFSET 0)
  ) candidate (row_id, %7$s)
) shown ON true
WHERE shown.kept IS NOT NULL',
        view_id,
        string_agg(format(CASE WHEN c.stamp THEN 'CASE WHEN correction.usable THEN (correction.stamps).%1$I ELSE shown.c%2$s END AS %1$I'
                               ELSE 'shown.c%2$s AS %1$I' END, c.name, c.ordinality), ', ' ORDER BY c.ordinality),
        format('(SELECT read_key FROM freshet_catalog.view_real_time WHERE view_id = %s)', view_id),
        freshet_internal.stored_query(view_id, 'ctid, '),
        string_agg(format('(gained_row).%I', c.name), ', ' ORDER BY c.ordinality),
        string_agg(format('c%s %s', c.ordinality, c.declaration), ', ' ORDER BY c.ordinality),
        string_agg('c' || c.ordinality, ', ' ORDER BY c.ordinality))
    FROM freshet_internal.shown_columns(view_id) WITH ORDINALITY c
$$;

CREATE OR REPLACE FUNCTION freshet_internal.shows_real_time(relation oid) RETURNS boolean
LANGUAGE sql STABLE
RETURN EXISTS (
    SELECT FROM pg_rewrite r JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
    WHERE r.ev_class = relation AND d.refclassid = 'pg_class'::regclass AND d.refobjid = 'freshet_catalog.view_real_time'::regclass);

-- Gives the view that users read the form that is wanted, if it has the other. The views above it read its storage
-- either way, so to them it has not been redefined.
CREATE OR REPLACE PROCEDURE freshet_internal.present_view(view_id bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    wanted boolean := freshet_internal.is_real_time(view_id);
    shown pg_class := (SELECT c FROM freshet_catalog.view_state s JOIN pg_class c ON c.oid = s.relation WHERE s.view_id = $1);
    former bytea;
BEGIN
    IF shown.oid IS NULL OR freshet_internal.shows_real_time(shown.oid) = wanted THEN
        RETURN;
    END IF;
    former := (freshet_internal.fingerprint('view', shown.oid, '{}')).meaning;
    EXECUTE format('CREATE OR REPLACE VIEW %s%s AS %s', shown.oid::regclass, ' WITH (' || array_to_string(shown.reloptions, ', ') || ')',
                   CASE WHEN wanted THEN freshet_internal.real_time_query(view_id) ELSE freshet_internal.stored_query(view_id) END);
    UPDATE freshet_catalog.view_dependency d SET meaning = (freshet_internal.fingerprint('view', shown.oid, '{}')).meaning
    WHERE d.kind = 'view' AND d.object = shown.oid AND d.meaning = former;
    PERFORM freshet_internal.check_for_readers(view_id);
END
$$;
