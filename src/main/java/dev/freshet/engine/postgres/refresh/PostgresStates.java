package dev.freshet.engine.postgres.refresh;

import static java.util.stream.Collectors.joining;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.engine.ViewStates;
import dev.freshet.engine.postgres.Statements;
import dev.freshet.sql.QualifiedName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The rows that a view's routine reads and writes. They name relations by regclass, which a dump keeps right. */
public record PostgresStates(JdbcClient jdbc, Statements statements) implements ViewStates {
    @Override
    public long nextId() {
        return jdbc.sql("SELECT freshet_internal.next_number('freshet_catalog.view_number')")
                .query(Long.class)
                .single();
    }

    @Override
    public void track(long viewId, QualifiedName name) {
        jdbc.sql("""
                        INSERT INTO freshet_catalog.view_state (view_id, relation, last_schema, last_name)
                        VALUES (?, ?::regclass, ?, ?)
                        ON CONFLICT (view_id) DO UPDATE
                        SET relation = excluded.relation, last_schema = excluded.last_schema, last_name = excluded.last_name
                        """).params(viewId, name.sql(), name.schema(), name.name()).update();
    }

    @Override
    public void forget(long viewId) {
        jdbc.sql("DELETE FROM freshet_catalog.view_state WHERE view_id = ?")
                .param(viewId)
                .update();
    }

    @Override
    public Optional<Long> idOf(QualifiedName name) {
        return jdbc.sql("SELECT * FROM freshet_internal.view_called(?::name, ?::name)")
                .params(name.schema(), name.name())
                .query(Long.class)
                .optional();
    }

    @Override
    public Optional<Edition> editionOf(QualifiedName name) {
        return statements
                .queryWithKeptPlan(
                        "SELECT * FROM freshet_internal.edition_of(?::name, ?::name)",
                        (row, index) -> new Edition(
                                row.getLong(1),
                                new QualifiedName(row.getString(2), row.getString(3)),
                                row.getString(4)),
                        name.schema(),
                        name.name())
                .stream()
                .findFirst();
    }

    @Override
    public Optional<State> find(long viewId) {
        return jdbc.sql("SELECT * FROM freshet_internal.state_of_view(?)")
                .param(viewId)
                .query((row, index) -> state(row))
                .optional();
    }

    static State state(ResultSet row) throws SQLException {
        return new State(
                new QualifiedName(row.getString("schema_name"), row.getString("name")),
                row.getBoolean("present"),
                instant(row, "refreshed_at"),
                instant(row, "completely_refreshed_at"));
    }

    static Obstacle obstacle(ResultSet row) throws SQLException {
        return new Obstacle(
                ErrorCode.valueOf(row.getString("code")), row.getString("detail"), row.getBoolean("only_renamed"));
    }

    private static @Nullable Instant instant(ResultSet row, String column) throws SQLException {
        OffsetDateTime time = row.getObject(column, OffsetDateTime.class);
        return time == null ? null : time.toInstant();
    }

    @Override
    public List<Obstacle> obstacles(long viewId) {
        return jdbc.sql("""
                        SELECT o.* FROM freshet_catalog.view_state s, freshet_internal.view_obstacles(s.view_id) o
                        WHERE s.view_id = ?""").param(viewId).query((row, index) -> obstacle(row)).list();
    }

    @Override
    public boolean recordDependencies(long viewId, List<Long> loggedTableIds) {
        boolean unchanged = jdbc.sql("SELECT freshet_internal.record_dependencies(?)")
                .param(viewId)
                .query(Boolean.class)
                .single();
        jdbc.sql("UPDATE freshet_catalog.view_state SET logged_tables = ?::oid[]::regclass[] WHERE view_id = ?")
                .params(loggedTableIds.stream().map(String::valueOf).collect(joining(",", "{", "}")), viewId)
                .update();
        return unchanged;
    }

    @Override
    public void checkEnvironment() {
        jdbc.sql("CALL freshet_internal.advance_sequences(); CALL freshet_internal.check_time_zones()")
                .update();
    }

    @Override
    public void checkSubscriptions() {
        jdbc.sql("CALL freshet_internal.note_recovered_subscriptions()").update();
    }

    @Override
    public List<Long> outgrown() {
        return jdbc.sql("SELECT freshet_internal.outgrown_views()")
                .query((row, index) -> row.getLong(1))
                .list();
    }

    @Override
    public void suspend(long viewId, long logId) {
        jdbc.sql("INSERT INTO freshet_catalog.view_suspension VALUES (?, ?) ON CONFLICT DO NOTHING")
                .params(viewId, logId)
                .update();
    }

    @Override
    public List<Long> resume(long logId) {
        return jdbc.sql("""
                        WITH resumed AS (DELETE FROM freshet_catalog.view_suspension WHERE log_id = :log RETURNING view_id)
                        SELECT view_id FROM resumed
                        EXCEPT SELECT view_id FROM freshet_catalog.view_suspension WHERE log_id <> :log
                        ORDER BY 1""")
                .param("log", logId)
                .query((row, index) -> row.getLong(1))
                .list();
    }
}
