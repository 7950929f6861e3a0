package dev.freshet.database;

import static java.util.Objects.requireNonNull;

import dev.freshet.engine.SessionEngine;
import java.sql.PreparedStatement;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.PreparedStatementSetter;
import org.springframework.jdbc.support.GeneratedKeyHolder;
import org.springframework.jdbc.support.KeyHolder;
import tools.jackson.databind.json.JsonMapper;

/**
 * Statements on the catalog with no mapping of entities, which would be a third of a short refresh's time. Parameters
 * are stored as a repository would store them. The server keeps each statement's plan, where it can.
 */
public final class PlainSql {
    private static final JsonMapper JSON = new JsonMapper();

    private final JdbcTemplate jdbc;
    private final SessionEngine session;
    private final boolean hasArrays;

    PlainSql(DataSource dataSource, SessionEngine session, boolean hasArrays) {
        this.session = session;
        jdbc = new JdbcTemplate(dataSource);
        this.hasArrays = hasArrays;
    }

    /** Gives the number of rows that it changed. A list is given as an array. */
    public int update(String sql, @Nullable Object... parameters) {
        return jdbc.update(sql, setter(parameters));
    }

    /** Gives the new row's {@code id}. */
    public long insert(String sql, @Nullable Object... parameters) {
        KeyHolder keys = new GeneratedKeyHolder();
        jdbc.update(
                connection -> {
                    PreparedStatement statement = connection.prepareStatement(sql, new String[] {"id"});
                    setter(parameters).setValues(statement);
                    return statement;
                },
                keys);
        return requireNonNull(keys.getKey()).longValue();
    }

    /** The first column of the first row. */
    public Optional<String> text(String sql, @Nullable Object... parameters) {
        return jdbc.query(sql, setter(parameters), (row, index) -> row.getString(1)).stream()
                .findFirst();
    }

    private PreparedStatementSetter setter(@Nullable Object... parameters) {
        return statement -> {
            session.keepPlan(statement);
            for (int index = 0; index < parameters.length; index++) {
                statement.setObject(index + 1, stored(parameters[index]));
            }
        };
    }

    private @Nullable Object stored(@Nullable Object value) {
        if (value instanceof Instant instant) {
            return Timestamp.from(instant);
        } else if (value instanceof Enum<?> constant) {
            return constant.name();
        } else if (!hasArrays && value instanceof UUID) {
            return value.toString();
        }
        return !hasArrays && value instanceof Object[] ? JSON.writeValueAsString(value) : value;
    }
}
