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

-- The readers of a real-time view call it.
GRANT EXECUTE ON FUNCTION freshet_internal.correction TO PUBLIC;
