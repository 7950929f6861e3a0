-- The short way through a commit. Writers take turns, so whatever can be settled before the turn is, and the turn has only
-- the fast steps. If anything is amiss, that work is undone and maintain_view takes the long way, which can say why.

-- Asked before the turn. The writer's locks keep the view armed, and the next refresh finds a later change to the catalogs.
CREATE OR REPLACE FUNCTION freshet_internal.allows_quick_commit(view_id bigint) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN current_setting('transaction_isolation') = 'read committed'
        AND NOT freshet_internal.calls_unread_functions(view_id, true)
        AND freshet_internal.is_armed(view_id) AND freshet_internal.is_as_last_checked(view_id);
END
$$;

-- Moves the view's positions. Says whether they are right, which is unless another writer has left an obstacle since the
-- check, or has committed since the steps began.
CREATE OR REPLACE FUNCTION freshet_internal.finish_quick_commit(view_id bigint, began pg_snapshot) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
DECLARE
    reached freshet_internal.log_position := freshet_internal.current_position();
    moved integer;
BEGIN
    UPDATE freshet_catalog.log_reader r
    SET horizon = reached.horizon, open = reached.open, xid = reached.xid, seq = reached.seq, read_at = now()
    WHERE r.view_id = $1 AND r.obstacle_code IS NULL AND NOT EXISTS (
        SELECT FROM freshet_internal.log_gap g
        WHERE g.log_id = r.log_id AND freshet_internal.is_pending(g.xid, g.seq, (r.horizon, r.open, r.xid, r.seq)) OFFSET 0);
    GET DIAGNOSTICS moved = ROW_COUNT;
    UPDATE freshet_catalog.view_state s SET claims = s.claims + 1, refreshed_at = freshet_internal.moment()
    WHERE s.view_id = $1 AND s.obstacle_code IS NULL AND s.refreshed_at IS NOT NULL AND cardinality(s.logged_tables) = moved;
    RETURN FOUND AND NOT freshet_internal.has_commits_since(view_id, began);
END
$$;

-- Makes refresh_at_commit, which says whether it refreshed the view. Notices can quote rows, so the writer gets none.
CREATE OR REPLACE PROCEDURE freshet_internal.create_quick_commit(
    view_id bigint, settings text, variables freshet_internal.variable[], steps freshet_internal.step[])
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $procedure$
BEGIN
    CALL freshet_internal.create_function(view_id, 'refresh_at_commit',
        '() RETURNS boolean ' || settings || freshet_internal.planner_settings()
        || format(' SET client_min_messages = error SET application_name = ''freshet view %s''', view_id),
        format(
'%1$s  snapshot$ pg_snapshot := pg_current_snapshot();
BEGIN
  IF freshet_internal.locale() <> %3$L THEN
    RETURN false;
  END IF;

%4$s  IF freshet_internal.finish_quick_commit(%2$s, snapshot$)
    AND (freshet_internal.check_constraints(NULL, %2$s)).error_state IS NULL
  THEN
    RETURN true;
  END IF;
  RAISE SQLSTATE ''FR001'';
EXCEPTION WHEN OTHERS OR assert_failure THEN
  RETURN false;
END', freshet_internal.declarations(view_id, variables, steps), view_id, freshet_internal.locale(),
            freshet_internal.code_of(view_id, steps, timed => false)));
END
$procedure$;
