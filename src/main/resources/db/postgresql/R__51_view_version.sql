-- A short cut past the search for obstacles, for the usual case in which nothing has changed since the last one. Whatever
-- view_obstacles comes to read has to be added to view_version or to is_as_last_checked.

-- Whether a function or a view may have been replaced since the snapshot. Its fingerprint then describes what no longer runs.
CREATE OR REPLACE FUNCTION freshet_internal.is_replaced(kind text, object oid) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM (SELECT xmax FROM pg_proc WHERE starts_with(kind, 'function') AND oid = object
                     UNION ALL SELECT xmax FROM pg_rewrite WHERE kind = 'view' AND ev_class = object) definition (replacer)
        WHERE age(replacer) <= age(pg_snapshot_xmin(pg_current_snapshot())::xid));
END
$$;

-- The state of everything that could make a view's logs or program untrue. A catalog row counts by its transaction and its
-- address, which any change to it alters. A column's row also stands for its expression, and a table's triggers for the
-- suspension, mode, coverage and restoring of its log. The file of a table or a log shows a TRUNCATE that the snapshot cannot see.
-- There is no version where only the search can tell: for a pending gap, or a statement that has not ended. The planner inlines it.
CREATE OR REPLACE FUNCTION freshet_internal.view_version(view_id bigint) RETURNS SETOF bytea
LANGUAGE sql STABLE AS $$
    SELECT convert_to(concat(
        s.logged_tables::oid[], to_regproc(concat('freshet_internal.view_', s.view_id, '_refresh'))::oid, logs.versions, ARRAY(
            SELECT concat(d.xmin, d.ctid, CASE WHEN d.kind IN ('table', 'view', 'guard') THEN ARRAY(
                SELECT concat(c.xmin, c.ctid, row_security_active(c.oid), pg_relation_filenode(c.oid),
                    CASE WHEN c.relhastriggers THEN ARRAY(SELECT concat(xmin, ctid) FROM pg_trigger WHERE tgrelid = c.oid ORDER BY tgname) END,
                    CASE WHEN d.kind <> 'guard' THEN
                        ARRAY(SELECT concat(xmin, ctid) FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 ORDER BY attnum) END,
                    CASE d.kind
                        WHEN 'view' THEN ARRAY(SELECT concat(xmin, ctid, xmax) FROM pg_rewrite WHERE ev_class = c.oid)
                        WHEN 'table' THEN ARRAY(SELECT concat(xmin, ctid) FROM pg_constraint WHERE conrelid = c.oid)
                            || ARRAY(SELECT concat(xmin, ctid) FROM pg_inherits WHERE inhrelid = c.oid) END)
                FROM pg_class c WHERE c.oid = ANY (CASE d.kind WHEN 'guard' THEN d.parts ELSE ARRAY[d.object] END) ORDER BY c.oid)::text
                ELSE concat(freshet_internal.fingerprint(d.kind, d.object, d.parts), freshet_internal.is_replaced(d.kind, d.object)) END)
            FROM freshet_catalog.view_dependency d WHERE d.view_id = $1 ORDER BY d.kind, d.object)), 'UTF8')
    FROM freshet_catalog.view_state s, (
        SELECT string_agg(concat(r.log_id, r.triggers_print, r.partitions_print,
                                 pg_relation_filenode(to_regclass('freshet_internal.log_' || r.log_id))), ',' ORDER BY r.log_id) AS versions,
               bool_and(r.obstacle_code IS NULL AND NOT freshet_internal.is_mid_statement(r.log_id) AND NOT EXISTS (
                   SELECT FROM freshet_internal.log_gap g
                   WHERE g.log_id = r.log_id AND freshet_internal.is_pending(g.xid, g.seq, (r.horizon, r.open, r.xid, r.seq))
                   UNION ALL SELECT FROM freshet_internal.replicated_log WHERE log_id = r.log_id)) AS plain
        FROM freshet_catalog.log_reader r WHERE r.view_id = $1) logs
    WHERE s.view_id = $1 AND logs.plain AND s.refreshed_at IS NOT NULL AND s.obstacle_code IS NULL
$$;

-- Whether the snapshot is too old for a view's logs, its storage or the definitions under it. A log or a layer that has since been
-- truncated, rewritten or dropped looks empty.
CREATE OR REPLACE FUNCTION freshet_internal.has_newer_parts(view_id bigint) RETURNS boolean
LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM (
            SELECT to_regclass('freshet_internal.log_' || r.log_id)::oid FROM freshet_catalog.log_reader r WHERE r.view_id = $1
            UNION ALL
            SELECT unnest(d.parts) FROM freshet_catalog.view_dependency d WHERE d.view_id = $1 AND d.kind = 'guard') part (id)
        WHERE NOT EXISTS (SELECT FROM pg_class WHERE oid = part.id AND relfilenode = pg_relation_filenode(part.id))
    ) OR EXISTS (SELECT FROM freshet_catalog.view_dependency d WHERE d.view_id = $1 AND freshet_internal.is_replaced(d.kind, d.object));
