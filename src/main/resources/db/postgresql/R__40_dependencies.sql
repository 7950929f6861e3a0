-- What a view's result depends on besides its tables' rows.

CREATE OR REPLACE FUNCTION freshet_internal.has_string_body(function_id oid) RETURNS boolean
LANGUAGE sql STABLE
RETURN (SELECT p.prosqlbody IS NULL AND l.lanname NOT IN ('c', 'internal')
        FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang WHERE p.oid = function_id);

-- Everything that users made and that a plain view, function or operator relies on, at any depth, under a search path.
-- 16384 is the first OID that is not built in.
CREATE OR REPLACE FUNCTION freshet_internal.objects_under(root_class regclass, root oid, path name[])
RETURNS TABLE (kind text, object oid, parts oid[], description text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off AS $$
#variable_conflict use_column
DECLARE
    on_path oid[] := ARRAY(SELECT oid FROM pg_namespace WHERE nspname = ANY (path) AND nspname !~ '^pg_temp' ORDER BY 1);
BEGIN
    RETURN QUERY
    WITH RECURSIVE reached (class, id, part, by_name, schemas) AS (
        SELECT root_class::oid, root, 0, false,
               CASE WHEN root_class = 'pg_proc'::regclass THEN freshet_internal.schemas_within_reach(root, on_path) ELSE on_path END
        UNION
        SELECT edge.*, CASE WHEN edge.class = 'pg_proc'::regclass
                            THEN freshet_internal.schemas_within_reach(edge.id, r.schemas) ELSE r.schemas END
        FROM reached r, LATERAL (
            SELECT d.refclassid, d.refobjid, d.refobjsubid, false
            FROM pg_class c
            JOIN pg_rewrite w ON w.ev_class = c.oid
            JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = w.oid
            WHERE r.class = 'pg_class'::regclass AND r.part = 0 AND c.oid = r.id AND c.relkind = 'v'
                -- Of what a real-time view uses, only its storage counts.
                AND (NOT freshet_internal.shows_real_time(c.oid) OR d.refclassid = 'pg_class'::regclass AND d.refobjsubid > 0
                     AND d.refobjid <> 'freshet_catalog.view_real_time'::regclass)
            UNION ALL
            SELECT r.class, r.id, 0, false WHERE r.part <> 0
            UNION ALL
            -- pg_depend says nothing of the columns behind a whole-row reference, so its row type stands for them.
            SELECT 'pg_type'::regclass, whole_row[1]::oid, 0, false
            FROM pg_class c
            JOIN pg_rewrite w ON w.ev_class = c.oid
            CROSS JOIN regexp_matches(w.ev_action::text, ':varattno 0 :vartype ([0-9]+)', 'g') whole_row
            WHERE r.class = 'pg_class'::regclass AND r.part = 0 AND c.oid = r.id AND c.relkind = 'v'
            UNION ALL
            SELECT trait.class, trait.id, 0, false
            FROM pg_attribute a, LATERAL (
                VALUES ('pg_type'::regclass::oid, a.atttypid), ('pg_collation'::regclass, a.attcollation)
                UNION ALL
                SELECT d.refclassid, d.refobjid
                FROM pg_attrdef e JOIN pg_depend d ON d.classid = 'pg_attrdef'::regclass AND d.objid = e.oid
                WHERE a.attgenerated = 'v' AND e.adrelid = a.attrelid AND e.adnum = a.attnum) trait (class, id)
            WHERE r.class = 'pg_class'::regclass AND a.attrelid = r.id AND a.attnum = r.part
            UNION ALL
            SELECT d.refclassid, d.refobjid, d.refobjsubid, false
            FROM pg_depend d
            WHERE r.class IN ('pg_proc'::regclass, 'pg_operator'::regclass, 'pg_cast'::regclass)
                AND d.classid = r.class AND d.objid = r.id
            UNION ALL
            SELECT b.class, b.id, b.part, false FROM freshet_internal.read_by_body(r.id, path, r.schemas) b
            WHERE r.class = 'pg_proc'::regclass
            UNION ALL
            -- An extension has hundreds of operators, so its version stands for them.
            SELECT coalesce(member.refclassid, named.class), coalesce(member.refobjid, named.id), 0, true
            FROM pg_proc p
            CROSS JOIN freshet_internal.reached_by_name(p.oid, r.schemas) named
            LEFT JOIN pg_depend member ON named.class IN ('pg_operator'::regclass, 'pg_cast'::regclass)
                AND member.classid = named.class AND member.objid = named.id AND member.deptype = 'e'
            WHERE r.class = 'pg_proc'::regclass AND p.oid = r.id AND freshet_internal.has_string_body(p.oid)
            UNION ALL
            SELECT 'pg_type'::regclass, inner_type.id, 0, false
            FROM pg_type t, LATERAL (
                VALUES (t.typbasetype), (t.typelem)
                UNION ALL SELECT rngsubtype FROM pg_range WHERE t.oid IN (rngtypid, rngmultitypid)
                UNION ALL SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0) inner_type (id)
            WHERE r.class = 'pg_type'::regclass AND t.oid = r.id
            UNION ALL
            SELECT 'pg_class'::regclass, a.attrelid, a.attnum, false
            FROM pg_type t JOIN pg_class c ON c.oid = t.typrelid JOIN pg_attribute a ON a.attrelid = c.oid
            WHERE r.class = 'pg_type'::regclass AND t.oid = r.id AND c.relkind IN ('r', 'p') AND a.attnum > 0
                AND NOT a.attisdropped AND EXISTS (
                    SELECT FROM pg_depend d
                    WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid = c.oid AND d.classid = 'pg_rewrite'::regclass)
        ) edge (class, id, part, by_name)
        WHERE edge.id >= 16384
    ), classified AS (
        SELECT r.class, r.id, r.part, CASE r.class
            WHEN 'pg_class'::regclass THEN (
                SELECT CASE c.relkind WHEN 'v' THEN 'view' ELSE 'table' END FROM pg_class c WHERE c.oid = r.id)
            WHEN 'pg_proc'::regclass THEN CASE WHEN r.by_name THEN 'function called by name' ELSE 'function' END
            WHEN 'pg_operator'::regclass THEN 'operator'
            WHEN 'pg_extension'::regclass THEN 'extension'
            WHEN 'pg_type'::regclass THEN 'type'
            WHEN 'pg_collation'::regclass THEN 'collation'
            WHEN 'pg_ts_config'::regclass THEN 'text search configuration' END AS kind
        FROM reached r
    )
    SELECT c.kind, c.id,
           CASE c.kind
               WHEN 'type' THEN ARRAY(SELECT e.oid FROM pg_enum e WHERE e.enumtypid = c.id ORDER BY 1)
               ELSE coalesce(array_agg(c.part::oid ORDER BY c.part) FILTER (WHERE c.part > 0), '{}') END,
           CASE WHEN c.class = 'pg_class'::regclass AND c.id = root THEN 'the view''s own query'
                ELSE pg_describe_object(c.class, c.id, 0) END
    FROM classified c
    WHERE c.kind IS NOT NULL
    GROUP BY c.kind, c.class, c.id
    UNION ALL
    SELECT 'overloads', p.oid, array_agg(DISTINCT within_reach), format('what function %s finds by name', p.oid::regprocedure)
    FROM reached r JOIN pg_proc p ON p.oid = r.id, unnest(r.schemas) within_reach
    WHERE r.class = 'pg_proc'::regclass AND freshet_internal.has_string_body(p.oid)
        AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = r.class AND objid = r.id AND deptype = 'e')
    GROUP BY p.oid
    UNION ALL
    -- A string finds its tables by name at each call, so its parts are those tables and the schemas that it looks in.
    SELECT 'function that reads tables', r.id,
           coalesce(array_agg(DISTINCT watched) FILTER (WHERE freshet_internal.has_string_body(r.id)), '{}'),
           format('what function %s reads', r.id::regprocedure)
    FROM reached r, freshet_internal.read_by_body(r.id, path, r.schemas) b, unnest(b.id || r.schemas) watched
    WHERE r.class = 'pg_proc'::regclass AND b.class = 'pg_class'::regclass
    GROUP BY r.id
    UNION ALL
    -- Nothing short of running a body says which enum's labels it lists, so all within reach count.
    SELECT DISTINCT 'labels', t.oid, '{}'::oid[], format('the list of labels of type %s', t.oid::regtype)
    FROM reached r JOIN pg_type t ON t.oid = r.id AND t.typtype = 'e'
    WHERE r.class = 'pg_type'::regclass AND EXISTS (
        SELECT FROM reached caller
        LEFT JOIN pg_rewrite w ON caller.class = 'pg_class'::regclass AND w.ev_class = caller.id
        LEFT JOIN pg_proc p ON caller.class = 'pg_proc'::regclass AND p.oid = caller.id
        -- These are the numbers of enum_first, enum_last and the two enum_range.
        WHERE concat(w.ev_action, p.prosqlbody, p.proargdefaults) ~ ':funcid (3528|3529|3530|3531) '
            OR p.prosrc ~* 'enum_(range|first|last)')
    UNION ALL
    -- 100 is the database's own collation, which a function's body may use unseen.
    SELECT DISTINCT 'collation library', used.id, '{}'::oid[], format('the library behind collation %s', used.id::regcollation)
    FROM reached r, LATERAL (
        SELECT mention[1]::oid
        FROM pg_rewrite w, regexp_matches(w.ev_action::text, ':(?:inputcollid|varcollid|collOid) ([1-9][0-9]*)', 'g') mention
        WHERE r.class = 'pg_class'::regclass AND w.ev_class = r.id AND w.ev_type = '1'
        UNION SELECT 100 WHERE r.class = 'pg_proc'::regclass) used (id)
    WHERE (freshet_internal.fingerprint('collation library', used.id, '{}')).meaning IS NOT NULL;
END
$$;

-- The same for a view's query, under the search path that the caller has pinned, and with the guard on its storage.
CREATE OR REPLACE FUNCTION freshet_internal.dependencies_of(definition oid)
RETURNS TABLE (kind text, object oid, parts oid[], description text)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT * FROM freshet_internal.objects_under('pg_class', definition, current_schemas(false))
    UNION ALL
    SELECT 'guard', min(stored), array_agg(stored), 'a trigger that guards its storage'
    FROM pg_class c, freshet_internal.storage_of(substring(c.relname FROM '^view_([0-9]+)_query$')::bigint) stored
    WHERE c.oid = definition
    HAVING count(*) > 0;
END;
