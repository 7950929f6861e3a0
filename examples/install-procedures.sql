-- Installs freshet.define, freshet.drop, freshet.unbind and freshet.refresh in a database that no Freshet service will
-- see, such as one for development or tests. Every view stays a plain view of its query there.
-- It does nothing where the service has installed them, so it can be an application's own migration.
-- InstallScriptTest writes it from the service's migrations.
DO $install$
BEGIN
IF to_regnamespace('freshet_catalog') IS NOT NULL THEN
    RETURN;
END IF;
CREATE SCHEMA IF NOT EXISTS freshet;
CREATE SCHEMA IF NOT EXISTS freshet_internal;

-- Lets one view or materialized view take the place of another. Nothing here needs Freshet's catalog.

CREATE OR REPLACE FUNCTION freshet_internal.grantee_name(grantee oid) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END;

-- What follows the table's name in an index's CREATE INDEX.
CREATE OR REPLACE FUNCTION freshet_internal.index_definition(index_id oid) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (
    SELECT substr(pg_get_indexdef(index_id), 1 + length(format(
        'CREATE %sINDEX %I ON %s ', CASE WHEN i.indisunique THEN 'UNIQUE ' END, c.relname, i.indrelid::regclass)))
    FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid WHERE i.indexrelid = index_id);

-- A view's query with every name qualified, so that no search path gives it another meaning.
CREATE OR REPLACE FUNCTION freshet_internal.qualified_query(relation oid) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN btrim(pg_get_viewdef(relation), ' ;');

-- The name under which a relation's successor is made.
CREATE OR REPLACE FUNCTION freshet_internal.successor_name(relation oid) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT format('%s.freshet_next_%s', relnamespace::regnamespace, oid) FROM pg_class WHERE oid = relation);

CREATE OR REPLACE PROCEDURE freshet_internal.run_all(statements text[])
LANGUAGE plpgsql AS $$
DECLARE
    statement text;
BEGIN
    FOREACH statement IN ARRAY statements LOOP
        EXECUTE statement;
    END LOOP;
END
$$;