END
$$;

-- Whether a version can vouch for a view. Its query has to be on record, since a suspension shows by dropping that, and so
-- has the table of each log. Nothing under it may be newer than the snapshot. Only the search can tell of partitions,
-- of children, or of a log that awaits its upgrade. A table counts as having children until it is analysed after losing the last.
CREATE OR REPLACE FUNCTION freshet_internal.can_be_versioned(view_id bigint) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT bool_or(d.kind = 'view' AND d.object = to_regclass(format('freshet_internal.view_%s_query', $1)))
        AND NOT bool_or(EXISTS (
            SELECT FROM pg_class c
            WHERE c.oid = ANY (CASE d.kind WHEN 'guard' THEN d.parts WHEN 'table' THEN ARRAY[d.object] END)
                AND (c.relhassubclass OR c.relfilenode <> pg_relation_filenode(c.oid))))
        AND NOT freshet_internal.has_newer_parts($1) AND NOT EXISTS (
            SELECT FROM freshet_catalog.log_reader r JOIN freshet_catalog.log_capture c USING (log_id)
            WHERE r.view_id = $1 AND (
                c.relation::oid NOT IN (SELECT object FROM freshet_catalog.view_dependency t WHERE t.view_id = $1 AND t.kind = 'table')
                OR NOT EXISTS (SELECT FROM freshet_catalog.log_mode m WHERE m.log_id = r.log_id)
                OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.entries_oid AND attname = 'part')))
    FROM freshet_catalog.view_dependency d WHERE d.view_id = $1
$$;

CREATE OR REPLACE FUNCTION freshet_internal.has_sound_version(view_id bigint) RETURNS boolean
LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off
SET jit = off AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM freshet_catalog.sound_version s
        WHERE s.view_id = $1 AND s.version = (SELECT * FROM freshet_internal.view_version($1)));
END
$$;

-- Also rules out the obstacles that leave the rows and the logs true: the view's being dropped in SQL, a namesake of what it
-- reads, and a subscription to its logs that has yet to bring a row.
CREATE OR REPLACE FUNCTION freshet_internal.is_as_last_checked(view_id bigint) RETURNS boolean
LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
    RETURN freshet_internal.has_sound_version(view_id)
        AND EXISTS (SELECT FROM freshet_catalog.view_state s JOIN pg_class c ON c.oid = s.relation WHERE s.view_id = $1)
        AND NOT EXISTS (
            SELECT FROM freshet_catalog.view_binding b
            WHERE b.view_id = $1 AND b.kind <> 'column' AND freshet_internal.has_namesake(b.kind, b.object, b.schemas, b.name))
        AND NOT EXISTS (
            SELECT FROM freshet_catalog.log_reader r
            WHERE r.view_id = $1 AND freshet_internal.is_subscribed(r.log_id));
END
$$;

-- A view's obstacles, for a refresh that has the view's turn. The search and the version share one statement's snapshot.
CREATE OR REPLACE FUNCTION freshet_internal.fast_obstacles(view_id bigint) RETURNS TABLE (code text, detail text)
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT freshet_internal.is_as_last_checked(view_id) THEN
        RETURN QUERY SELECT * FROM freshet_internal.search_and_note(view_id);
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION freshet_internal.search_and_note(view_id bigint) RETURNS TABLE (code text, detail text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY
    WITH obstacle AS MATERIALIZED (SELECT o.code, o.detail FROM freshet_internal.view_obstacles($1) o),
    taken AS MATERIALIZED (SELECT version FROM freshet_internal.view_version($1) version),
    noted AS (
        INSERT INTO freshet_catalog.sound_version
        SELECT $1, version FROM taken
        -- The files are compared after the version is taken, since a TRUNCATE may commit between the two.
        WHERE NOT EXISTS (TABLE obstacle) AND CASE WHEN version IS NOT NULL THEN freshet_internal.can_be_versioned($1) END
        ON CONFLICT ON CONSTRAINT sound_version_pkey DO UPDATE SET version = excluded.version)
    TABLE obstacle;
END
$$;

-- A real-time read cannot note a version, so without one it would search for obstacles each time until the next refresh.
CREATE OR REPLACE FUNCTION freshet_internal.check_for_readers(view_id bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM FROM freshet_catalog.view_real_time t, freshet_internal.search_and_note(t.view_id) WHERE t.view_id = $1;
END
$$;
