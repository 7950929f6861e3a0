-- What generated SQL may assume of a type.

-- The type under any domains, with the length or precision that applies.
CREATE OR REPLACE FUNCTION freshet_internal.base_type(INOUT type_id oid, INOUT modifier integer)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    WHILE (SELECT typtype = 'd' FROM pg_type WHERE oid = type_id) LOOP
        SELECT typbasetype, typtypmod INTO type_id, modifier FROM pg_type WHERE oid = type_id;
    END LOOP;
END
$$;

-- The equality operator of a type's default operator class for an index method, or NULL where there is none.
-- Arrays, ranges and composite types have one only when all their parts do.
CREATE OR REPLACE FUNCTION freshet_internal.equality_of(of_type oid, index_method name) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    base pg_type := (SELECT t FROM pg_type t WHERE oid = (freshet_internal.base_type(of_type, -1)).type_id);
    parts oid[];
BEGIN
    IF base.typtype = 'b' AND base.typsubscript <> 'array_subscript_handler'::regproc THEN
        RETURN (
            SELECT CASE o.oprnamespace WHEN 'pg_catalog'::regnamespace THEN o.oprname::text
                   ELSE format('OPERATOR(%s.%s)', o.oprnamespace::regnamespace, o.oprname) END
            FROM pg_opclass c
            JOIN pg_am m ON m.oid = c.opcmethod AND m.amname = index_method
            JOIN pg_amop a ON a.amopfamily = c.opcfamily AND a.amoplefttype = c.opcintype
                AND a.amoprighttype = c.opcintype AND a.amopstrategy = CASE index_method WHEN 'btree' THEN 3 ELSE 1 END
            JOIN pg_operator o ON o.oid = a.amopopr
            WHERE c.opcdefault AND (c.opcintype = base.oid OR c.opcintype IN (
                SELECT casttarget FROM pg_cast WHERE castsource = base.oid AND castmethod = 'b' AND castcontext = 'i'))
            ORDER BY c.opcintype = base.oid DESC, c.opcintype = 'text'::regtype DESC
            LIMIT 1);
    END IF;
    parts := ARRAY(
        SELECT base.typelem WHERE base.typelem <> 0
        UNION ALL SELECT rngsubtype FROM pg_range WHERE base.oid IN (rngtypid, rngmultitypid)
        UNION ALL SELECT atttypid FROM pg_attribute WHERE attrelid = base.typrelid AND attnum > 0 AND NOT attisdropped);
    RETURN (SELECT '=' WHERE NOT EXISTS (
        SELECT FROM unnest(parts) part WHERE freshet_internal.equality_of(part, index_method) IS NULL));
END
$$;

-- What generated SQL may assume of a column's type. Names come out fully qualified.
CREATE OR REPLACE FUNCTION freshet_internal.describe_type(column_type oid, column_modifier integer, column_collation oid)
RETURNS TABLE (type text, base text, collation_name text, family text,
               equality text, exact boolean, hashable boolean, bounded boolean)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY
    SELECT format_type(column_type, column_modifier), format_type(b.type_id, b.modifier),
        CASE WHEN column_collation <> t.typcollation OR column_type <> t.oid AND column_collation NOT IN (0, 100)
             THEN column_collation::regcollation::text END,
        CASE WHEN builtin IN ('int2', 'int4') THEN 'SMALL_INTEGER'
             WHEN builtin = 'int8' THEN 'BIG_INTEGER'
             WHEN builtin = 'numeric' THEN CASE b.modifier WHEN -1 THEN 'FREE_DECIMAL' ELSE 'FIXED_DECIMAL' END
             WHEN builtin IN ('float4', 'float8') THEN 'FLOAT'
             WHEN builtin = 'interval' THEN 'INTERVAL'
             WHEN builtin = 'money' THEN 'MONEY'
             WHEN builtin = 'bool' THEN 'BOOLEAN'
             WHEN builtin IN ('text', 'varchar') AND deterministic THEN 'TEXT'
             WHEN t.typtype = 'e' THEN 'ENUM'
             ELSE 'OTHER' END,
        coalesce(freshet_internal.equality_of(t.oid, 'btree'), freshet_internal.equality_of(t.oid, 'hash')),
        deterministic AND (t.typtype = 'e' OR builtin IN ('numeric', 'bpchar') AND b.modifier <> -1
            OR builtin IN ('bool', 'int2', 'int4', 'int8', 'oid', 'char', 'name', 'text', 'varchar', 'bytea', 'uuid',
                           'date', 'time', 'timestamp', 'timestamptz', 'money')),
        freshet_internal.equality_of(t.oid, 'hash') IS NOT NULL,
        freshet_internal.equality_of(t.oid, 'btree') IS NOT NULL
            AND (t.typlen > 0 OR builtin IN ('numeric', 'inet', 'cidr')
                 OR builtin IN ('varchar', 'bpchar') AND b.modifier BETWEEN 0 AND 132)
    FROM freshet_internal.base_type(column_type, column_modifier) b
    JOIN pg_type t ON t.oid = b.type_id
    LEFT JOIN pg_collation l ON l.oid = column_collation
    CROSS JOIN LATERAL (
        SELECT CASE t.typnamespace WHEN 'pg_catalog'::regnamespace THEN t.typname::text ELSE '' END AS builtin,
               coalesce(l.collisdeterministic, true) AS deterministic) traits;
END
$$;