-- Only the role that made a grant can revoke it, so a grant is made again as that role, where Freshet's may act as it.
-- SET ROLE would not work inside freshet.define.
CREATE OR REPLACE PROCEDURE freshet_internal.grant_as(grantor regrole, target regclass, statement text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF has_table_privilege(grantor, target, 'SELECT WITH GRANT OPTION') THEN
        BEGIN
            EXECUTE format('CREATE PROCEDURE pg_temp.freshet_grant() LANGUAGE sql SECURITY DEFINER AS %L', statement);
            EXECUTE format('ALTER PROCEDURE pg_temp.freshet_grant OWNER TO %s', grantor);
            EXECUTE 'CALL pg_temp.freshet_grant(); DROP PROCEDURE pg_temp.freshet_grant';
            RETURN;
        EXCEPTION WHEN insufficient_privilege THEN
            NULL;
        END;
    END IF;
    EXECUTE statement;
END
$$;

-- Gives the target exactly the source's grants and comments. A former owner may go on reading and granting.
CREATE OR REPLACE PROCEDURE freshet_internal.copy_privileges(source regclass, target regclass)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = error AS $$
DECLARE
    old pg_class := (SELECT c FROM pg_class c WHERE oid = source);
    new pg_class := (SELECT c FROM pg_class c WHERE oid = target);
    statements text[] := ARRAY(
        SELECT DISTINCT format('REVOKE ALL ON %s FROM %s CASCADE', target, freshet_internal.grantee_name(g.grantee))
        FROM aclexplode(new.relacl) g WHERE g.grantee <> new.relowner);
BEGIN
    statements := statements || ARRAY(
        WITH kept AS (
            SELECT a.attname, a.attnum, a.attacl FROM pg_attribute a JOIN pg_attribute namesake USING (attname)
            WHERE a.attrelid = source AND namesake.attrelid = target AND a.attnum > 0 AND NOT a.attisdropped)
        SELECT format('GRANT SELECT ON %s TO %s WITH GRANT OPTION', target, old.relowner::regrole)
        WHERE old.relowner <> new.relowner AND pg_get_userbyid(old.relowner) <> current_user
        UNION ALL
        SELECT CASE WHEN g.privilege_type <> 'SELECT' OR g.grantor = new.relowner OR pg_get_userbyid(g.grantor) = current_user
                    THEN statement ELSE format('CALL freshet_internal.grant_as(%L, %L, %L)', g.grantor::regrole, target, statement) END
        FROM (SELECT old.relacl, '' UNION ALL SELECT attacl, format(' (%I)', attname) FROM kept) acl (entries, columns),
             aclexplode(acl.entries) g,
             format('GRANT %s%s ON %s TO %s%s', g.privilege_type, acl.columns, target, freshet_internal.grantee_name(g.grantee),
                    CASE WHEN g.is_grantable THEN ' WITH GRANT OPTION' END) statement
        WHERE g.grantee NOT IN (old.relowner, new.relowner)
        UNION ALL
        SELECT format('COMMENT ON %s %s IS %L', CASE new.relkind WHEN 'v' THEN 'VIEW' WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'TABLE' END,
                      target, obj_description(source, 'pg_class'))
        UNION ALL
        SELECT format('COMMENT ON COLUMN %s.%I IS %L', target, attname, col_description(source, attnum))
        FROM kept WHERE col_description(source, attnum) IS NOT NULL);
    CALL freshet_internal.run_all(statements);
END
$$;

-- The objects of one catalog that name a relation or its row type.
CREATE OR REPLACE FUNCTION freshet_internal.dependents_of(relation oid, catalog regclass) RETURNS SETOF oid
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT DISTINCT d.objid FROM pg_type t, pg_depend d
    WHERE t.typrelid = relation AND d.classid = catalog AND d.deptype = 'n'
        AND (d.refclassid, d.refobjid) IN (('pg_class'::regclass, relation), ('pg_type'::regclass, t.oid), ('pg_type'::regclass, t.typarray));
END;

-- The views and materialized views that read a relation, each with what follows its name in CREATE.
CREATE OR REPLACE FUNCTION freshet_internal.views_over(relation oid) RETURNS TABLE (id oid, kind "char", definition text)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT c.oid, c.relkind, concat(
               ' WITH (' || array_to_string(c.reloptions, ', ') || ')',
               (SELECT ' TABLESPACE ' || quote_ident(spcname) FROM pg_tablespace WHERE oid = c.reltablespace),
               ' AS ', rtrim(pg_get_viewdef(c.oid), ';'))
    FROM freshet_internal.dependents_of(relation, 'pg_rewrite') rule (id)
    JOIN pg_rewrite r ON r.oid = rule.id AND r.ev_type = '1'
    JOIN pg_class c ON c.oid = r.ev_class AND c.oid <> relation
    ORDER BY c.oid;
END;

-- REFRESH writes its rows frozen, so that even an older snapshot finds them. Functions run under the given path.
CREATE OR REPLACE PROCEDURE freshet_internal.populate(native regclass, path name[])
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    statement text := format('REFRESH MATERIALIZED VIEW %1$s; ANALYZE %1$s', native);
BEGIN
    PERFORM set_config('search_path', array_to_string(ARRAY(SELECT quote_ident(unnest(path))) || 'pg_temp'::text, ', '), true);
    EXECUTE statement;
END
$$;

-- Makes the successor of a materialized view, with its owner, indexes and state.
CREATE OR REPLACE PROCEDURE freshet_internal.make_native_successor(native regclass, definition text, path name[])
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    old pg_class := (SELECT c FROM pg_class c WHERE oid = native);
    successor text := freshet_internal.successor_name(native);
    indexes text[] := ARRAY(
        SELECT format('CREATE %sINDEX freshet_next_%s ON %s %s', CASE WHEN indisunique THEN 'UNIQUE ' END, indexrelid,
                      successor, freshet_internal.index_definition(indexrelid))
        FROM pg_index WHERE indrelid = native AND indisvalid ORDER BY indexrelid);
BEGIN
    EXECUTE format('CREATE MATERIALIZED VIEW %s%s WITH NO DATA', successor, definition);
    EXECUTE format('ALTER MATERIALIZED VIEW %s OWNER TO %s', successor, old.relowner::regrole);
    CALL freshet_internal.run_all(indexes);
    IF old.relispopulated THEN
        CALL freshet_internal.populate(successor::regclass, path);
    END IF;
END
$$;

-- The slow part of replace_relation, done before readers are held: a materialized view cannot be pointed at another
-- relation, so those over the old one get successors over the new. The server prints their queries with the new name
-- while the old relation has it, which is undone at once.
CREATE OR REPLACE PROCEDURE freshet_internal.prepare_replacement(old regclass, new regclass, path name[])
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    natives oid[];
    definitions text[];
    new_name name := (SELECT relname FROM pg_class WHERE oid = new);
BEGIN
    CALL freshet_internal.copy_privileges(old, new);
    IF NOT EXISTS (SELECT FROM freshet_internal.views_over(old) WHERE kind = 'm') THEN
        RETURN;
    END IF;
    BEGIN
        EXECUTE format('ALTER TABLE %s RENAME TO freshet_aside_%s', new, new::oid);
        EXECUTE format('ALTER TABLE %s RENAME TO %I', old, new_name);
        SELECT array_agg(id), array_agg(definition) INTO natives, definitions FROM freshet_internal.views_over(old) WHERE kind = 'm';
        RAISE SQLSTATE 'FR001';
    EXCEPTION WHEN SQLSTATE 'FR001' THEN
        FOR i IN 1 .. cardinality(natives) LOOP
            CALL freshet_internal.make_native_successor(natives[i], definitions[i], path);
        END LOOP;
    END;
END
$$;

-- The statements that point the functions and policies that name a relation at whatever has its name next.
-- A function that takes or returns its rows is made anew, with its owner, grants and comment.
CREATE OR REPLACE FUNCTION freshet_internal.statements_to_follow(relation regclass, OUT before text[], OUT after text[])
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    routine record;
BEGIN
    before := '{}';
    after := ARRAY(
        SELECT concat(format('ALTER POLICY %I ON %s', polname, polrelid::regclass), ' USING (' || pg_get_expr(polqual, polrelid) || ')',
                      ' WITH CHECK (' || pg_get_expr(polwithcheck, polrelid) || ')')
        FROM pg_policy WHERE oid IN (SELECT freshet_internal.dependents_of(relation, 'pg_policy')));
    FOR routine IN
        SELECT p.oid, p.oid::regprocedure::text AS signature, p.proowner, coalesce(p.proacl, acldefault('f', p.proowner)) AS acl,
               (coalesce(p.proallargtypes, p.proargtypes) || p.prorettype) && ARRAY[t.oid, t.typarray] AS takes_rows
        FROM pg_proc p, pg_type t
        WHERE p.oid IN (SELECT freshet_internal.dependents_of(relation, 'pg_proc')) AND t.typrelid = relation ORDER BY p.oid
    LOOP
        after := after || pg_get_functiondef(routine.oid);
        CONTINUE WHEN NOT routine.takes_rows;
        before := ('DROP ROUTINE ' || routine.signature) || before;
        after := after || ARRAY[
            format('ALTER ROUTINE %s OWNER TO %s', routine.signature, routine.proowner::regrole),
            format('CALL freshet_internal.close_routine(%L)', routine.signature),
            format('COMMENT ON ROUTINE %s IS %L', routine.signature, obj_description(routine.oid, 'pg_proc'))] || ARRAY(
            SELECT format('GRANT EXECUTE ON ROUTINE %s TO %s%s', routine.signature, freshet_internal.grantee_name(g.grantee),
                          CASE WHEN g.is_grantable THEN ' WITH GRANT OPTION' END)
            FROM aclexplode(routine.acl) g);
    END LOOP;
END
$$;

-- Leaves a routine to its owner alone.
CREATE OR REPLACE PROCEDURE freshet_internal.close_routine(routine regprocedure)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    statements text[] := ARRAY(
        SELECT format('REVOKE ALL ON ROUTINE %s FROM %s CASCADE', routine, freshet_internal.grantee_name(g.grantee))
        FROM pg_proc p, aclexplode(coalesce(p.proacl, acldefault('f', p.proowner))) g
        WHERE p.oid = routine AND g.grantee <> p.proowner);
BEGIN
    CALL freshet_internal.run_all(statements);
END
$$;

-- Points a dependent view at the relation that now has the name in its definition.
CREATE OR REPLACE PROCEDURE freshet_internal.repoint_view(name text, definition text, remake boolean, path name[])
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    old pg_class := (SELECT c FROM pg_class c WHERE oid = name::regclass);
    successor text := freshet_internal.successor_name(old.oid);
    triggers text[] := ARRAY(SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE tgrelid = old.oid);
BEGIN
    IF old.relkind = 'v' THEN
        BEGIN
            EXECUTE 'CREATE OR REPLACE VIEW ' || name || definition;
            RETURN;
        EXCEPTION WHEN invalid_table_definition THEN
            IF NOT remake OR EXISTS (SELECT FROM pg_rewrite WHERE ev_class = old.oid AND ev_type <> '1') THEN
                RAISE;
            END IF;
            EXECUTE 'CREATE VIEW ' || successor || definition;
            EXECUTE format('ALTER VIEW %s OWNER TO %s', successor, old.relowner::regrole);
        END;
    ELSIF NOT remake THEN
        RAISE EXCEPTION 'it is a materialized view' USING ERRCODE = 'dependent_objects_still_exist';
    ELSIF to_regclass(successor) IS NULL THEN
        CALL freshet_internal.make_native_successor(old.oid, definition, path);
    END IF;
    CALL freshet_internal.replace_relation(old.oid, successor::regclass, true, path);
    CALL freshet_internal.run_all(triggers);
END
$$;

-- The new relation, which is in the same schema, takes the old one's name, grants, comments and dependents, and the old
-- one is dropped. With remake, a dependent that cannot be changed in place is replaced in the same way.
CREATE OR REPLACE PROCEDURE freshet_internal.replace_relation(old regclass, new regclass, remake boolean, path name[])
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET check_function_bodies = off AS $$
DECLARE
    former pg_class := (SELECT c FROM pg_class c WHERE oid = old);
    names text[];
    definitions text[];
    others record;
    statements text[];
BEGIN
    -- LOCK TABLE refuses a materialized view, and goes on from a plain one to its tables.
    EXECUTE format('ALTER TABLE %s OWNER TO %s', old, former.relowner::regrole);
    -- A successor that was made ahead over this relation has to be made again, in its turn.
    statements := ARRAY(
        SELECT 'DROP MATERIALIZED VIEW ' || v.id::regclass FROM freshet_internal.views_over(old) v JOIN pg_class c ON c.oid = v.id
        WHERE v.kind = 'm' AND c.relname ~ '^freshet_next_[0-9]+$');
    CALL freshet_internal.run_all(statements);
    SELECT coalesce(array_agg(id::regclass::text), '{}'), array_agg(definition) INTO names, definitions FROM freshet_internal.views_over(old);
    others := freshet_internal.statements_to_follow(old);
    statements := ARRAY(
        SELECT format('ALTER INDEX IF EXISTS %s RENAME TO %I', freshet_internal.successor_name(c.oid), c.relname)
        FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
        WHERE i.indrelid = old AND to_regclass(freshet_internal.successor_name(c.oid)) IS NOT NULL);
    CALL freshet_internal.copy_privileges(old, new);
    CALL freshet_internal.run_all(others.before);
    EXECUTE format('ALTER TABLE %s RENAME TO freshet_former_%s', old, old::oid);
    EXECUTE format('ALTER TABLE %s RENAME TO %I', new, former.relname);
    CALL freshet_internal.run_all(others.after);
    FOR i IN 1 .. cardinality(names) LOOP
        BEGIN
            CALL freshet_internal.repoint_view(names[i], definitions[i], remake, path);
        EXCEPTION WHEN syntax_error_or_access_rule_violation OR dependent_objects_still_exist THEN
            RAISE EXCEPTION '% depends on %, and cannot follow it: %', names[i], new, SQLERRM
                USING ERRCODE = 'dependent_objects_still_exist';
        END;
    END LOOP;
    EXECUTE format('DROP %sVIEW %s', CASE former.relkind WHEN 'm' THEN 'MATERIALIZED ' END, old);
    CALL freshet_internal.run_all(statements);
END
$$;

-- A view that freshet.define has made is a plain view of its query until the service builds it. Its definition is the
-- argument of its trigger, which a rename, a rollback and a dump all keep. Nothing here needs Freshet's catalog.

CREATE OR REPLACE FUNCTION freshet_internal.keep_definition() RETURNS trigger
LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'cannot change materialized view % (ORA-01732)', TG_RELID::pg_catalog.regclass USING ERRCODE = 'wrong_object_type';
END
$$;

-- Nobody else may attach it, and so pass a query off as a definition.
REVOKE ALL ON FUNCTION freshet_internal.keep_definition FROM PUBLIC;

-- The plain views that have a definition.
CREATE OR REPLACE VIEW freshet_internal.plain_view AS
SELECT t.tgrelid::regclass AS relation,
       convert_from(substr(t.tgargs, 1, length(t.tgargs) - 1), getdatabaseencoding())::jsonb AS definition
FROM pg_trigger t JOIN pg_class c ON c.oid = t.tgrelid JOIN pg_proc p ON p.oid = t.tgfoid
WHERE t.tgname = 'freshet_refuse_rows' AND t.tgnargs = 1 AND t.tgfoid = 'freshet_internal.keep_definition'::regproc
    AND c.relowner = p.proowner;

CREATE OR REPLACE FUNCTION freshet_internal.path_of(definition jsonb) RETURNS name[]
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp
RETURN ARRAY(SELECT (parse_ident(item))[1] FROM jsonb_array_elements_text(definition -> 'searchPath') item);

-- The caller has a SET clause for search_path, which ends this.
CREATE OR REPLACE PROCEDURE freshet_internal.use_path(path name[])
LANGUAGE sql
BEGIN ATOMIC
    SELECT set_config('search_path', array_to_string(
        'pg_catalog'::text || ARRAY(SELECT quote_ident(unnest(path))) || 'pg_temp'::text, ', '), true);
END;

CREATE OR REPLACE PROCEDURE freshet_internal.mark_plain_view(name text, definition jsonb)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET standard_conforming_strings = on AS $$
BEGIN
    EXECUTE format(
        'CREATE OR REPLACE TRIGGER freshet_refuse_rows INSTEAD OF INSERT OR UPDATE OR DELETE ON %1$s
         FOR EACH ROW EXECUTE FUNCTION freshet_internal.keep_definition(%2$L);
         CREATE OR REPLACE TRIGGER freshet_refuse_statements BEFORE INSERT OR UPDATE OR DELETE ON %1$s
         FOR EACH STATEMENT EXECUTE FUNCTION freshet_internal.keep_definition()', name, definition);
END
$$;

-- Makes a plain view of a definition, in place of any view of that qualified name.
CREATE OR REPLACE PROCEDURE freshet_internal.make_plain_view(name text, definition jsonb)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET standard_conforming_strings = on SET DateStyle = 'ISO, MDY' AS $$
DECLARE
    old regclass := to_regclass(name);
    path name[] := freshet_internal.path_of(definition);
    query text := coalesce(definition ->> 'renamedQuery', definition ->> 'query');
    statement refcursor;
BEGIN
    CALL freshet_internal.use_path(path);
    BEGIN
        -- A cursor takes one statement only, and does not run it before a fetch.
        OPEN statement FOR EXECUTE 'EXPLAIN (COSTS OFF) ' || query;
        CLOSE statement;
    EXCEPTION WHEN invalid_cursor_definition THEN
        RAISE EXCEPTION 'the query of % holds more than one statement', name USING ERRCODE = 'syntax_error', DETAIL = 'MULTIPLE_STATEMENTS';
    END;
    BEGIN
        EXECUTE format('CREATE %sVIEW %s AS %s', CASE WHEN old IS NOT NULL THEN 'OR REPLACE ' END, name, query);
    EXCEPTION WHEN invalid_table_definition THEN
        IF old IS NULL THEN
            RAISE;
        END IF;
        EXECUTE format('CREATE VIEW %s AS %s', freshet_internal.successor_name(old), query);
        CALL freshet_internal.replace_relation(old, freshet_internal.successor_name(old)::regclass, true, path);
    END;
    CALL freshet_internal.mark_plain_view(name, definition);
    -- Only planning finds a missing privilege, or a view that reads itself.
    EXECUTE 'EXPLAIN TABLE ' || name;
END
$$;

-- A view's query under today's names, or NULL if the given text still means the same.
CREATE OR REPLACE FUNCTION freshet_internal.renamed_query(bound regclass, query text, path name[]) RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET standard_conforming_strings = on SET DateStyle = 'ISO, MDY' AS $$
DECLARE
    trial text := 'freshet_internal.trial_' || pg_backend_pid();
    printed text;
BEGIN
    CALL freshet_internal.use_path(path);
    printed := rtrim(pg_get_viewdef(bound), ';');
    BEGIN
        EXECUTE format('CREATE VIEW %s AS %s', trial, query);
        printed := nullif(printed, rtrim(pg_get_viewdef(trial::regclass), ';'));
        RAISE SQLSTATE 'FR001';
    EXCEPTION WHEN SQLSTATE 'FR001' OR syntax_error_or_access_rule_violation OR invalid_schema_name THEN
        RETURN printed;
    END;
END
$$;

CREATE OR REPLACE FUNCTION freshet_internal.refuse_misfit(unbound regclass) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'a value does not fit the types that % had when it was unbound', unbound
        USING ERRCODE = 'datatype_mismatch', HINT = 'Read it after the commit, or call freshet.define again first.';
END
$$;

-- The rows of a plain view that has let go of its tables, in the types that it had. A cast must not cut or round them.
CREATE OR REPLACE FUNCTION freshet_internal.unbound_rows(unbound regclass) RETURNS SETOF record
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    definition jsonb := (SELECT p.definition FROM freshet_internal.plain_view p WHERE p.relation = unbound);
    casts text;
    fits text;
BEGIN
    SELECT string_agg(cast_value, ', ' ORDER BY attnum),
           string_agg(format('(%1$s::text IS NOT DISTINCT FROM %2$I::text COLLATE "C" OR to_jsonb(%1$s) = to_jsonb(%2$I))', cast_value, attname), ' AND ')
    INTO casts, fits
    FROM pg_attribute, format('%I::%s', attname, format_type(atttypid, atttypmod)) cast_value WHERE attrelid = unbound AND attnum > 0;
    PERFORM set_config('search_path', array_to_string('pg_catalog'::text || ARRAY(
        SELECT quote_ident(unnest(freshet_internal.path_of(definition)))) || 'pg_temp'::text, ', '), true);
    RETURN QUERY EXECUTE format(
        'SELECT %s FROM (%s) query WHERE CASE WHEN %s THEN true ELSE freshet_internal.refuse_misfit($1) END',
        casts, definition ->> 'printedQuery', coalesce(fits, 'true')) USING unbound;
END
$$;

GRANT EXECUTE ON FUNCTION freshet_internal.unbound_rows TO PUBLIC;

-- A row here has a plain view bound again when its transaction commits.
CREATE UNLOGGED TABLE IF NOT EXISTS freshet_internal.rebinding (relation regclass NOT NULL);

CREATE OR REPLACE FUNCTION freshet_internal.rebind_plain_view() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    definition jsonb := (SELECT p.definition FROM freshet_internal.plain_view p WHERE p.relation = NEW.relation);
BEGIN
    DELETE FROM freshet_internal.rebinding WHERE relation = NEW.relation;
    IF definition ? 'printedQuery' THEN
        BEGIN
            CALL freshet_internal.make_plain_view(NEW.relation::text, definition - 'printedQuery');
        EXCEPTION WHEN syntax_error_or_access_rule_violation OR dependent_objects_still_exist THEN
            RAISE WARNING 'the query of % no longer fits the schema: %', NEW.relation, SQLERRM
                USING HINT = 'Give it another with freshet.define, or drop it with freshet.drop.';
        END;
    END IF;
    RETURN NULL;
END
$$;

REVOKE ALL ON FUNCTION freshet_internal.rebind_plain_view FROM PUBLIC;

DO $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = 'freshet_internal.rebinding'::regclass) THEN
        CREATE CONSTRAINT TRIGGER rebind_plain_view AFTER INSERT ON freshet_internal.rebinding
        DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION freshet_internal.rebind_plain_view();
        ALTER TABLE freshet_internal.rebinding ENABLE ALWAYS TRIGGER rebind_plain_view;
    END IF;
END
$$;

-- Has a plain view find its tables by name at each read, until the transaction commits.
CREATE OR REPLACE PROCEDURE freshet_internal.unbind_plain_view(bound regclass, definition jsonb)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    columns text := (
        SELECT string_agg(concat(quote_ident(attname), ' ', format_type(atttypid, atttypmod),
                                 ' COLLATE ' || nullif(attcollation, 0)::regcollation), ', ' ORDER BY attnum)
        FROM pg_attribute WHERE attrelid = bound AND attnum > 0);
BEGIN
    definition := jsonb_strip_nulls(definition || jsonb_build_object(
        'printedQuery', rtrim(pg_get_viewdef(bound), ';'),
        'renamedQuery', freshet_internal.renamed_query(bound, definition ->> 'query', freshet_internal.path_of(definition))));
    EXECUTE format('CREATE OR REPLACE VIEW %1$s AS SELECT * FROM freshet_internal.unbound_rows(%1$L) unbound (%2$s)', bound, columns);
    CALL freshet_internal.mark_plain_view(bound::text, definition);
    SET CONSTRAINTS freshet_internal.rebind_plain_view DEFERRED;
    INSERT INTO freshet_internal.rebinding VALUES (bound);
END
$$;

-- The views that read some relations, directly or through views that are not Freshet's.
CREATE OR REPLACE FUNCTION freshet_internal.views_reading(relations oid[]) RETURNS SETOF oid
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH RECURSIVE reader (id) AS (
        SELECT unnest(relations)
        UNION
        SELECT r.ev_class
        FROM reader
        CROSS JOIN freshet_internal.dependents_of(reader.id, 'pg_rewrite') rule (id)
        JOIN pg_rewrite r ON r.oid = rule.id
        JOIN pg_class c ON c.oid = r.ev_class AND c.relkind = 'v'
        WHERE reader.id = ANY (relations)
            OR NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = reader.id AND tgname = 'freshet_refuse_rows'))
    SELECT id FROM reader WHERE id <> ALL (relations);
