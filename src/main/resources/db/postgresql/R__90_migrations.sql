-- What freshet.define, freshet.drop and freshet.unbind do to Freshet's catalog, its built views and its logs.

-- The view that has the first of some qualified names.
CREATE OR REPLACE FUNCTION freshet_internal.view_for(names text[]) RETURNS bigint
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT n.view_id FROM freshet_internal.view_name n, format('%I.%I', n.schema_name, n.name) qualified
        WHERE qualified = ANY (names) AND (n.present OR to_regclass(qualified) IS NULL)
        ORDER BY array_position(names, qualified), n.present DESC LIMIT 1);

-- The views whose queries read some relations.
CREATE OR REPLACE FUNCTION freshet_internal.views_bound_to(relations oid[]) RETURNS bigint[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN ARRAY(
    SELECT DISTINCT substring(c.relname FROM '[0-9]+')::bigint
    FROM freshet_internal.views_reading(relations) reader (id) JOIN pg_class c ON c.oid = reader.id
    WHERE c.relnamespace = 'freshet_internal'::regnamespace AND c.relname ~ '^view_[0-9]+_(query$|from_)' ORDER BY 1);

-- The routine of a view that is still plain.
CREATE OR REPLACE FUNCTION freshet_internal.refresh_nothing(method text, with_plans boolean) RETURNS freshet_internal.refresh_outcome
LANGUAGE sql IMMUTABLE
RETURN ROW('COMPLETE', 'Until it is built, the view runs its query at each read.', NULL, NULL, NULL, 0, 0, 0,
           '{}', '{}', '{}', '{}')::freshet_internal.refresh_outcome;

-- Waits for a view's turn. A writer may be waiting for it too, with the table in hand, so writers are held first,
-- from the bottom up as a commit reaches the views.
CREATE OR REPLACE PROCEDURE freshet_internal.take_turn(view_id bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    maintained bigint;
BEGIN
    FOR maintained IN
        WITH RECURSIVE under (id, depth) AS (
            SELECT s.view_id, 0 FROM freshet_catalog.view_state s WHERE s.view_id = take_turn.view_id AND s.on_commit
            UNION
            SELECT s.view_id, u.depth + 1
            FROM under u JOIN freshet_catalog.view_source source ON source.view_id = u.id
            JOIN freshet_catalog.view_state s ON s.view_id = source.source_id AND s.on_commit)
        SELECT id FROM under GROUP BY id ORDER BY max(depth) DESC, id
    LOOP
        PERFORM freshet_internal.hold_writers(maintained);
    END LOOP;
    EXECUTE format('LOCK TABLE freshet_internal.view_%s_turn IN EXCLUSIVE MODE', view_id);
END
$$;

-- Locks a view as its readers do: the plain views above it, then itself, and only then its storage. LOCK TABLE would go
-- on to every table under them.
CREATE OR REPLACE PROCEDURE freshet_internal.hold_readers(view_id bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    statements text[] := ARRAY(
        WITH RECURSIVE above (id, depth) AS (
            SELECT n.relation::oid, 0 FROM freshet_internal.view_name n WHERE n.view_id = hold_readers.view_id AND n.present
            UNION
            SELECT r.ev_class, a.depth + 1
            FROM above a CROSS JOIN freshet_internal.dependents_of(a.id, 'pg_rewrite') rule (id)
            JOIN pg_rewrite r ON r.oid = rule.id AND r.ev_class <> a.id
            JOIN pg_class c ON c.oid = r.ev_class AND c.relkind = 'v' AND c.relnamespace <> 'freshet_internal'::regnamespace
            WHERE a.depth < 100)
        SELECT format('ALTER VIEW %s OWNER TO %s', c.oid::regclass, c.relowner::regrole)
        FROM above JOIN pg_class c ON c.oid = above.id
        WHERE pg_has_role(c.relowner, 'USAGE') AND has_schema_privilege(c.relnamespace, 'USAGE')
        GROUP BY c.oid ORDER BY max(depth) DESC, c.oid);
BEGIN
    CALL freshet_internal.run_all(statements);
END
$$;

-- Drops the plain views through which a view reads its tables. Its rows stay.
CREATE OR REPLACE PROCEDURE freshet_internal.drop_bindings(view_id bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    statements text[] := ARRAY(
        SELECT format('DROP VIEW IF EXISTS %s CASCADE', oid::regclass) FROM pg_class
        WHERE relnamespace = 'freshet_internal'::regnamespace AND relkind = 'v'
            AND relname BETWEEN format('view_%s_f', view_id)::name AND format('view_%s_r', view_id)::name
            AND relname ~ '^view_[0-9]+_(query$|from_|fresh_)');
BEGIN
    CALL freshet_internal.run_all(statements);
    DELETE FROM freshet_internal.commit_due d WHERE d.xid = pg_current_xact_id() AND d.view_id = drop_bindings.view_id;
END
$$;

CREATE OR REPLACE FUNCTION freshet_internal.query_by_present_names(view freshet_catalog.materialized_view) RETURNS text
LANGUAGE sql SET search_path = pg_catalog, pg_temp
RETURN CASE WHEN to_regclass(format('freshet_internal.view_%s_query', (view).id)) IS NULL THEN (view).renamed_query
            WHEN NOT EXISTS (SELECT FROM freshet_internal.moved_names((view).id)) THEN freshet_internal.renamed_query(
                format('freshet_internal.view_%s_query', (view).id)::regclass,
                format(E'SELECT * FROM (\n%s\n) query', (view).query), (view).search_path::name[]) END;

-- Has a built view let go of what it reads. The service binds and refreshes it again, and then the views above it.
CREATE OR REPLACE PROCEDURE freshet_internal.unbind_view(view_id bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    view freshet_catalog.materialized_view;
    name text := (SELECT n.relation::text FROM freshet_internal.view_name n WHERE n.view_id = unbind_view.view_id AND n.present);
    definition jsonb;
BEGIN
    CALL freshet_internal.take_turn(view_id);
    SELECT * INTO view FROM freshet_catalog.materialized_view WHERE id = view_id AND maintenance <> 'PLAIN';
    IF NOT FOUND THEN
        RETURN;
    END IF;
    view.renamed_query := freshet_internal.query_by_present_names(view);
    -- No service has seen a recovered view's database, so none may ever come.
    IF freshet_internal.is_recovered(view_id) AND name IS NOT NULL THEN
        CALL freshet_internal.dismantle(view_id);
        definition := jsonb_strip_nulls(jsonb_build_object(
            'query', view.query, 'renamedQuery', view.renamed_query, 'searchPath', ARRAY(SELECT quote_ident(unnest(view.search_path)))));
        CALL freshet_internal.make_plain_view(name, definition);
        CALL freshet_internal.register_plain_view(view_id, name::regclass, NULL);
        RETURN;
    END IF;
    UPDATE freshet_catalog.materialized_view SET renamed_query = view.renamed_query, version = version + 1 WHERE id = view_id;
    -- The tables may be others when it is bound again, and it may then make their logs.
    UPDATE freshet_catalog.view_state s SET logged_tables = '{}' WHERE s.view_id = view.id;
    CALL freshet_internal.drop_bindings(view_id);
    WITH RECURSIVE above (id) AS (
        SELECT unbind_view.view_id UNION SELECT s.view_id FROM above JOIN freshet_catalog.view_source s ON s.source_id = above.id)
    INSERT INTO freshet_catalog.view_rebuild SELECT id FROM above
    -- An update, so that a rebuild that is just ending waits, and then finds the view unbound.
    ON CONFLICT ON CONSTRAINT view_rebuild_pkey DO UPDATE SET view_id = excluded.view_id;
END
$$;

CREATE OR REPLACE PROCEDURE freshet_internal.remove_capture(log_id bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
BEGIN
    EXECUTE format('DROP FUNCTION IF EXISTS %1$s_trigger, %1$s_capture CASCADE; TRUNCATE %1$s',
                   'freshet_internal.log_' || log_id);
    DELETE FROM freshet_internal.log_gap g WHERE g.log_id = remove_capture.log_id;
END
$$;

-- Drops those of some logs that Freshet made, that no view reads, and that nothing of the user's depends on.
CREATE OR REPLACE PROCEDURE freshet_internal.drop_unread_logs(log_ids bigint[])
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    log record;
BEGIN
    FOR log IN
        SELECT l.id, c.oracle_view FROM freshet_catalog.log l JOIN freshet_catalog.log_capture c ON c.log_id = l.id
        WHERE l.id = ANY (log_ids) AND l.implicit ORDER BY l.id FOR UPDATE OF l
    LOOP
        CONTINUE WHEN EXISTS (SELECT FROM freshet_catalog.log_reader WHERE log_id = log.id)
            OR EXISTS (SELECT FROM freshet_internal.views_over(log.oracle_view));
        CALL freshet_internal.remove_capture(log.id);
        EXECUTE format('DROP TABLE %1$s CASCADE; DROP TYPE IF EXISTS %1$s_image', 'freshet_internal.log_' || log.id);
        DELETE FROM freshet_catalog.log l WHERE l.id = log.id;
    END LOOP;
END
$$;

-- Drops a view's drafts, its program and its layers. Its result, its turn and its place in its logs stay.
CREATE OR REPLACE PROCEDURE freshet_internal.drop_machinery(view_id bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    draft bigint;
    statements text[];
BEGIN
    CALL freshet_internal.take_turn(view_id);
    FOR draft IN SELECT d.view_id FROM freshet_catalog.view_draft d WHERE d.replaces = drop_machinery.view_id LOOP
        CALL freshet_internal.drop_view(draft);
    END LOOP;
    CALL freshet_internal.hold_readers(view_id);
    statements := ARRAY(
        SELECT format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass) FROM pg_trigger
        WHERE tgfoid = 'freshet_internal.mark_due'::regproc AND tgname::text = 'view_' || view_id)
        || (SELECT p.drop_statements FROM freshet_catalog.materialized_view v JOIN freshet_catalog.program p ON p.id = v.program_id
            WHERE v.id = view_id);
    CALL freshet_internal.run_all(statements);
    CALL freshet_internal.drop_bindings(view_id);
END
$$;

CREATE OR REPLACE PROCEDURE freshet_internal.drop_view(view_id bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    prefix text := format('freshet_internal.view_%s_', view_id);
    readers text := (
        SELECT string_agg(freshet_internal.display_name(s.view_id), ', ') FROM freshet_catalog.view_source s
        WHERE s.source_id = drop_view.view_id AND s.view_id NOT IN (SELECT d.view_id FROM freshet_catalog.view_draft d));
    shown regclass := (SELECT n.relation FROM freshet_internal.view_name n WHERE n.view_id = drop_view.view_id AND n.present);
    logs bigint[];
BEGIN
    IF readers IS NOT NULL THEN
        RAISE EXCEPTION '% is read by %', freshet_internal.display_name(view_id), readers
            USING ERRCODE = 'dependent_objects_still_exist', DETAIL = 'VIEW_IN_USE', HINT = 'Drop those views first.';
    END IF;
    CALL freshet_internal.drop_machinery(view_id);
    IF shown IS NOT NULL THEN
        EXECUTE format('DROP VIEW %s', shown);
    END IF;
    WITH own AS (
        UPDATE freshet_catalog.log l SET implicit = true FROM freshet_catalog.log_capture c
        WHERE c.log_id = l.id AND c.relation IN (to_regclass(prefix || 'result'), to_regclass(prefix || 'moment')) RETURNING l.id
    ), members AS (
        DELETE FROM freshet_catalog.member_reader m WHERE m.view_id = drop_view.view_id
    ), read AS (
        DELETE FROM freshet_catalog.log_reader r WHERE r.view_id = drop_view.view_id OR r.log_id IN (TABLE own) RETURNING r.log_id)
    SELECT ARRAY(TABLE own UNION TABLE read) INTO logs;
    CALL freshet_internal.drop_unread_logs(logs);
    EXECUTE format('DROP TABLE IF EXISTS %1$sresult, %1$smoment, %1$sturn', prefix);
    CALL freshet_internal.drop_unused_row_types(view_id);
    DELETE FROM freshet_catalog.view_state s WHERE s.view_id = drop_view.view_id;
    DELETE FROM freshet_catalog.materialized_view WHERE id = view_id;
END
$$;

-- Readies a view to become plain. The views above it let go, since they will not find its rows in its storage.
CREATE OR REPLACE PROCEDURE freshet_internal.dismantle(view_id bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    above bigint;
BEGIN
    CALL freshet_internal.take_turn(view_id);
    FOR above IN
        SELECT id FROM freshet_catalog.materialized_view v
        WHERE (dismantle.view_id = ANY (v.source_ids) OR v.id = ANY (freshet_internal.views_bound_to(
                   ARRAY(SELECT s.relation::oid FROM freshet_catalog.view_state s WHERE s.view_id = dismantle.view_id))))
            AND v.id <> dismantle.view_id ORDER BY id
    LOOP
        CALL freshet_internal.unbind_view(above);
    END LOOP;
    CALL freshet_internal.drop_machinery(view_id);
END
$$;

-- Says whether a definition leaves a view's rows as they are. The service then changes any option that differs.
CREATE OR REPLACE FUNCTION freshet_internal.define_in_place(view_id bigint, definition jsonb) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    view freshet_catalog.materialized_view := (SELECT v FROM freshet_catalog.materialized_view v WHERE id = view_id);
    last jsonb := (SELECT d.definition FROM freshet_catalog.sql_definition d WHERE d.view_id = view.id);
    shown regclass := (SELECT n.relation FROM freshet_internal.view_name n WHERE n.view_id = view.id AND n.present);
BEGIN
    IF view.maintenance = 'PLAIN' THEN
        RETURN EXISTS (SELECT FROM freshet_internal.plain_view p
                       WHERE p.relation = shown AND p.definition = define_in_place.definition);
    ELSIF shown IS NULL
        OR to_regclass(format('freshet_internal.view_%s_query', view.id)) IS NULL
            AND view.id NOT IN (SELECT r.view_id FROM freshet_catalog.view_rebuild r)
        OR (definition -> 'query', definition -> 'searchPath') IS DISTINCT FROM (last -> 'query', last -> 'searchPath')
            AND (definition ->> 'query', freshet_internal.path_of(definition)) <> (view.query, view.search_path::name[])
    THEN
        RETURN false;
    ELSIF definition IS DISTINCT FROM last THEN
        CALL freshet_internal.await_service(view.id, definition);
    END IF;
    RETURN true;
END
$$;

CREATE OR REPLACE PROCEDURE freshet_internal.await_service(view_id bigint, definition jsonb)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    DELETE FROM freshet_catalog.sql_definition d WHERE d.view_id = await_service.view_id;
    INSERT INTO freshet_catalog.sql_definition (view_id, definition, due_at) VALUES (view_id, definition, now());
END
$$;

-- Enters a plain view in the catalog: a new one if the id is NULL, or else one that has been dismantled. With no
-- definition, its stored one stands. Its tables have no columns yet, and are there for whatever locks a view.
CREATE OR REPLACE PROCEDURE freshet_internal.register_plain_view(view_id bigint, relation regclass, definition jsonb)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = warning AS $$
DECLARE
    number bigint := coalesce(view_id, freshet_internal.next_number('freshet_catalog.view_number'));
BEGIN
    EXECUTE format('CREATE TABLE IF NOT EXISTS %1$sturn (); CREATE TABLE IF NOT EXISTS %1$sresult (); CREATE VIEW %1$squery AS SELECT',
                   format('freshet_internal.view_%s_', number));
    -- The empty program, which no release has to replace.
    INSERT INTO freshet_catalog.program (id, layout, create_statements, drop_statements, source_views, generator)
    OVERRIDING SYSTEM VALUE VALUES (-number, '', '{}', '{}', '{}', 2147483647)
    ON CONFLICT (id) DO UPDATE SET drop_statements = '{}', source_views = '{}', generator = excluded.generator;
    INSERT INTO freshet_catalog.materialized_view AS v VALUES (
        number, 1, '', '{}', current_setting('TimeZone'), 'FORCE', 'IMMEDIATE', true, '{}', NULL, -number,
        'freshet_internal', 'refresh_nothing', 'PLAIN', NULL, '{}', now())
    ON CONFLICT (id) DO UPDATE SET
        version = v.version + 1, renamed_query = NULL, program_id = excluded.program_id, routine_name = excluded.routine_name,
        maintenance = 'PLAIN', complete_only_reason = NULL, source_ids = '{}';
    UPDATE freshet_catalog.materialized_view
    SET query = definition ->> 'query', search_path = freshet_internal.path_of(definition),
        time_zone = coalesce(definition ->> 'timeZone', time_zone), create_logs = (definition -> 'createLogs')::boolean,
        refresh_method = upper(coalesce(definition ->> 'refreshMethod', 'FORCE'))
    WHERE id = number AND definition IS NOT NULL;
    INSERT INTO freshet_catalog.view_state (view_id, relation, last_schema, last_name)
    SELECT number, c.oid, n.nspname, c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = relation
    ON CONFLICT ON CONSTRAINT view_state_pkey DO UPDATE SET
        relation = excluded.relation, last_schema = excluded.last_schema, last_name = excluded.last_name,
        refreshed_at = NULL, completely_refreshed_at = NULL, obstacle_code = NULL, obstacle_detail = NULL;
    DELETE FROM freshet_catalog.view_rebuild r WHERE r.view_id = number;
    DELETE FROM freshet_catalog.view_suspension s WHERE s.view_id = number;
    CALL freshet_internal.await_service(number, definition);
END
$$;

-- Takes everything of Freshet's off some tables, and leaves word for the service to put it back.
CREATE OR REPLACE PROCEDURE freshet_internal.release_tables(tables oid[])
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    logs bigint[] := ARRAY(
        SELECT l.id FROM freshet_catalog.log l JOIN freshet_catalog.log_capture c ON c.log_id = l.id
        WHERE c.relation::oid = ANY (tables) AND NOT l.suspended ORDER BY l.id FOR NO KEY UPDATE OF l);
    view freshet_catalog.materialized_view;
    log freshet_catalog.log_capture;
BEGIN
    FOR view IN
        SELECT * FROM freshet_catalog.materialized_view v
        WHERE v.maintenance <> 'PLAIN' AND (v.id = ANY (freshet_internal.views_bound_to(tables))
            OR v.id IN (SELECT view_id FROM freshet_catalog.log_reader WHERE log_id = ANY (logs)))
        ORDER BY v.id DESC
    LOOP
        IF view.id IN (SELECT view_id FROM freshet_catalog.view_draft) THEN
            CALL freshet_internal.drop_view(view.id);
        ELSE
            CALL freshet_internal.unbind_view(view.id);
            INSERT INTO freshet_catalog.view_suspension
            SELECT id, unnest(logs) FROM freshet_catalog.materialized_view WHERE id = view.id AND maintenance <> 'PLAIN'
            ON CONFLICT DO NOTHING;
        END IF;
    END LOOP;
    FOR log IN SELECT * FROM freshet_catalog.log_capture WHERE log_id = ANY (logs) ORDER BY log_id LOOP
        UPDATE freshet_catalog.log_column s SET name = a.attname, number = a.attnum
        FROM freshet_internal.logged_columns(log.log_id, log.relation) c JOIN pg_attribute a ON a.attnum = c.number
        WHERE s.log_id = log.log_id AND s.slot = c.slot AND a.attrelid = log.relation;
        UPDATE freshet_catalog.log l SET suspended = true, table_schema = n.nspname, table_name = c.relname
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE l.id = log.log_id AND c.oid = log.relation;
        CALL freshet_internal.remove_capture(log.log_id);
        INSERT INTO freshet_catalog.log_resumption VALUES (log.log_id) ON CONFLICT DO NOTHING;
    END LOOP;
END
$$;

-- After a swap by renaming, the log of an unbound table goes by the name, as its views do.
CREATE OR REPLACE PROCEDURE freshet_internal.pass_log_to_namesake(log_id bigint)
LANGUAGE sql SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    UPDATE freshet_catalog.log_capture c SET relation = t.oid
    FROM freshet_catalog.log l
    JOIN pg_namespace n ON n.nspname = l.table_schema::name
    JOIN pg_class t ON t.relnamespace = n.oid AND t.relname = l.table_name::name AND t.relkind IN ('r', 'p')
    WHERE l.id = pass_log_to_namesake.log_id AND c.log_id = l.id AND l.suspended
        AND NOT EXISTS (SELECT FROM freshet_catalog.log_capture taken WHERE taken.relation = t.oid);
END;
