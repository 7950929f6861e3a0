-- What a real-time view's own functions are made from, and what they call.

CREATE OR REPLACE FUNCTION freshet_internal.has_outdated_snapshot(view_id bigint) RETURNS boolean
LANGUAGE sql STABLE
RETURN freshet_internal.has_newer_tables(view_id) OR freshet_internal.has_newer_parts(view_id);

-- Whether a correction would hold, where the view has no sound version. A snapshot that is older than the routine has other
-- layers and positions.
CREATE OR REPLACE FUNCTION freshet_internal.can_be_corrected(view_id bigint) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET enable_seqscan = on AS $$
DECLARE
    routine oid := to_regproc(format('freshet_internal.view_%s_correction', view_id));
BEGIN
    RETURN EXISTS (SELECT FROM pg_proc WHERE oid = routine) AND NOT freshet_internal.has_outdated_snapshot(view_id)
        AND NOT freshet_internal.is_recovered(view_id) AND NOT EXISTS (SELECT FROM freshet_internal.view_obstacles(view_id));
END
$$;

-- Like advance_members, and records nothing.
CREATE OR REPLACE FUNCTION freshet_internal.changed_members(
    view_id bigint, log_id bigint, OUT kept oid[], OUT gained oid[], OUT lost text[])
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET enable_seqscan = on AS $$
BEGIN
    SELECT c.kept, c.gained, c.lost INTO STRICT kept, gained, lost
    FROM freshet_catalog.member_reader m JOIN freshet_catalog.log_reader r USING (view_id, log_id),
        freshet_internal.compare_members(r, m.members) c
    WHERE m.view_id = $1 AND m.log_id = $2 AND c.code IS NULL;
END
$$;

CREATE OR REPLACE PROCEDURE freshet_internal.create_as_written(view_id bigint, settings text)
LANGUAGE plpgsql AS $procedure$
BEGIN
    CALL freshet_internal.create_function(view_id, 'as_written',
        format('() RETURNS SETOF freshet_internal.view_%s_query STABLE %s', view_id, freshet_internal.with_locale(settings)),
        format('BEGIN RETURN QUERY TABLE freshet_internal.view_%s_query; END', view_id));
END
$procedure$;

-- The SQL for a row of a view's result, from that of some of its columns. The others are null.
CREATE OR REPLACE FUNCTION freshet_internal.result_row(view_id bigint, columns name[], expressions text[]) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT format('ROW(%s)::freshet_internal.view_%s_result',
                  string_agg(coalesce(expressions[array_position(columns, attname)], 'NULL'), ', ' ORDER BY attnum), view_id)
    FROM pg_attribute
    WHERE attrelid = format('freshet_internal.view_%s_result', view_id)::regclass AND attnum > 0 AND NOT attisdropped
$$;

-- Makes a view's correction from its steps. Any failure only makes it unusable, since the query itself may not have it.
-- No step runs on logs that cannot be trusted, since rows that never existed together could keep it busy for ever. One of the
-- tables or logs can still be truncated before a step locks it, so their files are compared afterwards.
-- The steps go into an overload of "correct" for the view's row type, which a read can therefore call with a cached plan.
-- view_N_correction calls that under the view's locale. Setting one reads files, which most readers are spared.
CREATE OR REPLACE PROCEDURE freshet_internal.create_correction(
    view_id bigint, settings text, logs bigint[], variables freshet_internal.variable[], steps freshet_internal.step[])
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $procedure$
DECLARE
    files text := format('ARRAY[%s]::oid[]', (
        SELECT string_agg(format('pg_relation_filenode(%s::oid), pg_relation_filenode(to_regclass(%L))',
                                 c.relation::oid, 'freshet_internal.log_' || c.log_id), ', ' ORDER BY c.log_id)
        FROM freshet_catalog.log_capture c WHERE c.log_id = ANY (logs)));
    result text := format('freshet_internal.view_%s_result', view_id);
    outputs text := format('OUT usable$ boolean, OUT lost$ tid[], OUT gained$ %1$s[], OUT stamps$ %1$s', result);
    passing_on text :=
'DECLARE
  inner$ record := %s;
BEGIN
  usable$ := inner$.usable$;
  lost$ := inner$.lost$;
  gained$ := inner$.gained$;
  stamps$ := inner$.stamps$;
  RETURN;
END';
BEGIN
    CALL freshet_internal.create_private_function('freshet_internal.correct',
        format('(%s, %s) STABLE ', result, outputs) || freshet_internal.planner_settings() || settings,
        format(
'%1$s  files$ oid[] := %6$s;
BEGIN
  lost$ := ''{}'';
  IF freshet_internal.locale() <> %3$L THEN
%5$s;
  END IF;
  IF NOT freshet_internal.has_sound_version(%2$s) THEN
    usable$ := freshet_internal.can_be_corrected(%2$s);
    IF NOT usable$ THEN
      RETURN;
    END IF;
    files$ := NULL;
  END IF;
%4$s  usable$ := CASE WHEN files$ = %6$s THEN true ELSE NOT freshet_internal.has_outdated_snapshot(%2$s) END;
EXCEPTION WHEN OTHERS OR assert_failure THEN
  RAISE DEBUG ''the view runs its query: %%'', SQLERRM;
  usable$ := false;
END', freshet_internal.declarations(view_id, freshet_internal.with_common(variables), steps), view_id,
            freshet_internal.locale(), freshet_internal.code_of(view_id, steps, timed => false),
            format(passing_on, format('freshet_internal.view_%s_correction()', view_id)), files),
        arguments => format('(%s)', result));
    CALL freshet_internal.create_function(view_id, 'correction', format('(%s) STABLE ', outputs) || freshet_internal.with_locale(''),
        format(passing_on, format('freshet_internal.correct(NULL::%s)', result)));
END
$procedure$;
