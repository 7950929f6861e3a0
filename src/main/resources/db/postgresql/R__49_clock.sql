-- The clock, for views that read it. A view's rows are those of its query at view_state.refreshed_at.

-- What now() stands for in a view's program. Tests put another time here.
CREATE OR REPLACE FUNCTION freshet_internal.moment() RETURNS timestamptz
LANGUAGE sql STABLE PARALLEL SAFE
RETURN now();

-- A view that reads the clock has a function that says whether any row has crossed a boundary since a moment.
CREATE OR REPLACE FUNCTION freshet_internal.reads_clock(view_id bigint) RETURNS boolean
LANGUAGE sql STABLE SECURITY DEFINER
RETURN to_regproc('freshet_internal.view_' || view_id::text || '_overtaken') IS NOT NULL;

-- Whether time may have changed a view's result. It reads the view's tables, so it waits only a moment for a lock on
-- them, and ends in an exception, which gives its own locks back. Where it cannot tell, the answer is yes.
CREATE OR REPLACE FUNCTION freshet_internal.is_overtaken(view_id bigint) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET lock_timeout = '100ms' AS $$
DECLARE
    overtaken boolean := true;
BEGIN
    IF NOT freshet_internal.reads_clock(view_id) THEN
        RETURN false;
    END IF;
    BEGIN
        EXECUTE format('SELECT freshet_internal.view_%s_overtaken(refreshed_at) FROM freshet_catalog.view_state WHERE view_id = $1', view_id)
        INTO overtaken USING view_id;
        RAISE EXCEPTION 'done';
    EXCEPTION WHEN OTHERS OR assert_failure THEN
        RETURN overtaken;
    END;
END
$$;
