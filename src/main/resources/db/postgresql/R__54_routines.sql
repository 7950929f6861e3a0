-- Makes a view's routines from its steps, which a view's script therefore states only once.
--
--   refresh             runs every step in turn. That is right wherever its statements share a snapshot.
--   refresh_with_plans  also records each step's plan.
--   refresh_in_locale   is for a caller whose locale is not the view's. Setting that reads files, which the others are spared.
--   refresh_at_commit   has only the steps that a commit of a sound view needs. See R__61_quick_commit.sql.
--   refresh_in_stages   is for a caller at READ COMMITTED, where each statement of a function has its own snapshot.
--
-- A step's effect says what becomes of its result:
--
--   calls        It selects one call of a function, whose value goes into the target if there is one. It has no plan.
--   runs         Nothing: it is a utility statement, and has no plan.
--   writes       It changes stored rows.
--   assigns      Its one row goes into the target variables.
--   holds        Its rows go into the target, an array that later steps read.
--   settles      For a real-time view's result alone. Its one row has the rows lost, those gained, the groups to hold in the
--                target, and the number of groups that it merged.
--   refuses      A row, of an error code and its detail, fails the refresh.
--   compares     It makes the target table equal to a query, and gives the number of rows that it wrote.

CREATE OR REPLACE FUNCTION freshet_internal.step(
    number integer, purpose text, effect text, sql text,
    target text DEFAULT NULL, guard text DEFAULT NULL, explained text DEFAULT NULL)
RETURNS freshet_internal.step LANGUAGE sql IMMUTABLE
RETURN (number, translate(purpose, E'\r\n', '  '), effect, btrim(sql, E' \n'), target, guard, explained)::freshet_internal.step;

CREATE OR REPLACE FUNCTION freshet_internal.held_type(view_id bigint, variable text) RETURNS text
LANGUAGE sql STABLE
RETURN format('freshet_internal.view_%s_%s', view_id, replace(variable, '$', '_'));

-- Held rows live in the backend's memory, so this many are refused rather than risked.
CREATE OR REPLACE FUNCTION freshet_internal.most_held_rows() RETURNS integer LANGUAGE sql IMMUTABLE RETURN 6000000;

CREATE OR REPLACE FUNCTION freshet_internal.statement_of(view_id bigint, step freshet_internal.step) RETURNS text
LANGUAGE sql STABLE
RETURN CASE (step).effect
    WHEN 'holds' THEN format(E'SELECT ROW(row$.*)::%s FROM (\n      %s\n    ) row$ LIMIT %s',
        freshet_internal.held_type(view_id, (step).target), (step).sql, freshet_internal.most_held_rows())
    ELSE (step).sql END;

-- One expression, where an IF would make two. A backend caches a plan for each expression that it has run, and goes through
-- them all whenever any session makes or drops a table, so fewer keep the next refresh quick.
CREATE OR REPLACE FUNCTION freshet_internal.tracing_code(call text) RETURNS text
LANGUAGE sql STABLE
RETURN format('    outcome$ := CASE WHEN traced$ THEN freshet_internal.%s ELSE outcome$ END;', call);

