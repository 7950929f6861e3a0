-- Reading a real-time view. Its correction is a refresh that writes nothing: it gives the addresses of the stored rows
-- that the pending changes take away, and the rows that they add. Where there is no usable correction, the query runs.
-- Everything here is STABLE, and so reads with the snapshot of the reader's statement.

CREATE OR REPLACE FUNCTION freshet_internal.is_real_time(view_id bigint) RETURNS boolean
LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM freshet_catalog.view_real_time t WHERE t.view_id = is_real_time.view_id);

-- The real-time views that a view reads, directly or through one another, each after those under it.
CREATE OR REPLACE FUNCTION freshet_internal.real_time_sources(view_id bigint) RETURNS bigint[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN ARRAY(
        WITH RECURSIVE under (id, depth) AS (
            SELECT $1, 0
            UNION
            SELECT t.view_id, u.depth + 1
            FROM under u JOIN freshet_catalog.materialized_view v ON v.id = u.id
            JOIN freshet_catalog.view_real_time t ON t.view_id = ANY (v.source_ids))
        SELECT id FROM under WHERE depth > 0 GROUP BY id ORDER BY max(depth) DESC, id);
END
$$;

-- A view has no key in a schema-only dump, or to a snapshot that is older than it.
CREATE OR REPLACE FUNCTION freshet_internal.check_read_key(view_id bigint, given uuid) RETURNS void
LANGUAGE plpgsql STABLE AS $$
DECLARE
    wanted uuid := (SELECT read_key FROM freshet_catalog.view_real_time t WHERE t.view_id = $1);
BEGIN
    IF given IS DISTINCT FROM wanted
        OR wanted IS NULL AND to_regproc(format('freshet_internal.view_%s_as_written', view_id)) IS NULL
    THEN
        RAISE EXCEPTION 'permission denied for the rows of view %', view_id USING ERRCODE = 'insufficient_privilege';
    END IF;
END
$$;

-- What a real-time view calls first. The first argument gives the type of its stored rows. "lost" is sorted, and
-- "stamps" has the columns that only show the clock. It is not usable without the view's key.
CREATE OR REPLACE FUNCTION freshet_internal.correction(
    anyelement, view_id bigint, read_key uuid, OUT usable boolean, OUT lost tid[], OUT gained anyarray, OUT stamps anyelement)
LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET client_min_messages = error SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    found_one record;
BEGIN
    -- A domain of the caller's would have its check run as Freshet.
    IF pg_typeof($1) IS DISTINCT FROM to_regtype(format('freshet_internal.view_%s_result', view_id)) THEN
        RAISE EXCEPTION 'view % has no rows of the type %', view_id, pg_typeof($1) USING ERRCODE = 'datatype_mismatch';
    END IF;
    PERFORM FROM freshet_catalog.view_real_time t
    WHERE t.view_id = $2 AND t.read_key = $3 AND to_regproc(format('freshet_internal.view_%s_correction', t.view_id)) IS NOT NULL;
    IF FOUND THEN
        found_one := freshet_internal.correct($1);
        IF found_one.usable$ THEN
            usable := true;
            lost := found_one.lost$;
            gained := found_one.gained$;
            stamps := found_one.stamps$;
            RETURN;
        END IF;
    END IF;
    usable := false;
END
$$;

-- The same for a view that another reads. One that is not real-time is read as it is stored.
CREATE OR REPLACE FUNCTION freshet_internal.source_correction(
    anyelement, view_id bigint, OUT usable boolean, OUT lost tid[], OUT gained anyarray)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    given uuid := (SELECT t.read_key FROM freshet_catalog.view_real_time t WHERE t.view_id = $2);
BEGIN
    IF given IS NOT NULL THEN
        SELECT c.usable, c.lost, c.gained INTO usable, lost, gained FROM freshet_internal.correction($1, view_id, given) c;
    END IF;
    usable := coalesce(usable, true);
    lost := coalesce(lost, '{}');
    gained := coalesce(gained, '{}');
END
$$;

-- Whether a table under a view has been truncated or rewritten since the snapshot, to which it then looks empty.
CREATE OR REPLACE FUNCTION freshet_internal.has_newer_tables(view_id bigint) RETURNS boolean
LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM freshet_catalog.view_dependency d JOIN pg_class c ON c.oid = d.object
        WHERE d.view_id = $1 AND d.kind = 'table' AND CASE
            WHEN c.relkind = 'p' OR c.relhassubclass THEN freshet_internal.has_newer_members(c.oid)
            ELSE c.relfilenode IS DISTINCT FROM pg_relation_filenode(c.oid) AND c.relfilenode <> 0 END);
