-- Capture by statement, which logs a statement's rows in batches. A statement trigger misses writes through a parent,
-- takes in a child's rows, and fires after the table's other triggers, so it serves only a table that has none of those.

-- How a log should be captured: PLAIN while a program of an earlier release reads it, or else by ROW or by STATEMENT.
CREATE OR REPLACE FUNCTION freshet_internal.wanted_mode(log_id bigint) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    entries oid := to_regclass('freshet_internal.log_' || log_id);
    version integer := current_setting('server_version_num');
    -- A statement's rows wait in temporary files, and a limit on those must not fail it.
    room numeric := (
        SELECT min(CASE WHEN size ~ '^[0-9]+$' THEN size::numeric * 1024 ELSE pg_size_bytes(size) END)
        FROM (SELECT current_setting('temp_file_limit')
              UNION ALL
              SELECT split_part(setting, '=', 2) FROM pg_db_role_setting, unnest(setconfig) setting
              WHERE setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
                  AND starts_with(setting, 'temp_file_limit=')) limits (size)
        WHERE size ~ '^[0-9.]+ *([kMGT]?B)?$');
BEGIN
    IF NOT freshet_internal.holds_batches(log_id) OR EXISTS (
        SELECT FROM freshet_catalog.log_reader r
        JOIN freshet_catalog.materialized_view v ON v.id = r.view_id JOIN freshet_catalog.program p ON p.id = v.program_id
        WHERE r.log_id = wanted_mode.log_id AND p.generator = 1)
    THEN
        RETURN 'PLAIN';
    END IF;
    -- Earlier minor releases can leave a MERGE's rows out of a transition table.
    RETURN CASE WHEN version % 10000 >= coalesce(('[15:18]={18,14,10,4}'::integer[])[version / 10000], 0) AND EXISTS (
        SELECT FROM freshet_catalog.log_capture c JOIN pg_class t ON t.oid = c.relation
        WHERE c.log_id = wanted_mode.log_id AND t.relkind = 'r' AND NOT t.relhassubclass
            AND (room IS NULL OR room > greatest(2 ^ 30, 4 * t.relpages::bigint * current_setting('block_size')::integer))
            AND EXISTS (SELECT FROM freshet_catalog.log_column s WHERE s.log_id = c.log_id)
            AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = t.oid)
            AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = entries AND attname = 'part')
            AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = t.oid AND starts_with(attname, 'freshet$'))
            -- In tgtype, 2 stands for BEFORE and 28 for INSERT, DELETE and UPDATE.
            AND NOT EXISTS (SELECT FROM pg_trigger g
                            WHERE g.tgrelid = t.oid AND g.tgtype & 2 = 0 AND g.tgtype & 28 <> 0 AND NOT g.tgisinternal
                                AND g.tgfoid IS DISTINCT FROM freshet_internal.trigger_function(c.log_id)))
        THEN 'STATEMENT' ELSE 'ROW' END;
END
$$;

CREATE OR REPLACE FUNCTION freshet_internal.present_mode(log_id bigint) RETURNS text
LANGUAGE sql STABLE
RETURN coalesce((SELECT CASE WHEN m.by_statement THEN 'STATEMENT' ELSE 'ROW' END
                 FROM freshet_catalog.log_mode m WHERE m.log_id = present_mode.log_id), 'PLAIN');

-- The version of each of a table's rows in pg_attribute.
CREATE OR REPLACE FUNCTION freshet_internal.column_versions(relation oid) RETURNS text[]
LANGUAGE sql STABLE
RETURN ARRAY(SELECT xmin::text FROM pg_attribute WHERE attrelid = relation AND attnum > 0 ORDER BY attnum);