-- The PL/pgSQL that runs steps, each under its guard. Given a method, they run only for that.
CREATE OR REPLACE FUNCTION freshet_internal.code_of(
    view_id bigint, steps freshet_internal.step[], method text DEFAULT NULL, with_plans boolean DEFAULT false,
    timed boolean DEFAULT true) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $function$
    SELECT coalesce(string_agg(concat_ws(E'\n',
        format('  -- %s. %s', s.number, s.purpose),
        '  IF ' || condition || ' THEN',
        CASE WHEN timed THEN
            freshet_internal.tracing_code(format('begin_step(outcome$, %s, %s)', view_id, s.number)) END,
        CASE WHEN with_plans AND s.effect NOT IN ('calls', 'runs') THEN format(
'    FOR line$ IN EXPLAIN %s
    LOOP
      outcome$ := freshet_internal.add_plan_line(outcome$, line$);
    END LOOP;', coalesce(s.explained, s.sql)) END,
        CASE s.effect
            -- Plans that were cached for a commit of a few rows do not suit more than 200.
            WHEN 'holds' THEN format(
'    %1$s := ARRAY(%2$s);
    IF cardinality(%1$s) > 200 THEN
      IF cardinality(%1$s) = %3$s THEN
        refusal$ := ''CHANGE_TOO_LARGE'';
        RAISE EXCEPTION ''The change reaches %3$s rows, too many for a fast refresh to hold.'';
      END IF;
      line$ := freshet_internal.plan_steps(false);
    END IF;', s.target, freshet_internal.statement_of(view_id, s), freshet_internal.most_held_rows())
            WHEN 'settles' THEN format(
'    %s
    INTO lost$, gained$, %s, rows$;
    IF rows$ = %s THEN
      RAISE EXCEPTION ''The change reaches too many groups.'';
    END IF;', s.sql, s.target, freshet_internal.most_held_rows())
            WHEN 'refuses' THEN format(
'    %s
    INTO refusal$, line$;
    IF FOUND THEN
      RAISE EXCEPTION USING MESSAGE = line$;
    END IF;', s.sql)
            WHEN 'compares' THEN format(E'    %s\n    INTO rows$;', s.sql)
            -- An assignment needs no executor.
            WHEN 'calls' THEN format('    %s := %s;', coalesce(s.target, 'line$'), substr(s.sql, length('SELECT ') + 1))
            ELSE format(E'    %s%s;\n    GET DIAGNOSTICS rows$ = ROW_COUNT;', s.sql, E'\n    INTO ' || s.target) END,
        CASE WHEN timed THEN freshet_internal.tracing_code(format('end_step(outcome$, %s)',
            CASE s.effect WHEN 'holds' THEN format('cardinality(%s)', s.target) WHEN 'refuses' THEN '0' WHEN 'calls' THEN '1' ELSE 'rows$' END)) END,
        CASE WHEN condition IS NOT NULL THEN '  END IF;' END), E'\n\n' ORDER BY s.number) || E'\n\n', '')
    FROM unnest(steps) s,
        nullif(concat_ws(' AND ', 'method$ = ' || quote_literal(method), '(' || s.guard || ')'), '') condition
$function$;

-- Layers can fail on a value that the query never evaluates. Their writes are then undone, and the closing steps fill
-- the result from the query. A table's constraint stands.
CREATE OR REPLACE FUNCTION freshet_internal.attempt_code(code text) RETURNS text
LANGUAGE sql STABLE
RETURN format(
'  IF method$ = ''COMPLETE'' THEN BEGIN
%s  EXCEPTION WHEN data_exception OR cardinality_violation OR integrity_constraint_violation OR sql_routine_exception
      OR external_routine_exception OR plpgsql_error OR program_limit_exceeded OR internal_error THEN
    GET STACKED DIAGNOSTICS line$ = TABLE_NAME;
    IF line$ <> '''' THEN
      RAISE;
    END IF;
    unfilled$ := SQLSTATE;
    outcome$ := freshet_internal.abandon_step(outcome$);
  END; END IF;

', code);

-- A program's own variables, after those that every routine has.
CREATE OR REPLACE FUNCTION freshet_internal.with_common(variables freshet_internal.variable[]) RETURNS freshet_internal.variable[]
LANGUAGE sql IMMUTABLE
RETURN ARRAY[('outcome$', 'freshet_internal.refresh_outcome', 'NULL'), ('rows$', 'bigint', 'NULL'), ('line$', 'text', 'NULL'),
    ('refusal$', 'text', 'NULL'), ('unfilled$', 'text', 'NULL'), ('traced$', 'boolean', 'true'),
    ('no_limit$', 'bigint', 'NULL')]::freshet_internal.variable[] || variables;

-- The declarations of some variables, and of the rows that some steps hold.
CREATE OR REPLACE FUNCTION freshet_internal.declarations(
    view_id bigint, variables freshet_internal.variable[], steps freshet_internal.step[]) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $function$
    SELECT concat(E'DECLARE\n',
        (SELECT string_agg(format(E'  %s %s%s;\n', v.name, v.type, ' := ' || nullif(v.initial, 'NULL')), '') FROM unnest(variables) v),
        (SELECT string_agg(DISTINCT format(E'  %s %s[] := ''{}'';\n', s.target, freshet_internal.held_type(view_id, s.target)), '')
         FROM unnest(steps) s WHERE s.effect IN ('holds', 'settles')))
$function$;

-- An overloaded name needs the types of its arguments too.
CREATE OR REPLACE PROCEDURE freshet_internal.create_private_function(name text, heading text, body text, arguments text DEFAULT '')
LANGUAGE plpgsql AS $procedure$
BEGIN
    EXECUTE format('CREATE FUNCTION %s%s LANGUAGE plpgsql AS %L', name, heading, E'\n#variable_conflict use_column\n' || body);
    EXECUTE format('REVOKE ALL ON FUNCTION %s%s FROM PUBLIC', name, arguments);
END
$procedure$;

CREATE OR REPLACE PROCEDURE freshet_internal.create_function(view_id bigint, part text, heading text, body text)
LANGUAGE plpgsql AS $procedure$
BEGIN
    CALL freshet_internal.create_private_function(format('freshet_internal.view_%s_%s', view_id, part), heading, body);
END
$procedure$;

-- These shape to_char and to_tsvector, so they stay as they were when the view was made.
CREATE OR REPLACE FUNCTION freshet_internal.with_locale(settings text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN settings || ' SET lc_monetary FROM CURRENT SET lc_numeric FROM CURRENT SET lc_time FROM CURRENT'
    || ' SET default_text_search_config FROM CURRENT SET timezone_abbreviations FROM CURRENT';

CREATE OR REPLACE FUNCTION freshet_internal.planner_settings() RETURNS text
LANGUAGE sql IMMUTABLE
-- Steps change these. Naming them here makes PostgreSQL put the caller's own back afterwards.
RETURN ' SET plan_cache_mode = auto SET enable_seqscan = on SET enable_mergejoin = on'
    || ' SET jit = off SET parallel_setup_cost = 30000 SET join_collapse_limit = 20 SET from_collapse_limit = 20'
    -- At the default, the planner hashes a whole table to join it with a change a twentieth of its size.
    || ' SET cpu_tuple_cost = 0.03';

CREATE OR REPLACE FUNCTION freshet_internal.locale() RETURNS text
LANGUAGE sql STABLE
RETURN concat_ws(' ', current_setting('lc_monetary'), current_setting('lc_numeric'), current_setting('lc_time'),
                 current_setting('default_text_search_config'), current_setting('timezone_abbreviations'));

-- The code returns true if it finds a row that has crossed a boundary of the clock since as_of$.
CREATE OR REPLACE PROCEDURE freshet_internal.create_clock_check(view_id bigint, settings text, code text)
LANGUAGE plpgsql AS $procedure$
BEGIN
    CALL freshet_internal.create_function(view_id, 'overtaken',
        '(as_of$ timestamptz) RETURNS boolean STABLE ' || freshet_internal.with_locale(settings)
        || ' SET plan_cache_mode = force_custom_plan SET jit = off',
        concat(E'BEGIN\n', code, E'RETURN false;\nEND'));
END
$procedure$;

-- A routine reports a failure as its outcome, with its work undone. A commit keeps no run, so its steps are not traced.
CREATE OR REPLACE PROCEDURE freshet_internal.create_routine(
    view_id bigint, part text, settings text, declarations text, code text, consumed text[])
LANGUAGE plpgsql AS $procedure$
BEGIN
    CALL freshet_internal.create_function(view_id, part,
        '(requested$ text, explaining$ boolean, at_commit$ boolean DEFAULT false) RETURNS freshet_internal.refresh_outcome '
        || CASE part WHEN 'refresh' THEN settings ELSE freshet_internal.with_locale(settings) END
        || freshet_internal.planner_settings() || format(' SET application_name = ''freshet view %s''', view_id),
        format(
'%sBEGIN
traced$ := NOT at_commit$;
BEGIN
%sEXCEPTION WHEN OTHERS OR query_canceled OR assert_failure THEN
  GET STACKED DIAGNOSTICS line$ = PG_EXCEPTION_DETAIL;
  outcome$ := freshet_internal.fail_step(outcome$, refusal$, SQLSTATE, SQLERRM, line$);
END;
outcome$.method := method$;
outcome$.reason := reason$;
outcome$.inserts := %s;
outcome$.updates := %s;
outcome$.deletes := %s;
RETURN outcome$;
END', declarations, code, consumed[1], consumed[2], consumed[3]));
END
$procedure$;

-- The opening steps always run, and choose a method. The fast or the complete ones follow, and then the closing ones.
-- A closing step with a guard is for layers that could not be filled. A view with no fast refresh has no stages.
CREATE OR REPLACE PROCEDURE freshet_internal.create_routines(
    view_id bigint, settings text, variables freshet_internal.variable[], consumed text[],
    opening freshet_internal.step[], fast freshet_internal.step[], complete freshet_internal.step[],
    closing freshet_internal.step[], stages freshet_internal.stage[], at_commit integer[])
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $procedure$
DECLARE
    with_plans boolean;
    filling text;
    commit_steps freshet_internal.step[] := ARRAY(SELECT s FROM unnest(opening || fast || closing) s WHERE s.number = ANY (at_commit));
BEGIN
    variables := freshet_internal.with_common(variables);
    FOREACH with_plans IN ARRAY '{false, true}'::boolean[] LOOP
        filling := freshet_internal.code_of(view_id, complete, NULL, with_plans);
        CALL freshet_internal.create_routine(
            view_id, CASE WHEN with_plans THEN 'refresh_with_plans' ELSE 'refresh' END, settings,
            freshet_internal.declarations(view_id, variables, fast),
            concat(
                CASE WHEN NOT with_plans THEN format(
'  IF explaining$ THEN
    RETURN freshet_internal.view_%1$s_refresh_with_plans(requested$, true);
  ELSIF freshet_internal.locale() <> %2$L THEN
    RETURN freshet_internal.view_%1$s_refresh_in_locale(requested$, at_commit$);
  END IF;

', view_id, freshet_internal.locale()) END,
                freshet_internal.code_of(view_id, opening, NULL, with_plans),
                freshet_internal.code_of(view_id, fast, 'FAST', with_plans),
                CASE WHEN cardinality(stages) = 0 THEN filling ELSE freshet_internal.attempt_code(filling) END,
                freshet_internal.code_of(view_id, closing, NULL, with_plans)),
            consumed);
    END LOOP;
    CALL freshet_internal.create_function(view_id, 'refresh_in_locale',
        '(requested$ text, at_commit$ boolean) RETURNS freshet_internal.refresh_outcome' || freshet_internal.with_locale(''),
        format('BEGIN RETURN freshet_internal.view_%s_refresh(requested$, false, at_commit$); END', view_id));
    IF cardinality(stages) > 0 THEN
        CALL freshet_internal.create_stages(view_id, variables, opening || fast, stages);
        CALL freshet_internal.create_complete_rule(view_id, complete);
        CALL freshet_internal.create_quick_commit(view_id, settings, variables, commit_steps);
        CALL freshet_internal.create_routine(
            view_id, 'refresh_in_stages', settings, freshet_internal.declarations(view_id, variables, '{}'),
            freshet_internal.staged_code(view_id, variables, opening, closing, stages), consumed);
    END IF;
END
$procedure$;

-- Plans each step without running it, so that the server refuses any that it cannot run. Call it under the view's settings.
CREATE OR REPLACE PROCEDURE freshet_internal.rehearse(
    view_id bigint, variables freshet_internal.variable[], steps freshet_internal.step[])
LANGUAGE plpgsql AS $procedure$
BEGIN
    EXECUTE 'DO ' || quote_literal(concat(
        E'#variable_conflict use_column\n',
        freshet_internal.declarations(view_id, freshet_internal.with_common(variables), steps), 'BEGIN ',
        (SELECT string_agg(DISTINCT E'FOR line$ IN EXPLAIN\n' || planned || E'\nLOOP END LOOP;', '')
         FROM unnest(steps) s, unnest(ARRAY[freshet_internal.statement_of(view_id, s), s.explained]) planned
         WHERE s.effect NOT IN ('calls', 'runs')),
        ' END'));
END
$procedure$;