END
$$;

-- The same for a table's partitions or children. A query reads the partitions that exist now, whatever its snapshot.
CREATE OR REPLACE FUNCTION freshet_internal.has_newer_members(root oid) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    tree oid[] := freshet_internal.table_tree(root);
BEGIN
    RETURN EXISTS (SELECT FROM pg_class WHERE oid = ANY (tree) AND relfilenode <> coalesce(pg_relation_filenode(oid), 0))
        OR EXISTS (SELECT FROM pg_class WHERE oid = root AND relkind = 'p') AND NOT (
            SELECT array_agg(relid::oid) <@ tree AND array_agg(relid::oid) @> tree FROM pg_partition_tree(root));
END
$$;

CREATE OR REPLACE FUNCTION freshet_internal.catalog_versions(relations oid[]) RETURNS text[]
LANGUAGE sql STABLE
RETURN ARRAY(SELECT concat(xmin, ctid) FROM pg_class WHERE oid = ANY (relations)
             UNION ALL SELECT concat(xmin, ctid) FROM pg_attribute WHERE attrelid = ANY (relations) ORDER BY 1);

-- Whether a new snapshot would show other versions of some relations than these.
CREATE OR REPLACE FUNCTION freshet_internal.are_altered(relations oid[], versions text[]) RETURNS boolean
LANGUAGE plpgsql VOLATILE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (SELECT freshet_internal.catalog_versions(relations) <> versions);
END
$$;

-- For a query that is only text, once it has locked its tables: whether a migration has changed one since the snapshot.
CREATE OR REPLACE FUNCTION freshet_internal.has_locked_newer_tables() RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    locked oid[] := ARRAY(SELECT relation FROM pg_locks WHERE pid = pg_backend_pid() AND mode = 'AccessShareLock');
BEGIN
    RETURN freshet_internal.are_altered(locked, freshet_internal.catalog_versions(locked));
END
$$;

-- Being VOLATILE, it reads with a new snapshot at READ COMMITTED. The first argument gives the type of the rows.
CREATE OR REPLACE FUNCTION freshet_internal.with_new_snapshot(anyelement, query text) RETURNS SETOF anyelement
LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY EXECUTE query;
END
$$;

-- What a real-time view calls where its correction is not usable. The query itself would wait for a TRUNCATE and only
-- then take its snapshot, so after one this does too.
CREATE OR REPLACE FUNCTION freshet_internal.query_rows(view_id bigint, read_key uuid) RETURNS SETOF record
LANGUAGE plpgsql STABLE SECURITY DEFINER ROWS 100 SET search_path = pg_catalog, pg_temp SET client_min_messages = error AS $$
DECLARE
    prefix text := format('freshet_internal.view_%s_', view_id);
    row_type text := prefix || 'query';
    query text := format('SELECT * FROM %sas_written()', prefix);
    outdated boolean;
