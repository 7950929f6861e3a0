-- Views by name.

-- A view is present while its relation shows its result, or is the plain view that freshet.define made of it.
CREATE OR REPLACE VIEW freshet_internal.view_name AS
SELECT s.view_id, s.relation, coalesce(n.nspname::text, s.last_schema) AS schema_name,
       coalesce(c.relname::text, s.last_name) AS name, c.oid IS NOT NULL AS present
FROM freshet_catalog.view_state s
LEFT JOIN LATERAL (
    SELECT c.oid, c.relname, c.relnamespace FROM pg_class c
    WHERE c.oid = s.relation AND (
        EXISTS (SELECT FROM pg_rewrite r JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
                WHERE r.ev_class = c.oid
                    AND d.refobjid::bigint = to_regclass('freshet_internal.view_' || s.view_id || '_result')::bigint OFFSET 0)
        OR EXISTS (SELECT FROM pg_trigger t WHERE t.tgrelid = c.oid AND t.tgname = 'freshet_refuse_rows' AND t.tgnargs = 1 OFFSET 0))
    LIMIT 1) c ON true
LEFT JOIN pg_namespace n ON n.oid = c.relnamespace;

-- Every request asks one of these three. A function keeps its plans, even behind a pooler.
CREATE OR REPLACE FUNCTION freshet_internal.view_called(in_schema name, called name) RETURNS SETOF bigint
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN QUERY
    SELECT s.view_id
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace JOIN freshet_catalog.view_state s ON s.relation = c.oid
    WHERE n.nspname = in_schema AND c.relname = called LIMIT 1;
    IF NOT FOUND THEN
        RETURN QUERY
        SELECT v.view_id FROM freshet_internal.view_name v
        WHERE v.schema_name::name = in_schema AND v.name::name = called LIMIT 1;
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION freshet_internal.edition_of(in_schema name, called name)
RETURNS TABLE (view_id bigint, schema_name name, name name, stamp text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN QUERY
    SELECT v.id, in_schema, called, concat_ws(' ', v.version, v.program_id, v.created_at)
    FROM freshet_catalog.materialized_view v WHERE v.id = (SELECT freshet_internal.view_called(in_schema, called));
END
$$;

CREATE OR REPLACE FUNCTION freshet_internal.state_of_view(id bigint)
RETURNS TABLE (schema_name text, name text, present boolean, refreshed_at timestamptz, completely_refreshed_at timestamptz)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN QUERY
    SELECT n.schema_name, n.name, n.present, s.refreshed_at, s.completely_refreshed_at
    FROM freshet_internal.view_name n JOIN freshet_catalog.view_state s USING (view_id)
    WHERE s.view_id = id;
END
$$;

CREATE OR REPLACE FUNCTION freshet_internal.display_name(view_id bigint) RETURNS text
LANGUAGE sql STABLE
RETURN (SELECT format('%I.%I', n.schema_name, n.name) FROM freshet_internal.view_name n WHERE n.view_id = display_name.view_id);

-- A name with no schema is looked for along the path. A database that was loaded from a schema-only dump is recovered first.
CREATE OR REPLACE FUNCTION freshet_internal.find_view(name text, path name[]) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    parts text[] := parse_ident(name);
    schemas text[] := CASE cardinality(parts) WHEN 1 THEN path::text[] WHEN 2 THEN parts[1:1] END;
    id bigint;
BEGIN
    FOR attempt IN 1 .. 2 LOOP
        SELECT n.view_id INTO id FROM freshet_internal.view_name n
        WHERE n.name = parts[cardinality(parts)] AND n.schema_name = ANY (schemas)
        ORDER BY array_position(schemas, n.schema_name) LIMIT 1;
        IF FOUND THEN
            RETURN id;
        END IF;
        CALL freshet_internal.recover();
    END LOOP;
    RAISE EXCEPTION 'materialized view % does not exist', btrim(find_view.name)
        USING ERRCODE = 'undefined_table', DETAIL = 'VIEW_NOT_FOUND (ORA-12003)';
END
$$;
