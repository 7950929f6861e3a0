-- What a real-time view's own functions are made from, and what they call.

-- The first step of a correction. A snapshot that is older than the routine has other layers and positions.
CREATE OR REPLACE FUNCTION freshet_internal.can_be_corrected(view_id bigint) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    routine oid := to_regproc(format('freshet_internal.view_%s_correction', view_id));
BEGIN
    IF NOT EXISTS (SELECT FROM pg_proc WHERE oid = routine) THEN
        RETURN false;
    ELSIF freshet_internal.is_as_last_checked(view_id) THEN
        RETURN true;
    END IF;
    RETURN NOT freshet_internal.is_recovered(view_id) AND NOT EXISTS (SELECT FROM freshet_internal.view_obstacles(view_id));
END
$$;

-- Like advance_members, and records nothing.
CREATE OR REPLACE FUNCTION freshet_internal.changed_members(
    view_id bigint, log_id bigint, OUT kept oid[], OUT gained oid[], OUT lost text[])
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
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

-- Makes a view's correction from its steps. "gained" is the query for the rows that its result gains, under their
-- columns' names. Any failure only makes the correction unusable, since the query itself may not have it.
CREATE OR REPLACE PROCEDURE freshet_internal.create_correction(
    view_id bigint, settings text, variables freshet_internal.variable[], steps freshet_internal.step[],
    gained text, gained_guard text, gained_columns name[])
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $procedure$
DECLARE
    result regclass := format('freshet_internal.view_%s_result', view_id);
    heading text := format('(OUT usable$ boolean, OUT lost$ tid[], OUT gained$ %1$s[], OUT stamps$ %1$s) STABLE ', result);
    fields text := (
        SELECT string_agg(CASE WHEN attname = ANY (gained_columns) THEN format('row$.%I', attname) ELSE 'NULL' END, ', ' ORDER BY attnum)
        FROM pg_attribute WHERE attrelid = result AND attnum > 0 AND NOT attisdropped);
BEGIN
    CALL freshet_internal.create_function(view_id, 'correction',
        heading || settings || freshet_internal.planner_settings(),
        format(
'%1$sBEGIN
  lost$ := ''{}'';
  IF freshet_internal.locale() <> %3$L THEN
    DECLARE
      inner$ record := freshet_internal.view_%2$s_correction_in_locale();
    BEGIN
      usable$ := inner$.usable$;
      lost$ := inner$.lost$;
      gained$ := inner$.gained$;
      stamps$ := inner$.stamps$;
      RETURN;
    END;
  END IF;

%4$s  IF %5$s THEN
    gained$ := ARRAY(SELECT ROW(%6$s)::%7$s FROM (%8$s) row$);
  END IF;
  -- Last, when the steps hold their locks.
  usable$ := NOT freshet_internal.has_newer_tables(%2$s);
EXCEPTION WHEN OTHERS THEN
  RAISE DEBUG ''the view runs its query: %%'', SQLERRM;
  usable$ := false;
END', freshet_internal.declarations(view_id, freshet_internal.with_common(variables), steps), view_id,
            freshet_internal.locale(), freshet_internal.code_of(view_id, steps, timed => false),
            gained_guard, fields, result, gained));
    CALL freshet_internal.create_function(view_id, 'correction_in_locale', heading || freshet_internal.with_locale(''), format(
'DECLARE
  inner$ record := freshet_internal.view_%s_correction();
BEGIN
  usable$ := inner$.usable$;
  lost$ := inner$.lost$;
  gained$ := inner$.gained$;
  stamps$ := inner$.stamps$;
END', view_id));
END
$procedure$;
