-- Whether a view's dependencies are as they were when it was compiled.

-- Whether a column's NOT NULL holds for its existing rows. From PostgreSQL 18 the constraint can be NOT VALID.
CREATE OR REPLACE FUNCTION freshet_internal.is_validated(relation oid, number smallint) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN NOT EXISTS (
        SELECT FROM pg_constraint WHERE conrelid = relation AND contype = 'n' AND NOT convalidated AND conkey = ARRAY[number]);
END
$$;

-- A dependency as it is now. Its meaning is null once it is gone, and takes in no name that a rename may change.
-- Meanings are stored, so a kind's formula must stay as it is: another would send every view to a complete refresh.
CREATE OR REPLACE FUNCTION freshet_internal.fingerprint(kind text, object oid, parts oid[], OUT meaning bytea, OUT spelling text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    facts text;
BEGIN
    CASE kind
    WHEN 'table' THEN
        SELECT ROW(
            row_security_active(c.oid),
            ARRAY(SELECT inhrelid FROM pg_inherits WHERE c.relkind = 'r' AND inhparent = c.oid ORDER BY 1),
            (SELECT conkey || CASE WHEN condeferrable THEN '{0}'::smallint[] END FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p'),
            ARRAY(SELECT ROW(a.attnum, a.attnotnull AND freshet_internal.is_validated(c.oid, a.attnum),
                             CASE WHEN a.attgenerated <> '' THEN (
                             SELECT adbin::text FROM pg_attrdef WHERE adrelid = c.oid AND adnum = a.attnum) END)
                  FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attnum::integer::oid = ANY (parts) ORDER BY a.attnum))
        INTO facts FROM pg_class c WHERE c.oid = object;
    WHEN 'view' THEN
        SELECT ROW(c.reloptions, c.relowner)::text || w.ev_action::text INTO facts
        FROM pg_class c JOIN pg_rewrite w ON w.ev_class = c.oid AND w.ev_type = '1' WHERE c.oid = object;
    WHEN 'function', 'function called by name' THEN
        SELECT ROW(p.prosrc, p.probin, p.prosqlbody, p.proargdefaults, p.prolang, p.proconfig, p.provolatile,
                   p.proisstrict, p.prosecdef, CASE WHEN kind <> 'function' THEN p.oid::regprocedure END,
                   (SELECT ROW(aggtransfn::oid, aggfinalfn::oid, aggcombinefn::oid, aggmtransfn::oid, aggminvtransfn::oid,
                               aggmfinalfn::oid, aggsortop, aggtranstype, agginitval, aggminitval)
                    FROM pg_aggregate WHERE aggfnoid = p.oid)),
               format('%s.%I', p.pronamespace::regnamespace, p.proname)
        INTO facts, spelling FROM pg_proc p WHERE p.oid = object;
    WHEN 'operator' THEN
        SELECT o.oprcode::oid, o.oid::regoperator INTO facts, spelling FROM pg_operator o WHERE o.oid = object;
    WHEN 'type' THEN
        -- A new label changes no stored value, so only the labels that existed count.
        SELECT ROW(
            ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = t.oid AND oid = ANY (parts) ORDER BY oid),
            ARRAY(SELECT ROW(attname, atttypid, atttypmod, attcollation) FROM pg_attribute
                  WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped ORDER BY attnum)),
            t.oid::regtype
        INTO facts, spelling FROM pg_type t WHERE t.oid = object;
    WHEN 'collation' THEN
        SELECT coalesce(c.collversion, ''), c.oid::regcollation INTO facts, spelling FROM pg_collation c WHERE c.oid = object;
    WHEN 'text search configuration' THEN
        SELECT ARRAY(SELECT ROW(m.maptokentype, m.mapdict, d.dictinitoption)
                     FROM pg_ts_config_map m JOIN pg_ts_dict d ON d.oid = m.mapdict
                     WHERE m.mapcfg = c.oid ORDER BY m.maptokentype, m.mapseqno),
               c.oid::regconfig
        INTO facts, spelling FROM pg_ts_config c WHERE c.oid = object;
    WHEN 'extension' THEN
        SELECT extversion INTO facts FROM pg_extension WHERE oid = object;
    WHEN 'collation library' THEN
        facts := CASE object
            WHEN 100 THEN pg_database_collation_actual_version((SELECT oid FROM pg_database WHERE datname = current_database()))
            ELSE (SELECT pg_collation_actual_version(oid) FROM pg_collation WHERE oid = object) END;
    WHEN 'overloads' THEN
        facts := ARRAY(SELECT DISTINCT id FROM freshet_internal.reached_by_name(object, parts) ORDER BY 1);
    WHEN 'labels' THEN
        facts := ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = object ORDER BY enumsortorder);
    WHEN 'function that reads tables' THEN
        -- A namesake could take a table's place, and a new column a parameter's.
        SELECT ROW(CASE WHEN p.prosecdef THEN p.proowner END, ARRAY(
            SELECT ROW(c.oid, c.relnamespace::regnamespace, c.relname, ARRAY(
                SELECT ROW(attnum, attname) FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 ORDER BY attnum))
            FROM pg_class c
            WHERE c.relname = ANY (ARRAY(SELECT relname FROM pg_class WHERE oid = ANY (parts)))
                AND c.relnamespace = ANY ((SELECT freshet_internal.schemas_within_reach(object, parts))::oid[])
            ORDER BY c.oid))
        INTO facts FROM pg_proc p WHERE p.oid = object;
    WHEN 'guard' THEN
        -- With xmin, a trigger that was disabled and enabled again does not look the same. A child would add unguarded rows.
        facts := ROW(
            ARRAY(SELECT ROW(oid, xmin) FROM pg_trigger WHERE tgrelid = ANY (parts) AND tgname = 'freshet_guard' ORDER BY oid),
            ARRAY(SELECT inhrelid FROM pg_inherits WHERE inhparent = ANY (parts) ORDER BY 1));
    WHEN 'table read by a function' THEN
        -- It is an obstacle for as long as it is recorded.
        NULL;
    END CASE;
    meaning := sha256(convert_to(facts, 'UTF8'));
