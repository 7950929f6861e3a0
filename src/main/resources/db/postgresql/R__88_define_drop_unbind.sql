-- The procedures that migrations call. Without Freshet's catalog, every view that they define stays a plain view.
-- Each takes the caller's search path as the default of its last argument, since it cannot see that itself.

CREATE OR REPLACE FUNCTION freshet_internal.has_catalog() RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN to_regclass('freshet_catalog.sql_definition') IS NOT NULL;

-- The qualified names that a name may stand for, in the order of the path.
CREATE OR REPLACE FUNCTION freshet_internal.names_for(name text, path name[]) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    parts name[] := parse_ident(name);
BEGIN
    IF parts IS NULL OR cardinality(parts) > 2 THEN
        RAISE EXCEPTION '% is no name, or has more parts than a schema and a name', quote_nullable(name)
            USING ERRCODE = 'invalid_name', DETAIL = 'INVALID_NAME';
    END IF;
    RETURN ARRAY(SELECT format('%I.%I', schema, parts[cardinality(parts)])
                 FROM unnest(CASE cardinality(parts) WHEN 1 THEN path ELSE parts[1:1] END) schema WHERE schema !~ '^pg_');
END
$$;

CREATE OR REPLACE FUNCTION freshet_internal.relation_for(name text, path name[]) RETURNS regclass
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT c.oid FROM unnest(freshet_internal.names_for(name, path)) WITH ORDINALITY candidate (name, place)
        JOIN pg_class c ON c.relname = (parse_ident(candidate.name))[2]::name
        JOIN pg_namespace n ON n.oid = c.relnamespace AND n.nspname = (parse_ident(candidate.name))[1]::name
        ORDER BY place LIMIT 1);