END;

-- The procedures that migrations call. Without Freshet's catalog, every view that they define stays a plain view.
-- Each takes the caller's search path as the default of its last argument, since it cannot see that itself.

CREATE OR REPLACE FUNCTION freshet_internal.has_catalog() RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN to_regclass('freshet_catalog.sql_definition') IS NOT NULL;

-- The qualified names that a name may stand for, in the order of the path.
CREATE OR REPLACE FUNCTION freshet_internal.names_for(name text, path name[]) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    parts name[] := parse_ident(name);
BEGIN
    IF parts IS NULL OR cardinality(parts) > 2 THEN
        RAISE EXCEPTION '% is no name, or has more parts than a schema and a name', quote_nullable(name)
            USING ERRCODE = 'invalid_name', DETAIL = 'INVALID_NAME';
    END IF;
    RETURN ARRAY(SELECT format('%I.%I', schema, parts[cardinality(parts)])
                 FROM unnest(CASE cardinality(parts) WHEN 1 THEN path ELSE parts[1:1] END) schema WHERE schema !~ '^pg_');
END
$$;

CREATE OR REPLACE FUNCTION freshet_internal.relation_for(name text, path name[]) RETURNS regclass
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT c.oid FROM unnest(freshet_internal.names_for(name, path)) WITH ORDINALITY candidate (name, place)
        JOIN pg_class c ON c.relname = (parse_ident(candidate.name))[2]::name
        JOIN pg_namespace n ON n.oid = c.relnamespace AND n.nspname = (parse_ident(candidate.name))[1]::name
        ORDER BY place LIMIT 1);

