-- CALL freshet.refresh.

-- A caller keeps a view's turn until its transaction ends, so only a writer may take one that writers wait for.
-- For anyone else, this gives the views that have nothing to refresh, and refuses the rest.
CREATE OR REPLACE FUNCTION freshet_internal.views_to_pass_over(view_ids bigint[], methods text[]) RETURNS bigint[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    passed bigint[] := '{}';
    closed bigint;
BEGIN
    FOR i IN 1 .. cardinality(view_ids) LOOP
        closed := freshet_internal.commit_view_closed_to_caller(view_ids[i]);
        CONTINUE WHEN closed IS NULL;
        IF methods[i] IS DISTINCT FROM 'COMPLETE' AND NOT EXISTS (SELECT FROM freshet_internal.stale_views(view_ids[i:i])) THEN
            passed := passed || view_ids[i];
        ELSE
            RAISE EXCEPTION 'permission denied to refresh materialized view %', freshet_internal.display_name(view_ids[i])
                USING ERRCODE = 'insufficient_privilege', DETAIL = format(
                    'INSUFFICIENT_PRIVILEGE (ORA-01031): the writers of %s, which is refreshed on commit, would wait for this transaction.',
                    freshet_internal.display_name(closed)),
                HINT = 'Refresh it through the service, or as a role that may write to one of that view''s tables.';
        END IF;
    END LOOP;
    RETURN passed;
END
$$;

CREATE OR REPLACE PROCEDURE freshet_internal.record_call(
    view_id bigint, requested text, caller text, started timestamptz, outcome freshet_internal.refresh_outcome)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    INSERT INTO freshet_catalog.run (
        view_id, view_name, kind, requested_method, requested_by, status, started_at, finished_at, program_id,
        method, reason, inserts, updates, deletes, steps, step_rows, step_ms, step_plans, as_of)
    SELECT v.id, freshet_internal.display_name(v.id), 'REFRESH', coalesce(requested, v.refresh_method), caller, 'SUCCEEDED',
        started, clock_timestamp(), v.program_id, outcome.method, outcome.reason, outcome.inserts, outcome.updates,
        outcome.deletes, outcome.steps, outcome.step_rows, outcome.step_ms, array_replace(outcome.step_plans, NULL, ''),
        s.refreshed_at
    FROM freshet_catalog.materialized_view v JOIN freshet_catalog.view_state s ON s.view_id = v.id WHERE v.id = record_call.view_id;
END
$$;

-- Refreshes one view and records the run.
CREATE OR REPLACE FUNCTION freshet_internal.refresh_on_call(view_id bigint, method text, caller text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    started timestamptz := clock_timestamp();
    outcome freshet_internal.refresh_outcome;
    view record;
BEGIN
    SELECT v.refresh_method, v.maintenance, v.program_id INTO STRICT view FROM freshet_catalog.materialized_view v WHERE v.id = view_id;
    method := coalesce(method, view.refresh_method);
    -- In the middle of a statement that writes to one of its tables, only the query itself gives the view's rows. The
    -- statement's entries come afterwards, so every refresh up to the commit's has to be complete as well.
    IF EXISTS (SELECT FROM freshet_catalog.log_reader r
               WHERE r.view_id = refresh_on_call.view_id AND freshet_internal.is_mid_statement(r.log_id))
    THEN
        PERFORM set_config('freshet.unsettled_' || view_id, 'on', true), freshet_internal.mark_view_due(view_id);
    END IF;
    IF view.maintenance = 'PLAIN' THEN
        outcome := freshet_internal.refresh_nothing(method, false);
    ELSE
        outcome := freshet_internal.run_program(
            view_id, CASE WHEN view.program_id < 0 AND freshet_internal.is_recovered(view_id)
                               OR current_setting('freshet.unsettled_' || view_id, true) = 'on' THEN 'COMPLETE' ELSE method END, false);
    END IF;
    IF outcome.error_state IS NOT NULL THEN
        -- A DROP … CASCADE or a suspension has taken the view's query, and only the service can bind it again.
        IF outcome.error_code IS NULL AND to_regclass(format('freshet_internal.view_%s_query', view_id)) IS NULL THEN
            SELECT o.code, o.detail || ' Refresh the view through the service.' INTO outcome.error_code, outcome.error_detail
            FROM freshet_internal.view_obstacles(view_id) o LIMIT 1;
        END IF;
        PERFORM freshet_internal.raise_failure(view_id, outcome);
    END IF;
    CALL freshet_internal.record_call(view_id, method, caller, started, outcome);
END
$$;

-- The part of freshet.refresh that runs as Freshet. It takes the caller's search path, which it cannot see itself.
CREATE OR REPLACE FUNCTION freshet.refresh_in_path(list text, method text, path name[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    ids bigint[] := ARRAY(
        SELECT freshet_internal.find_view(item[1], path) FROM regexp_matches(list, '((?:"[^"]*"|[^",])+)', 'g') item);
    methods text[] := CASE
        WHEN upper(method) IN ('FAST', 'COMPLETE', 'FORCE') THEN array_fill(upper(method), ARRAY[cardinality(ids)])
        ELSE ARRAY(SELECT CASE lower(letter) WHEN 'f' THEN 'FAST' WHEN 'c' THEN 'COMPLETE' WHEN 'a' THEN 'COMPLETE'
                          WHEN '?' THEN 'FORCE' ELSE '' END
                   FROM unnest(string_to_array(method, NULL)) letter) END;
    caller text := 'sql:' || freshet_internal.caller();
    passed bigint[];
    sources bigint[];
BEGIN
    IF ids = '{}' OR '' = ANY (methods) OR cardinality(methods) > cardinality(ids) THEN
        RAISE EXCEPTION 'cannot refresh % by the method %', quote_nullable(list), quote_nullable(method)
            USING ERRCODE = 'invalid_parameter_value',
                  HINT = 'Name views with commas between them, and give a letter for each: f (fast), c (complete) or ? (force).';
    END IF;
    -- A view is computed from what its real-time sources store, so they come first, each by its own method.
    FOR i IN REVERSE cardinality(ids) .. 1 LOOP
        sources := ARRAY(SELECT id FROM unnest(freshet_internal.real_time_sources(ids[i])) id WHERE id <> ALL (ids[:i]));
        IF sources <> '{}' THEN
            methods := ARRAY(SELECT methods[place] FROM generate_series(1, cardinality(ids)) place);
            methods := methods[:i - 1] || array_fill(NULL::text, ARRAY[cardinality(sources)]) || methods[i:];
            ids := ids[:i - 1] || sources || ids[i:];
        END IF;
    END LOOP;
    passed := freshet_internal.views_to_pass_over(ids, methods);
    PERFORM freshet_internal.lock_views(ARRAY(SELECT unnest(ids) EXCEPT SELECT unnest(passed)));
    FOR i IN 1 .. cardinality(ids) LOOP
        IF ids[i] = ANY (passed) THEN
            CALL freshet_internal.record_call(ids[i], methods[i], caller, clock_timestamp(),
                ROW('FAST', 'No change is pending.', NULL, NULL, NULL, 0, 0, 0, '{}', '{}', '{}', '{}'));
        ELSE
            PERFORM freshet_internal.refresh_on_call(ids[i], methods[i], caller);
        END IF;
    END LOOP;
END
$$;

CREATE OR REPLACE PROCEDURE freshet.refresh(list text, method text DEFAULT NULL)
LANGUAGE sql
BEGIN ATOMIC
    SELECT freshet.refresh_in_path(list, method, current_schemas(false));
END;
