-- What a read of a real-time view does where there is no usable correction: it runs the view's query, bound or not.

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

-- The readers of a real-time view call it.
GRANT EXECUTE ON FUNCTION freshet_internal.query_rows TO PUBLIC;
