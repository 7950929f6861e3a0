-- The forms that an entry takes. A plain one has one row's old and new values in columns, and may leave a long value
-- out. A batch has arrays of the images of several rows, and stands for an entry for each.

-- False until the upgrade from a release that had only plain entries has reached the log.
CREATE OR REPLACE FUNCTION freshet_internal.holds_batches(log_id bigint) RETURNS boolean
LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM pg_attribute WHERE attrelid = to_regclass('freshet_internal.log_' || log_id::text) AND attname = 'batch_size');

-- LZ4 makes a batch a third of its size, and saves its writer time. The server's other method would cost more than it saves.
-- A batch that fits a page stays in the table, which spares its writer and its readers the TOAST index.
CREATE OR REPLACE PROCEDURE freshet_internal.set_batch_storage(entries regclass)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    EXECUTE format('ALTER TABLE %1$s ALTER old_rows SET %2$s, ALTER new_rows SET %2$s, SET (toast_tuple_target = 8160)', entries, (
        SELECT CASE WHEN 'lz4' = ANY (enumvals) THEN 'COMPRESSION lz4' ELSE 'STORAGE EXTERNAL' END
        FROM pg_settings WHERE name = 'default_toast_compression'));
END
$$;

-- The SQL for how many entries a row e of a log stands for.
CREATE OR REPLACE FUNCTION freshet_internal.entry_count(log_id bigint) RETURNS text
LANGUAGE sql STABLE
RETURN CASE WHEN freshet_internal.holds_batches(log_id) THEN 'coalesce(e.batch_size, 1)' ELSE '1' END;

CREATE OR REPLACE FUNCTION freshet_internal.digest_of(bytea) RETURNS bytea
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN sha256($1);

CREATE OR REPLACE FUNCTION freshet_internal.digest_of(text) RETURNS bytea
LANGUAGE sql STABLE STRICT PARALLEL SAFE
RETURN sha256(convert_to($1, getdatabaseencoding()));

CREATE OR REPLACE FUNCTION freshet_internal.digest_of(json) RETURNS bytea
LANGUAGE sql STABLE STRICT PARALLEL SAFE
RETURN freshet_internal.digest_of($1::text);

CREATE OR REPLACE FUNCTION freshet_internal.digest_of(jsonb) RETURNS bytea
LANGUAGE sql STABLE STRICT PARALLEL SAFE
RETURN freshet_internal.digest_of($1::text);

-- A long value that an update left as it was, and that its entry therefore has only as a digest. The value is still in
-- the table, or else is the old value of a later entry. Whoever has the digest has been shown the entry.
-- A refresh requires it. The first argument gives its type.
CREATE OR REPLACE FUNCTION freshet_internal.long_value(
    INOUT value anyelement, log_id bigint, entry tid, slot integer, digest bytea, required boolean)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
DECLARE
    source record;
    search text;
BEGIN
    -- A domain of the caller's would have its check run as Freshet.
    IF pg_typeof(value) <> ALL ('{text, varchar, bytea, json, jsonb}'::regtype[]) THEN
        RAISE EXCEPTION 'no long value has the type %', pg_typeof(value) USING ERRCODE = 'datatype_mismatch';
    END IF;
    SELECT c.relation, min(a.attname::text) FILTER (WHERE logged.slot = long_value.slot) AS name, string_agg(format(
               ' AND t.%I::%4$s %2$s coalesce(e.old_%3$s, e.new_%3$s)::%4$s', a.attname, freshet_internal.equality_of(a.atttypid, 'btree'),
               logged.slot, format_type((freshet_internal.base_type(a.atttypid, -1)).type_id, -1)),
               '') FILTER (WHERE a.attnum = ANY (k.conkey)) AS same_key
    INTO source
    FROM freshet_catalog.log_capture c
    CROSS JOIN freshet_internal.logged_columns(c.log_id, c.relation) logged
    JOIN pg_attribute a ON a.attrelid = c.relation AND a.attnum = logged.number
    LEFT JOIN pg_constraint k ON k.conrelid = c.relation AND k.contype = 'p'
    WHERE c.log_id = long_value.log_id GROUP BY c.relation;
    IF source.name IS NOT NULL THEN
        search := format(
            'SELECT t.%1$I FROM freshet_internal.log_%2$s e, %3$s t WHERE e.ctid = $1 AND e.elided[%4$s] = $2
             AND freshet_internal.digest_of(t.%1$I) = $2',
            source.name, log_id, source.relation, slot);
    END IF;
    value := NULL;
    IF search || source.same_key IS NOT NULL THEN
        EXECUTE search || source.same_key || ' LIMIT 1' INTO value USING entry, digest;
    END IF;
    IF value IS NULL THEN
        EXECUTE format('SELECT old_%1$s FROM freshet_internal.log_%2$s WHERE digests @> ARRAY[$1] AND digests[%1$s] = $1 LIMIT 1', slot, log_id)
        INTO value USING digest;
    END IF;
    -- The table's key has changed since the entry was made.
    IF value IS NULL AND required AND search IS NOT NULL THEN
        EXECUTE search || ' LIMIT 1' INTO value USING entry, digest;
    END IF;
    IF value IS NULL AND required THEN
        RAISE EXCEPTION 'a long value that the log on % refers to is gone', source.relation USING ERRCODE = 'data_exception';
    END IF;
END
$$;

-- The readers of a log's mlog$_ view call it.
GRANT EXECUTE ON FUNCTION freshet_internal.long_value TO PUBLIC;
