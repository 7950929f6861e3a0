package dev.freshet.engine.postgres.refresh;

import dev.freshet.engine.RealTimeEngine;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;

/** See {@code R__66_real_time.sql}. */
public record PostgresRealTime(JdbcClient jdbc) implements RealTimeEngine {
    @Override
    public boolean isOn(long viewId) {
        return jdbc.sql("SELECT freshet_internal.is_real_time(?)")
                .param(viewId)
                .query(Boolean.class)
                .single();
    }

    @Override
    public void record(long viewId, boolean on) {
        String change = on
                ? "INSERT INTO freshet_catalog.view_real_time VALUES (?) ON CONFLICT DO NOTHING"
                : "DELETE FROM freshet_catalog.view_real_time WHERE view_id = ?";
        jdbc.sql(change).param(viewId).update();
    }

    @Override
    public void present(long viewId) {
        jdbc.sql("CALL freshet_internal.present_view(?)").param(viewId).update();
    }

    @Override
    public List<Long> sourcesOf(long viewId) {
        return jdbc.sql("SELECT unnest(freshet_internal.real_time_sources(?))")
                .param(viewId)
                .query((row, index) -> row.getLong(1))
                .list();
    }
}
