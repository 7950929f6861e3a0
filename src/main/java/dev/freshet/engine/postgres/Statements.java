package dev.freshet.engine.postgres;

import static java.util.Objects.requireNonNull;

import java.sql.PreparedStatement;
import java.util.List;
import javax.sql.DataSource;
import org.springframework.jdbc.core.ArgumentPreparedStatementSetter;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.PreparedStatementCallback;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.core.RowMapperResultSetExtractor;
import org.springframework.jdbc.core.StatementCallback;

/** Runs generated SQL exactly as it is written: the driver looks for no parameters and no JDBC escapes in it. */
public final class Statements {
    private final JdbcTemplate jdbc;

    public Statements(DataSource dataSource) {
        jdbc = new JdbcTemplate(dataSource);
    }

    /** Returns the number of rows changed, where the statement reports one. */
    public long execute(String sql) {
        return requireNonNull(jdbc.execute((StatementCallback<Long>) statement -> {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
            return statement.getLargeUpdateCount();
        }));
    }

    /**
     * For a statement of every transaction or refresh, with no {@code ?} or brace. The driver keeps its parsed form, but the
     * server must not: one before 15.5 can take the snapshot to check a kept LOCK again, before it has the lock.
     */
    public void executeOften(String sql) {
        jdbc.execute(sql, (PreparedStatementCallback<Boolean>) PreparedStatement::execute);
    }

    /** For a query of every refresh, with a {@code ?} for each text. See {@link KeptPlans}. */
    public <T> List<T> queryWithKeptPlan(String sql, RowMapper<T> mapper, String... texts) {
        return jdbc.query(
                sql,
                statement -> {
                    KeptPlans.keep(statement);
                    new ArgumentPreparedStatementSetter(texts).setValues(statement);
                },
                mapper);
    }

    public void executeAll(List<String> statements) {
        statements.forEach(this::execute);
    }

    public <T> List<T> query(String sql, RowMapper<T> mapper) {
        return requireNonNull(jdbc.execute((StatementCallback<List<T>>) statement -> {
            statement.setEscapeProcessing(false);
            try (var rows = statement.executeQuery(sql)) {
                return new RowMapperResultSetExtractor<>(mapper).extractData(rows);
            }
        }));
    }
}