-- Refuses what no service would take. The service checks the rest, and reports it in freshet.views.
CREATE OR REPLACE PROCEDURE freshet_internal.check_options(options jsonb)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    field record;
BEGIN
    IF jsonb_typeof(options) <> 'object' THEN
        RAISE EXCEPTION 'the options must be a JSON object' USING ERRCODE = 'invalid_parameter_value', DETAIL = 'MALFORMED_REQUEST';
    END IF;
    FOR field IN
        SELECT given.key, given.value, known.type, known.choices
        FROM jsonb_each(options) given LEFT JOIN (VALUES
            ('refreshMethod', 'string', '{FAST,COMPLETE,FORCE}'::text[]), ('refreshOn', 'string', '{DEMAND,COMMIT}'),
            ('build', 'string', '{IMMEDIATE,DEFERRED}'), ('timeZone', 'string', NULL), ('createLogs', 'boolean', NULL),
            ('realTime', 'boolean', NULL),
            ('searchPath', 'array', NULL), ('indexes', 'array', NULL), ('checks', 'array', NULL), ('schedule', 'object', NULL))
            known (key, type, choices) USING (key)
    LOOP
        IF field.type IS NULL THEN
            RAISE EXCEPTION 'there is no option %', field.key USING ERRCODE = 'invalid_parameter_value', DETAIL = 'UNKNOWN_FIELD';
        ELSIF jsonb_typeof(field.value) <> field.type OR upper(field.value #>> '{}') <> ALL (field.choices) THEN
            RAISE EXCEPTION '% must be %, not %', field.key,
                coalesce('one of ' || array_to_string(field.choices, ', '), 'a JSON ' || field.type), field.value
                USING ERRCODE = 'invalid_parameter_value', DETAIL = 'INVALID_VALUE';
        ELSIF field.key IN ('searchPath', 'checks') AND field.value @? 'strict $[*] ? (@.type() != "string")' THEN
            RAISE EXCEPTION '% must hold only strings, not %', field.key, field.value
                USING ERRCODE = 'invalid_parameter_value', DETAIL = 'INVALID_VALUE';
        END IF;
    END LOOP;
END
$$;

CREATE OR REPLACE PROCEDURE freshet.define(
    name text, query text, options jsonb DEFAULT '{}', path name[] DEFAULT current_schemas(false))
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target text := (freshet_internal.names_for(name, path))[1];
    existing regclass := freshet_internal.relation_for(coalesce(target, name), '{}');
    caller name := coalesce(nullif(current_setting('role'), 'none')::name, session_user);
    given jsonb;
    view_id bigint;
BEGIN
    IF target IS NULL OR (parse_ident(target))[1] IN ('freshet', 'freshet_catalog', 'freshet_internal') THEN
        RAISE EXCEPTION 'no schema of yours has been selected to create % in', name USING ERRCODE = 'invalid_schema_name';
    ELSIF coalesce(query, '') !~ '\S' THEN
        RAISE EXCEPTION 'the query of % is empty', target USING ERRCODE = 'syntax_error', DETAIL = 'INVALID_QUERY';
    END IF;
    options := jsonb_strip_nulls(coalesce(options, '{}'));
    CALL freshet_internal.check_options(options);
    given := jsonb_build_object('createLogs', true, 'searchPath', ARRAY(SELECT quote_ident(s) FROM unnest(path) s WHERE s !~ '^pg_'))
        || options || jsonb_build_object('query', CASE getdatabaseencoding() WHEN 'UTF8' THEN ltrim(query, chr(65279)) ELSE query END);
    IF freshet_internal.has_catalog() THEN
        CALL freshet_internal.recover();
        view_id := freshet_internal.view_for(ARRAY[target]);
    END IF;
    IF view_id IS NOT NULL THEN
        IF freshet_internal.define_in_place(view_id, given) THEN
            RETURN;
        END IF;
        CALL freshet_internal.dismantle(view_id);
    ELSIF existing IS NOT NULL AND existing NOT IN (SELECT relation FROM freshet_internal.plain_view) THEN
        RAISE EXCEPTION 'another relation is already called %', target USING ERRCODE = 'duplicate_table', DETAIL = 'NAME_IN_USE (ORA-00955)',
            HINT = 'Drop it first. The service can adopt a native materialized view.';
    ELSIF EXISTS (SELECT FROM freshet_internal.plain_view p WHERE p.relation = existing AND p.definition = given) THEN
        RETURN;
    END IF;
    CALL freshet_internal.make_plain_view(target, given);
    IF caller <> current_user THEN
        EXECUTE format('GRANT SELECT ON %s TO %I WITH GRANT OPTION', target, caller);
    END IF;
    IF freshet_internal.has_catalog() THEN
        CALL freshet_internal.register_plain_view(view_id, target::regclass, given);
        -- An ejected view goes to the role that defined it, if Freshet's role can give it away.
        INSERT INTO freshet_catalog.view_origin
        SELECT s.view_id, caller FROM freshet_catalog.view_state s
        WHERE s.relation = target::regclass AND caller <> current_user AND pg_has_role(caller, 'USAGE')
            AND has_schema_privilege(caller, s.last_schema, 'CREATE')
        ON CONFLICT DO NOTHING;
    END IF;
END
$$;

CREATE OR REPLACE PROCEDURE freshet.drop(name text, path name[] DEFAULT current_schemas(false))
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    existing regclass := freshet_internal.relation_for(name, path);
    view_id bigint;
BEGIN
    IF freshet_internal.has_catalog() THEN
        CALL freshet_internal.recover();
        view_id := freshet_internal.view_for(CASE WHEN existing IS NULL THEN freshet_internal.names_for(name, path) ELSE ARRAY[existing::text] END);
    END IF;
    IF view_id IS NOT NULL THEN
        CALL freshet_internal.drop_view(view_id);
    ELSIF existing IN (SELECT relation FROM freshet_internal.plain_view) THEN
        EXECUTE format('DROP VIEW %s', existing);
    ELSE
        RAISE EXCEPTION 'materialized view % does not exist', name USING ERRCODE = 'undefined_table', DETAIL = 'VIEW_NOT_FOUND (ORA-12003)';
    END IF;
END
$$;

CREATE OR REPLACE PROCEDURE freshet.unbind(name text, path name[] DEFAULT current_schemas(false))
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target regclass := freshet_internal.relation_for(name, path);
    family oid[];
    plain record;
BEGIN
    IF target IS NULL THEN
        RAISE EXCEPTION 'relation % does not exist', name USING ERRCODE = 'undefined_table', DETAIL = 'TABLE_NOT_FOUND (ORA-00942)';
    END IF;
    -- A change to a table reaches its partitions and children, and its parents' triggers and readers reach it.
    WITH RECURSIVE related (id, direction) AS (
        VALUES (target::oid, 'up'), (target::oid, 'down')
        UNION
        SELECT CASE direction WHEN 'up' THEN inhparent ELSE inhrelid END, direction
        FROM related JOIN pg_inherits ON id = CASE direction WHEN 'up' THEN inhrelid ELSE inhparent END)
    SELECT array_agg(DISTINCT id) INTO family FROM related;
    IF freshet_internal.has_catalog() THEN
        CALL freshet_internal.recover();
        CALL freshet_internal.release_tables(family);
    END IF;
    FOR plain IN
        SELECT * FROM freshet_internal.plain_view WHERE relation::oid IN (SELECT freshet_internal.views_reading(family)) ORDER BY relation
    LOOP
        CALL freshet_internal.unbind_plain_view(plain.relation, plain.definition);
    END LOOP;
END
$$;

-- A definition runs as Freshet's role, so neither the schema's grant nor a default privilege may open these.
-- The comment shows that it has been done, and that any grant since was made on purpose.
DO $$
DECLARE
    routine regprocedure;
BEGIN
    FOR routine IN
        SELECT oid FROM pg_proc
        WHERE pronamespace = 'freshet'::regnamespace AND proname IN ('define', 'drop', 'unbind') AND obj_description(oid, 'pg_proc') IS NULL
    LOOP
        CALL freshet_internal.close_routine(routine);
        EXECUTE format('COMMENT ON PROCEDURE %s IS %L', routine, 'Freshet: for migrations. It takes a grant of its own.');
    END LOOP;
    REVOKE ALL ON PROCEDURE freshet.define, freshet.drop, freshet.unbind FROM PUBLIC;
END
$$;

-- A plain view needs no refresh, but a wrong name should fail here as it would in production.
CREATE OR REPLACE FUNCTION freshet.refresh_in_path(list text, method text, path name[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    item text[];
BEGIN
    FOR item IN SELECT regexp_matches(list, '((?:"[^"]*"|[^",])+)', 'g') LOOP
        IF NOT EXISTS (SELECT FROM freshet_internal.plain_view WHERE relation = freshet_internal.relation_for(item[1], path)) THEN
            RAISE EXCEPTION 'materialized view % does not exist', btrim(item[1]) USING ERRCODE = 'undefined_table';
        END IF;
    END LOOP;
END
$$;

CREATE OR REPLACE PROCEDURE freshet.refresh(list text, method text DEFAULT NULL)
LANGUAGE sql
BEGIN ATOMIC
    SELECT freshet.refresh_in_path(list, method, current_schemas(false));
END;
END
$install$;