-- For each of those rows, a digest of whatever an ALTER or a GRANT could change in it.
CREATE OR REPLACE FUNCTION freshet_internal.column_digests(relation oid) RETURNS bigint[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN ARRAY(
        SELECT hashtextextended(ROW(
            a.attname, a.atttypid, a.atttypmod, a.attcollation, a.attnotnull, a.atthasmissing, a.attstattarget, a.attstorage,
            a.attcompression, a.attidentity, a.attgenerated, a.attacl, a.attoptions, d.oid)::text COLLATE "C", 0)
        FROM pg_attribute a LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
        WHERE a.attrelid = relation AND a.attnum > 0 ORDER BY a.attnum);
END
$$;

-- Whether a table may have had a parent since its columns were recorded. Gaining and losing one rewrites the catalog row
-- of each column that the two share, and leaves it as it was. So does renaming a column and renaming it back, so one such
-- column counts only beside a table that could have been that parent. A partition shares every column, and has its own
-- row rewritten too.
CREATE OR REPLACE FUNCTION freshet_internal.may_have_had_parent(relation oid, recorded freshet_catalog.log_mode, recorded_by xid)
RETURNS boolean LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    digests bigint[];
    rewritten name[];
    unexplained name[];
    together boolean;
    untouched bigint;
BEGIN
    IF freshet_internal.column_versions(relation) = recorded.column_versions THEN
        RETURN false;
    END IF;
    digests := freshet_internal.column_digests(relation);
    SELECT array_agg(attname) FILTER (WHERE changed), array_agg(attname) FILTER (WHERE changed AND same),
           count(*) FILTER (WHERE changed AND same) > count(DISTINCT xmin::text) FILTER (WHERE changed AND same),
           count(*) FILTER (WHERE NOT changed)
    INTO rewritten, unexplained, together, untouched
    FROM pg_attribute, LATERAL (SELECT xmin::text IS DISTINCT FROM recorded.column_versions[attnum] AS changed,
                                       digests[attnum] = recorded.column_digests[attnum] AS same) compared
    WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped;
    RETURN together
        OR untouched = 0 AND (SELECT xmin <> recorded.table_version FROM pg_class WHERE oid = relation)
        OR EXISTS (
            SELECT FROM pg_class parent
            WHERE parent.relkind IN ('r', 'f') AND parent.oid <> relation AND parent.relnatts > 0
                AND (parent.relhassubclass OR unexplained IS NOT NULL AND age(parent.xmin) BETWEEN 0 AND age(recorded_by))
                AND (SELECT bool_and(attname = ANY (CASE WHEN parent.relhassubclass THEN rewritten ELSE unexplained END))
                     FROM pg_attribute WHERE attrelid = parent.oid AND attnum > 0 AND NOT attisdropped));
END
$$;

-- Why statement triggers may have missed a write, or logged another table's.
CREATE OR REPLACE FUNCTION freshet_internal.statement_fault(log_id bigint, OUT code text, OUT detail text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    SELECT CASE
        WHEN t.relhassubclass THEN format('%s has had a change of inheritance: it gained a child that its log does not cover.', c.relation)
        WHEN EXISTS (SELECT FROM pg_inherits WHERE inhrelid = t.oid) THEN
            format('%s has become a partition or a child, and its log missed any write through its parent.', c.relation)
        WHEN freshet_internal.may_have_had_parent(t.oid, m, m.xmin) THEN
            format('%s may have been a partition or a child for a time, and written through its parent.', c.relation) END
    INTO detail
    FROM freshet_catalog.log_mode m JOIN freshet_catalog.log_capture c USING (log_id) JOIN pg_class t ON t.oid = c.relation
    WHERE m.log_id = statement_fault.log_id AND m.by_statement;
    IF detail IS NOT NULL THEN
        -- Where columns did change, that is certain, and a parent in the past is only a possibility.
        SELECT CASE WHEN t.relhassubclass
                        OR NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = t.oid)
                           AND freshet_internal.column_digests(t.oid) <> m.column_digests
                    THEN 'DEFINITION_CHANGED' ELSE 'CAPTURE_INTERRUPTED' END
        INTO code
        FROM freshet_catalog.log_mode m JOIN freshet_catalog.log_capture c USING (log_id) JOIN pg_class t ON t.oid = c.relation
        WHERE m.log_id = statement_fault.log_id;
    END IF;
END
$$;

CREATE OR REPLACE PROCEDURE freshet_internal.record_mode(log_id bigint, mode text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    DELETE FROM freshet_catalog.log_mode m WHERE m.log_id = record_mode.log_id;
    INSERT INTO freshet_catalog.log_mode
    SELECT c.log_id, mode = 'STATEMENT', t.xmin, freshet_internal.column_versions(t.oid), freshet_internal.column_digests(t.oid)
    FROM freshet_catalog.log_capture c JOIN pg_class t ON t.oid = c.relation WHERE c.log_id = record_mode.log_id AND mode <> 'PLAIN';
END
$$;

-- Takes note of ordinary changes to a table's columns, so that several of them are not taken for a fault.
CREATE OR REPLACE PROCEDURE freshet_internal.record_columns(log_id bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    UPDATE freshet_catalog.log_mode m
    SET table_version = t.xmin, column_versions = freshet_internal.column_versions(t.oid),
        column_digests = freshet_internal.column_digests(t.oid)
    FROM freshet_catalog.log_capture c JOIN pg_class t ON t.oid = c.relation
    WHERE m.log_id = record_columns.log_id AND c.log_id = m.log_id AND (freshet_internal.statement_fault(m.log_id)).code IS NULL;
END
$$;

-- Locks a table for a change of mode, which nobody has asked for. It waits only a moment, and a later sweep tries again.
CREATE OR REPLACE FUNCTION freshet_internal.try_lock(relation regclass, lock_mode text) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '50ms' AS $$
BEGIN
    EXECUTE format('LOCK TABLE ONLY %s IN %s MODE', relation, lock_mode);
    RETURN true;
EXCEPTION WHEN lock_not_available THEN
    RETURN false;
END
$$;

-- Names for a transition table's columns, by position: freshet$1 for column 1, and so on to the last logged one. Null where
-- the rows cannot be logged: the table has a child or a column of such a name, or has lost the row triggers that keep
-- logged columns as they are.
-- A writer's snapshot can be older than the triggers, and then shows neither kind.
CREATE OR REPLACE FUNCTION freshet_internal.column_aliases(log_id bigint, relation regclass, logged smallint[]) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (SELECT bool_or(tgnewtable IS NOT NULL)
            AND (count(tgqual) < 3 OR (SELECT relhassubclass FROM pg_class WHERE oid = relation)
                 OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = relation AND starts_with(attname, 'freshet$')))
        FROM pg_trigger WHERE tgrelid = relation AND tgfoid = freshet_internal.trigger_function(log_id))
    THEN
        RETURN NULL;
    END IF;
    -- has_column_privilege gives null for a dropped column, whatever the snapshot.
    RETURN (
        SELECT string_agg('freshet$' || number, ', ' ORDER BY number)
        FROM generate_series(1, (SELECT coalesce(max(n), 0) FROM unnest(logged) n)) number
        WHERE has_column_privilege(relation, number::smallint, 'SELECT') IS NOT NULL
        HAVING array_agg(number::smallint) @> logged);
END
$$;

-- The same, worked out when its caller is planned. Given as a constant, the table has that plan made again after any ALTER.
CREATE OR REPLACE FUNCTION freshet_internal.planned_aliases(log_id bigint, relation regclass, logged smallint[]) RETURNS text
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN freshet_internal.column_aliases(log_id, relation, logged);
END
$$;

-- The next rows of a cursor over images. The first argument gives their type.
CREATE OR REPLACE FUNCTION freshet_internal.fetch_images(anyelement, source refcursor, most integer)
RETURNS TABLE (image anyelement, fetched boolean) LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY EXECUTE pg_catalog.format('FETCH %s FROM %I', most, source);
END
$$;

-- Whether this session is in the middle of a statement that writes to a log's table, which is then ahead of its log.
CREATE OR REPLACE FUNCTION freshet_internal.is_mid_statement(log_id bigint) RETURNS boolean
LANGUAGE sql STABLE
RETURN coalesce(current_setting('freshet.writing_' || log_id::text, true) <> '', false);