END
$$;

CREATE OR REPLACE FUNCTION freshet_internal.changed_dependencies(view_id bigint) RETURNS TABLE (detail text, only_renamed boolean)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    recorded freshet_catalog.view_dependency;
    today record;
BEGIN
    FOR recorded IN
        SELECT * FROM freshet_catalog.view_dependency d WHERE d.view_id = changed_dependencies.view_id ORDER BY d.kind, d.object
    LOOP
        today := freshet_internal.fingerprint(recorded.kind, recorded.object, recorded.parts);
        only_renamed := today.meaning IS NOT DISTINCT FROM recorded.meaning;
        CONTINUE WHEN only_renamed AND today.spelling IS NOT DISTINCT FROM recorded.spelling;
        detail := format('Since the view was compiled, %s %s.', recorded.description, CASE
            WHEN only_renamed THEN 'was renamed'
            WHEN today.meaning IS NULL THEN 'was dropped'
            WHEN recorded.kind = 'table' THEN
                'had a change of primary key, NOT NULL, generated column, inheritance or row security'
            WHEN recorded.kind IN ('extension', 'collation library') THEN 'was upgraded'
            WHEN recorded.kind IN ('overloads', 'labels', 'function that reads tables') THEN 'has changed'
            WHEN recorded.kind = 'guard' THEN 'was disabled, replaced or bypassed by a child table'
            ELSE 'was redefined' END);
        RETURN NEXT;
    END LOOP;
    RETURN QUERY
    SELECT format('The name %s in the view''s query now stands for another %s.', moved.name, moved.kind), false
    FROM freshet_internal.moved_names(view_id) moved;
END
$$;

-- Whether something under a view that was not on its record has been made or changed since that record was written.
-- An earlier release, which followed less, may have left the view wrong on its account.
CREATE OR REPLACE FUNCTION freshet_internal.changed_off_record(view_id bigint, kind text, object oid) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN NOT EXISTS (
        SELECT FROM freshet_catalog.view_dependency d
        WHERE d.view_id = changed_off_record.view_id AND d.object = changed_off_record.object
            AND (changed_off_record.kind <> 'labels' OR d.kind = 'labels')
    ) AND EXISTS (
        SELECT FROM freshet_catalog.view_dependency d, (
            SELECT xmin FROM pg_proc WHERE oid = object AND kind IN ('function', 'function called by name')
            UNION ALL SELECT xmin FROM pg_operator WHERE oid = object AND kind = 'operator'
            UNION ALL SELECT xmin FROM pg_enum WHERE enumtypid = object AND kind IN ('type', 'labels')
            UNION ALL SELECT xmin FROM pg_ts_config_map WHERE mapcfg = object AND kind = 'text search configuration') part (written)
        WHERE d.view_id = changed_off_record.view_id AND age(part.written) BETWEEN 0 AND age(d.xmin));
END
$$;

-- Notes what a view depends on today, and says whether that has the meaning it had before. The caller has pinned the
-- view's search path. An enum's new labels do not count as a change, so the old record is judged on its own parts.
CREATE OR REPLACE FUNCTION freshet_internal.record_dependencies(view_id bigint) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    definition oid := pg_catalog.format('freshet_internal.view_%s_query', view_id)::pg_catalog.regclass;
    unchanged boolean := NOT EXISTS (SELECT FROM freshet_internal.changed_dependencies(view_id) WHERE NOT only_renamed)
        AND NOT EXISTS (SELECT FROM freshet_internal.dependencies_of(definition) d
                        WHERE freshet_internal.changed_off_record(view_id, d.kind, d.object));
BEGIN
    DELETE FROM freshet_catalog.view_dependency d
    WHERE d.view_id = record_dependencies.view_id AND NOT (unchanged AND d.kind = 'table read by a function');
    INSERT INTO freshet_catalog.view_dependency (view_id, kind, object, parts, description, meaning, spelling)
    SELECT record_dependencies.view_id, d.kind, d.object, d.parts, d.description,
           -- The program has the body that was read, so a later one must count as a change.
           CASE WHEN d.kind LIKE 'function%' AND freshet_internal.replaced_since_inlined(d.object) THEN ''
                ELSE f.meaning END, f.spelling
    FROM freshet_internal.dependencies_of(definition) d, freshet_internal.fingerprint(d.kind, d.object, d.parts) f;
    DELETE FROM freshet_catalog.compiled_size s WHERE s.view_id = record_dependencies.view_id;
    INSERT INTO freshet_catalog.compiled_size
    SELECT d.view_id, t.oid, t.reltuples FROM freshet_catalog.view_dependency d JOIN pg_catalog.pg_class t ON t.oid = d.object
    WHERE d.view_id = record_dependencies.view_id AND d.kind = 'table';
    CALL freshet_internal.record_names(view_id, definition, current_schemas(false));
    CALL freshet_internal.record_time_zones(view_id);
    RETURN unchanged;
END
$$;