BEGIN
    PERFORM freshet_internal.check_read_key(view_id, read_key);
    -- A migration that this waits for may unbind the view.
    BEGIN
        EXECUTE format('SELECT FROM %squery LIMIT 0', prefix);
    EXCEPTION WHEN undefined_table THEN
        NULL;
    END;
    IF to_regproc(prefix || 'as_written') IS NOT NULL THEN
        outdated := freshet_internal.has_newer_tables(view_id);
    ELSE
        EXECUTE freshet_internal.unbound_query(view_id, 'LIMIT 0');
        outdated := freshet_internal.has_locked_newer_tables();
        query := freshet_internal.unbound_query(view_id, '');
        row_type := (SELECT s.relation FROM freshet_catalog.view_state s WHERE s.view_id = $1);
    END IF;
    IF outdated THEN
        query := format('SELECT * FROM freshet_internal.with_new_snapshot(NULL::%s, %L)', row_type, query);
    END IF;
    RETURN QUERY EXECUTE query;
END
$$;

-- While a migration or a suspension has a view unbound, its query is only text. This gives the statement that runs it.
-- The view keeps its former types meanwhile, and a cast to one of those must not round or cut a value. Columns go by name, since
-- a star may now stand for others. Being VOLATILE, this has the text from a migration that the reader waited for.
CREATE OR REPLACE FUNCTION freshet_internal.unbound_query(view_id bigint, ending text) RETURNS text
LANGUAGE plpgsql VOLATILE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (
        SELECT format('SELECT * FROM freshet_internal.under_settings(NULL::%s, %L, %L, %L)', s.relation,
                      format(E'SELECT %s FROM (SELECT * FROM (\n%s\n) query OFFSET 0) query WHERE %s %s',
                             shown.casts, coalesce(v.renamed_query, v.query), shown.checks, ending),
                      array_to_string(ARRAY(SELECT quote_ident(unnest('pg_catalog'::text || v.search_path || 'pg_temp'::text))), ', '),
                      v.time_zone)
        FROM freshet_catalog.materialized_view v JOIN freshet_catalog.view_state s ON s.view_id = v.id, LATERAL (
            SELECT string_agg(former, ', ' ORDER BY attnum) AS casts,
                   -- A real is written with too few digits to show that it was rounded.
                   string_agg(format('CASE WHEN %4$L OR query.%1$I::text <> %2$s::text THEN freshet_internal.check_fit(query.%1$I, %2$s, %3$L) ELSE true END',
                                     attname, former, format('%s.%I', s.relation, attname), atttypid = 'real'::regtype), ' AND ') AS checks
            FROM pg_attribute, format('query.%I::%s', attname, format_type(atttypid, atttypmod)) former
            WHERE attrelid = s.relation AND attnum > 0) shown
        WHERE v.id = $1);
END
$$;

-- True if a value is still equal to itself in a column's former type, and an error otherwise.
CREATE OR REPLACE FUNCTION freshet_internal.check_fit(given anyelement, shown anycompatible, column_name text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
DECLARE
    restored given%TYPE := shown;
BEGIN
    IF ARRAY[restored] OPERATOR(pg_catalog.<>) ARRAY[given] THEN
        RAISE EXCEPTION 'a value does not fit the former type of %', column_name USING ERRCODE = 'data_exception',
            HINT = 'The view takes its new types once its logs are resumed and the service has bound it again.';
    END IF;
    RETURN true;
END
$$;

-- Runs a query under the settings that a view pins. The first argument gives the type of the rows.
CREATE OR REPLACE FUNCTION freshet_internal.under_settings(anyelement, query text, path text, zone text) RETURNS SETOF anyelement
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY'
SET IntervalStyle = postgres SET extra_float_digits = 1 SET bytea_output = hex SET xmlbinary = base64
SET standard_conforming_strings = on SET transform_null_equals = off SET array_nulls = on AS $$
BEGIN
    PERFORM set_config('TimeZone', zone, true), set_config('search_path', path, true);
    RETURN QUERY EXECUTE query;
END
$$;

-- The readers of a real-time view call these.
GRANT EXECUTE ON FUNCTION freshet_internal.correction, freshet_internal.query_rows TO PUBLIC;
