-- What the generated refresh routines share.

-- While a step runs, its time holds the moment at which it began.
CREATE OR REPLACE FUNCTION freshet_internal.begin_step(INOUT outcome freshet_internal.refresh_outcome, view_id bigint, step integer)
LANGUAGE plpgsql AS $$
DECLARE
    ignored text := set_config('application_name', format('freshet view %s step %s', view_id, step), true);
BEGIN
    outcome.steps := array_append(outcome.steps, step);
    outcome.step_rows := array_append(outcome.step_rows, 0::bigint);
    outcome.step_plans := array_append(outcome.step_plans, NULL);
    outcome.step_ms := array_append(outcome.step_ms, 1000 * date_part('epoch', clock_timestamp()));
END
$$;

CREATE OR REPLACE FUNCTION freshet_internal.add_plan_line(INOUT outcome freshet_internal.refresh_outcome, line text)
LANGUAGE plpgsql AS $$
DECLARE
    step integer := cardinality(outcome.steps);
BEGIN
    outcome.step_plans[step] := concat_ws(E'\n', outcome.step_plans[step], line);
END
$$;

CREATE OR REPLACE FUNCTION freshet_internal.end_step(INOUT outcome freshet_internal.refresh_outcome, row_count bigint)
LANGUAGE plpgsql AS $$
DECLARE
    step integer := cardinality(outcome.steps);
BEGIN
    outcome.step_rows[step] := row_count;
    outcome.step_ms[step] := round(1e6 * date_part('epoch', clock_timestamp()) - 1000 * outcome.step_ms[step]) / 1000;
END
$$;

CREATE OR REPLACE FUNCTION freshet_internal.fail_step(
    INOUT outcome freshet_internal.refresh_outcome, code text, state text, message text, detail text)
LANGUAGE plpgsql AS $$
BEGIN
    -- A cancellation can arrive between two steps, when the last one's time is already a duration.
    IF outcome.step_ms[cardinality(outcome.steps)] > 1e12 THEN
        outcome := freshet_internal.end_step(outcome, 0);
    END IF;
    outcome.error_code := CASE WHEN state = '54000' AND message LIKE 'array size%' THEN 'CHANGE_TOO_LARGE' ELSE code END;
    outcome.error_state := state;
    outcome.error_detail := concat_ws(': ', message, nullif(detail, ''));
END
$$;

-- Times a rule's action, and counts its rows, from the actions on either side of it.
CREATE OR REPLACE FUNCTION freshet_internal.trace_action(view_id bigint, step integer, written regclass, opening boolean)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    outcome freshet_internal.refresh_outcome := current_setting('freshet.outcome_')::freshet_internal.refresh_outcome;
    touched bigint := pg_stat_get_xact_tuples_inserted(written) + pg_stat_get_xact_tuples_deleted(written);
BEGIN
    IF opening THEN
        outcome := freshet_internal.begin_step(outcome, view_id, step);
        outcome.step_rows[cardinality(outcome.steps)] := touched;
    ELSE
        outcome := freshet_internal.end_step(outcome, touched - outcome.step_rows[cardinality(outcome.steps)]);
    END IF;
    PERFORM set_config('freshet.outcome_', outcome::text, true);
END
$$;

-- Planning costs more than running when a commit has changed a few rows, so those get plans that are cached, and that
-- use an index however small the table was when they were made. Anything else is planned for its real size.
CREATE OR REPLACE FUNCTION freshet_internal.plan_steps(few_rows boolean) RETURNS text
LANGUAGE sql
RETURN set_config('enable_seqscan', (NOT few_rows)::text, true)
    || set_config('plan_cache_mode', CASE WHEN few_rows THEN 'force_generic_plan' ELSE 'force_custom_plan' END, true);

-- Whether a table has an index that refuses a duplicate at once. Rows that exchange values cannot then be updated in turn.
CREATE OR REPLACE FUNCTION freshet_internal.has_immediate_index(relation regclass) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM pg_catalog.pg_index WHERE indrelid = relation AND indimmediate AND (indisunique OR indisexclusion));
END
$$;

-- A statement that writes never has a parallel plan, but a function that it reads from can. Being STABLE, this one reads
-- with its caller's snapshot. The first argument gives the type of the rows.
CREATE OR REPLACE FUNCTION freshet_internal.in_parallel(anyelement, query text) RETURNS SETOF anyelement
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY EXECUTE query;
END
$$;

-- For columns that GROUP BY cannot take, and a scalar subquery's one row. PostgreSQL has its own only from 16.
CREATE OR REPLACE FUNCTION freshet_internal.first_of(anyelement, anyelement) RETURNS anyelement
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE AS 'SELECT $1';

CREATE OR REPLACE AGGREGATE freshet_internal.any_value(anyelement) (
    SFUNC = freshet_internal.first_of, COMBINEFUNC = freshet_internal.first_of, STYPE = anyelement, PARALLEL = SAFE);

-- To as many places as its argument has, which is how stddev rounds.
CREATE OR REPLACE FUNCTION freshet_internal.square_root(variance numeric) RETURNS numeric
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN coalesce(round(sqrt(round(variance, scale(variance) + 30)), scale(variance)), variance);

-- Drops a view's routines, the types of its held changes and the views that they use, whichever of them exist.
CREATE OR REPLACE PROCEDURE freshet_internal.drop_program(view_id bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    prefix text := format('freshet_internal.view_%s_', view_id);
    statement text;
BEGIN
    EXECUTE format('DROP VIEW IF EXISTS %1$sstages_fast, %1$sstages_complete', prefix);
    EXECUTE format('DROP FUNCTION IF EXISTS %1$srefresh, %1$srefresh_with_plans, %1$srefresh_in_stages, %1$srefresh_in_locale,'
        ' %1$srefresh_at_commit, %1$srefresh_reads, %1$srefresh_writes, %1$sovertaken, %1$scorrection,'
        ' %1$sas_written, freshet_internal.correct(%1$sresult)', prefix);
    FOR statement IN
        SELECT format('DROP %s freshet_internal.%I', CASE relkind WHEN 'v' THEN 'VIEW' ELSE 'TYPE' END, relname)
        FROM pg_class
        WHERE relnamespace = 'freshet_internal'::regnamespace AND relkind IN ('v', 'c')
          AND relname BETWEEN format('view_%s_f', view_id)::name AND format('view_%s_i', view_id)::name
          AND relname ~ format('^view_%s_(fresh|from|held)_', view_id)
        ORDER BY relname
    LOOP
        EXECUTE statement;
    END LOOP;
END
$$;

-- The paths of SEARCH and CYCLE clauses are stored in row types of the view's own.
CREATE OR REPLACE PROCEDURE freshet_internal.provide_row_type(name text, fields text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF to_regtype(name) IS NULL THEN
        EXECUTE format('CREATE TYPE %s AS (%s)', name, fields);
    END IF;
END
$$;

CREATE OR REPLACE PROCEDURE freshet_internal.drop_unused_row_types(view_id bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    unused regtype;
BEGIN
    FOR unused IN
        SELECT t.oid FROM pg_type t
        WHERE t.typnamespace = 'freshet_internal'::regnamespace
            AND t.typname BETWEEN format('view_%s_query_row_0', view_id)::name AND format('view_%s_query_row_g', view_id)::name
            AND NOT EXISTS (SELECT FROM pg_depend
                            WHERE refclassid = 'pg_type'::regclass AND refobjid IN (t.oid, t.typarray) AND deptype = 'n')
        ORDER BY t.oid DESC
    LOOP
        EXECUTE format('DROP TYPE %s', unused);
    END LOOP;
END
$$;
