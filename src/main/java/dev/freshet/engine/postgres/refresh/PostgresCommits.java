package dev.freshet.engine.postgres.refresh;

import dev.freshet.diagnostic.FreshetException;
import dev.freshet.engine.CommitEngine;
import dev.freshet.engine.postgres.ServerError;
import dev.freshet.engine.postgres.Statements;
import java.util.List;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.simple.JdbcClient;

/** A view is armed by a trigger on each of its logs, which marks it due for the deferred trigger that maintains it. */
public record PostgresCommits(JdbcClient jdbc, Statements statements) implements CommitEngine {
    /** A view that a migration has made plain keeps its place in its logs, but has no routine for a commit to call. */
    private static final String BUILT =
            "s.view_id IN (SELECT id FROM freshet_catalog.materialized_view WHERE maintenance <> 'PLAIN')";

    @Override
    public boolean isWanted(long viewId) {
        return holds("s.on_commit", viewId);
    }

    @Override
    public void setWanted(long viewId, boolean wanted) {
        int changed = jdbc.sql(
                        "UPDATE freshet_catalog.view_state SET on_commit = ? WHERE view_id = ? AND on_commit <> ?")
                .params(wanted, viewId, wanted)
                .update();
        // Every refresh updates that table, so it has no trigger to do this.
        if (changed > 0) {
            statements.execute("CALL freshet_internal.keep_record('view', " + viewId + ")");
        }
    }

    @Override
    public boolean enforcesConstraints(long viewId) {
        return holds("s.on_commit AND freshet_internal.enforces_constraints(s.view_id)", viewId);
    }

    @Override
    public boolean awaitsArming(long viewId) {
        return holds("s.on_commit AND NOT freshet_internal.is_armed(s.view_id) AND " + BUILT, viewId);
    }

    @Override
    public void holdWriters(long viewId) {
        statements.execute("SELECT freshet_internal.hold_writers(" + viewId + ")");
    }

    @Override
    public void arm(long viewId) {
        statements.executeAll(generate("""
                SELECT format('CREATE OR REPLACE TRIGGER view_%1$s AFTER INSERT ON freshet_internal.log_%2$s'
                              ' REFERENCING NEW TABLE entries FOR EACH STATEMENT EXECUTE FUNCTION freshet_internal.mark_due(%1$s, %2$s);'
                              ' ALTER TABLE freshet_internal.log_%2$s ENABLE ALWAYS TRIGGER view_%1$s', view_id, log_id)
                FROM freshet_catalog.log_reader s WHERE view_id = :view AND\s""" + BUILT + " ORDER BY log_id", viewId));
    }

    @Override
    public void disarm(long viewId) {
        List<String> drops = generate("""
                SELECT format('DROP TRIGGER %I ON %s', tgname, tgrelid::regclass) FROM pg_trigger
                WHERE tgfoid = 'freshet_internal.mark_due'::regproc AND tgname::text = 'view_' || :view
                ORDER BY tgrelid""", viewId);
        if (!drops.isEmpty()) {
            holdWriters(viewId);
            statements.executeAll(drops);
        }
    }

    @Override
    public void catchUp(long viewId) {
        try {
            statements.execute("""
                    SELECT freshet_internal.lock_views(ARRAY[%1$d]);
                    SELECT freshet_internal.maintain_view(view_id) FROM freshet_catalog.view_state s WHERE view_id = %1$d AND %2$s;
                    SET CONSTRAINTS ALL IMMEDIATE""".formatted(viewId, BUILT));
        } catch (DataAccessException failure) {
            ServerError error = ServerError.in(failure)
                    .filter(found -> !found.isConflict() && !found.isLockTimeout())
                    .orElseThrow(() -> failure);
            throw new FreshetException(List.of(error.asRefreshProblem()), failure);
        }
    }

    @Override
    public List<Long> needingCare() {
        return jdbc.sql("""
                        -- A transaction that turned read-only leaves its marks behind, and its changes pending.
                WITH left_behind AS (DELETE FROM freshet_internal.commit_due)
                SELECT s.view_id
                FROM (SELECT view_id FROM freshet_catalog.view_state WHERE on_commit
                      EXCEPT SELECT view_id FROM freshet_catalog.view_rebuild) s,
                     LATERAL (SELECT array_agg(code) AS codes FROM freshet_internal.view_obstacles(s.view_id)) o
                WHERE CASE WHEN o.codes IS NULL
                           THEN NOT freshet_internal.is_armed(s.view_id)
                             OR s.view_id IN (SELECT view_id FROM freshet_catalog.log_reader)
                               AND EXISTS (SELECT FROM freshet_internal.stale_views(ARRAY[s.view_id]))
                           ELSE NOT o.codes && '{NOT_BUILT,LOG_SUSPENDED,LOG_MISSING,NOT_FAST_REFRESHABLE}' END
                    AND NOT EXISTS (SELECT FROM freshet_catalog.log_reader r
                                    WHERE r.view_id = s.view_id AND freshet_internal.is_subscribed(r.log_id))
                ORDER BY 1""").query((row, index) -> row.getLong(1)).list();
    }

    private boolean holds(String condition, long viewId) {
        return jdbc.sql("SELECT EXISTS (SELECT FROM freshet_catalog.view_state s WHERE s.view_id = ? AND " + condition
                        + ")")
                .param(viewId)
                .query(Boolean.class)
                .single();
    }

    private List<String> generate(String generator, long viewId) {
        return jdbc.sql(generator)
                .param("view", viewId)
                .query((row, index) -> row.getString(1))
                .list();
    }
}