-- Refuses what no service would take. The service checks the rest, and reports it in freshet.views.
CREATE OR REPLACE PROCEDURE freshet_internal.check_options(options jsonb)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    field record;
BEGIN
    IF jsonb_typeof(options) <> 'object' THEN
        RAISE EXCEPTION 'the options must be a JSON object' USING ERRCODE = 'invalid_parameter_value', DETAIL = 'MALFORMED_REQUEST';
    END IF;
    FOR field IN
        SELECT given.key, given.value, known.type, known.choices
        FROM jsonb_each(options) given LEFT JOIN (VALUES
            ('refreshMethod', 'string', '{FAST,COMPLETE,FORCE}'::text[]), ('refreshOn', 'string', '{DEMAND,COMMIT}'),
            ('build', 'string', '{IMMEDIATE,DEFERRED}'), ('timeZone', 'string', NULL), ('createLogs', 'boolean', NULL),
            ('realTime', 'boolean', NULL),
            ('searchPath', 'array', NULL), ('indexes', 'array', NULL), ('checks', 'array', NULL), ('schedule', 'object', NULL))
            known (key, type, choices) USING (key)
    LOOP
        IF field.type IS NULL THEN
            RAISE EXCEPTION 'there is no option %', field.key USING ERRCODE = 'invalid_parameter_value', DETAIL = 'UNKNOWN_FIELD';
        ELSIF jsonb_typeof(field.value) <> field.type OR upper(field.value #>> '{}') <> ALL (field.choices) THEN
            RAISE EXCEPTION '% must be %, not %', field.key,
                coalesce('one of ' || array_to_string(field.choices, ', '), 'a JSON ' || field.type), field.value
                USING ERRCODE = 'invalid_parameter_value', DETAIL = 'INVALID_VALUE';
        ELSIF field.key IN ('searchPath', 'checks') AND field.value @? 'strict $[*] ? (@.type() != "string")' THEN
            RAISE EXCEPTION '% must hold only strings, not %', field.key, field.value
                USING ERRCODE = 'invalid_parameter_value', DETAIL = 'INVALID_VALUE';
        END IF;
    END LOOP;
END
$$;

CREATE OR REPLACE PROCEDURE freshet.define(
    name text, query text, options jsonb DEFAULT '{}', path name[] DEFAULT current_schemas(false))
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target text := (freshet_internal.names_for(name, path))[1];
    existing regclass := freshet_internal.relation_for(coalesce(target, name), '{}');
    caller name := coalesce(nullif(current_setting('role'), 'none')::name, session_user);
    given jsonb;
    view_id bigint;
BEGIN
    IF target IS NULL OR (parse_ident(target))[1] IN ('freshet', 'freshet_catalog', 'freshet_internal') THEN
        RAISE EXCEPTION 'no schema of yours has been selected to create % in', name USING ERRCODE = 'invalid_schema_name';
    ELSIF coalesce(query, '') !~ '\S' THEN
        RAISE EXCEPTION 'the query of % is empty', target USING ERRCODE = 'syntax_error', DETAIL = 'INVALID_QUERY';
    END IF;
    options := jsonb_strip_nulls(coalesce(options, '{}'));
    CALL freshet_internal.check_options(options);
    given := jsonb_build_object('createLogs', true, 'searchPath', ARRAY(SELECT quote_ident(s) FROM unnest(path) s WHERE s !~ '^pg_'))
        || options || jsonb_build_object('query', CASE getdatabaseencoding() WHEN 'UTF8' THEN ltrim(query, chr(65279)) ELSE query END);
    IF freshet_internal.has_catalog() THEN
        CALL freshet_internal.recover();
        view_id := freshet_internal.view_for(ARRAY[target]);
    END IF;
    IF view_id IS NOT NULL THEN
        IF freshet_internal.define_in_place(view_id, given) THEN
            RETURN;
        END IF;
        CALL freshet_internal.dismantle(view_id);
    ELSIF existing IS NOT NULL AND existing NOT IN (SELECT relation FROM freshet_internal.plain_view) THEN
        RAISE EXCEPTION 'another relation is already called %', target USING ERRCODE = 'duplicate_table', DETAIL = 'NAME_IN_USE (ORA-00955)',
            HINT = 'Drop it first. The service can adopt a native materialized view.';
    ELSIF EXISTS (SELECT FROM freshet_internal.plain_view p WHERE p.relation = existing AND p.definition = given) THEN
        RETURN;
    END IF;
    CALL freshet_internal.make_plain_view(target, given);
    IF caller <> current_user THEN
        EXECUTE format('GRANT SELECT ON %s TO %I WITH GRANT OPTION', target, caller);
    END IF;
    IF freshet_internal.has_catalog() THEN
        CALL freshet_internal.register_plain_view(view_id, target::regclass, given);
        -- An ejected view goes to the role that defined it, if Freshet's role can give it away.
        INSERT INTO freshet_catalog.view_origin
        SELECT s.view_id, caller FROM freshet_catalog.view_state s
        WHERE s.relation = target::regclass AND caller <> current_user AND pg_has_role(caller, 'USAGE')
            AND has_schema_privilege(caller, s.last_schema, 'CREATE')
        ON CONFLICT DO NOTHING;
    END IF;
END
$$;

CREATE OR REPLACE PROCEDURE freshet.drop(name text, path name[] DEFAULT current_schemas(false))
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    existing regclass := freshet_internal.relation_for(name, path);
    view_id bigint;
BEGIN
    IF freshet_internal.has_catalog() THEN
        CALL freshet_internal.recover();
        view_id := freshet_internal.view_for(CASE WHEN existing IS NULL THEN freshet_internal.names_for(name, path) ELSE ARRAY[existing::text] END);
    END IF;
    IF view_id IS NOT NULL THEN
        CALL freshet_internal.drop_view(view_id);
    ELSIF existing IN (SELECT relation FROM freshet_internal.plain_view) THEN
        EXECUTE format('DROP VIEW %s', existing);
    ELSE
        RAISE EXCEPTION 'materialized view % does not exist', name USING ERRCODE = 'undefined_table', DETAIL = 'VIEW_NOT_FOUND (ORA-12003)';
    END IF;
END
$$;

CREATE OR REPLACE PROCEDURE freshet.unbind(name text, path name[] DEFAULT current_schemas(false))
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target regclass := freshet_internal.relation_for(name, path);
    family oid[];
    plain record;
BEGIN
    IF target IS NULL THEN
        RAISE EXCEPTION 'relation % does not exist', name USING ERRCODE = 'undefined_table', DETAIL = 'TABLE_NOT_FOUND (ORA-00942)';
    END IF;
    -- A change to a table reaches its partitions and children, and its parents' triggers and readers reach it.
    WITH RECURSIVE related (id, direction) AS (
        VALUES (target::oid, 'up'), (target::oid, 'down')
        UNION
        SELECT CASE direction WHEN 'up' THEN inhparent ELSE inhrelid END, direction
        FROM related JOIN pg_inherits ON id = CASE direction WHEN 'up' THEN inhrelid ELSE inhparent END)
    SELECT array_agg(DISTINCT id) INTO family FROM related;
    IF freshet_internal.has_catalog() THEN
        CALL freshet_internal.recover();
        CALL freshet_internal.release_tables(family);
    END IF;
    FOR plain IN
        SELECT * FROM freshet_internal.plain_view WHERE relation::oid IN (SELECT freshet_internal.views_reading(family)) ORDER BY relation
    LOOP
        CALL freshet_internal.unbind_plain_view(plain.relation, plain.definition);
    END LOOP;
END
$$;

-- A definition runs as Freshet's role, so neither the schema's grant nor a default privilege may open these.
-- The comment shows that it has been done, and that any grant since was made on purpose.
DO $$
DECLARE
    routine regprocedure;
BEGIN
    FOR routine IN
        SELECT oid FROM pg_proc
        WHERE pronamespace = 'freshet'::regnamespace AND proname IN ('define', 'drop', 'unbind') AND obj_description(oid, 'pg_proc') IS NULL
    LOOP
        CALL freshet_internal.close_routine(routine);
        EXECUTE format('COMMENT ON PROCEDURE %s IS %L', routine, 'Freshet: for migrations. It takes a grant of its own.');
    END LOOP;
    REVOKE ALL ON PROCEDURE freshet.define, freshet.drop, freshet.unbind FROM PUBLIC;
END
$$;
