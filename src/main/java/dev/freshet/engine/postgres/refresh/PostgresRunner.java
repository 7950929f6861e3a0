package dev.freshet.engine.postgres.refresh;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.diagnostic.Problem;
import dev.freshet.engine.Outcome;
import dev.freshet.engine.ProgramRunner;
import dev.freshet.engine.RefreshMethod;
import dev.freshet.engine.SessionEngine.Isolation;
import dev.freshet.engine.postgres.ServerError;
import dev.freshet.engine.postgres.Statements;
import dev.freshet.engine.postgres.program.PostgresProgram;
import dev.freshet.engine.postgres.session.PostgresSession;
import dev.freshet.engine.postgres.storage.StorageSql;
import dev.freshet.sql.QualifiedName;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DataAccessException;

/** Calls a view's routine, which runs the whole program in one round trip. */
public record PostgresRunner(Statements statements, PostgresSession session) implements ProgramRunner {
    @Override
    public void limitLockWaits(Duration limit) {
        statements.execute(PostgresSession.lockTimeout(limit));
    }

    @Override
    public void commitLazily() {
        statements.executeOften("SET LOCAL synchronous_commit = off");
    }

    @Override
    public void awaitTurn(long viewId) {
        ServerError.refusing(
                () -> statements.execute(StorageSql.lock(List.of(StorageSql.turn(viewId)), "EXCLUSIVE")),
                error -> Problem.of(ErrorCode.VIEW_NOT_FOUND, "The view was dropped meanwhile.", "Create it again."));
    }

    @Override
    public void lockForRefresh(List<Long> viewIds, Duration limit) {
        statements.executeOften(
                session.opening(Isolation.SNAPSHOT, limit) + ";\n" + StorageSql.lockForRefresh(viewIds));
    }

    @Override
    public void lockRelations(List<QualifiedName> relations) {
        if (!relations.isEmpty()) {
            ServerError.refusing(
                    () -> statements.execute(StorageSql.lock(relations, "ACCESS SHARE")), ServerError::asQueryProblem);
        }
    }

    @Override
    public Outcome run(QualifiedName routine, RefreshMethod method, boolean withPlans) {
        return call(StorageSql.call(routine, method.name(), withPlans));
    }

    @Override
    public Outcome forceOrRefuse(QualifiedName routine, boolean withPlans) {
        return call(StorageSql.call(routine, PostgresProgram.FORCE_OR_REFUSE, withPlans));
    }

    private Outcome call(String sql) {
        return statements
                .queryWithKeptPlan(
                        "SELECT *, freshet_internal.moment() FROM (" + sql + ") outcome", (row, index) -> outcome(row))
                .get(0);
    }

    private static Outcome outcome(ResultSet row) throws SQLException {
        String method = row.getString("method");
        return new Outcome(
                method == null ? null : RefreshMethod.valueOf(method),
                row.getString("reason"),
                row.getObject("moment", OffsetDateTime.class).toInstant(),
                row.getLong("inserts"),
                row.getLong("updates"),
                row.getLong("deletes"),
                steps(row),
                failure(row));
    }

    private static @Nullable Problem failure(ResultSet row) throws SQLException {
        String code = row.getString("error_code");
        String state = row.getString("error_state");
        String detail = Objects.requireNonNullElse(row.getString("error_detail"), "The refresh failed.");
        if (code != null) {
            return Problem.of(ErrorCode.valueOf(code), detail, "Refresh the view completely.");
        }
        if (state == null) {
            return null;
        }
        ServerError error = new ServerError(state, detail, null, 0);
        if (error.isConflict() || error.isLockTimeout()) {
            throw new CannotAcquireLockException(detail, new SQLException(detail, state));
        }
        return error.asRefreshProblem();
    }

    private static List<Outcome.StepResult> steps(ResultSet row) throws SQLException {
        List<Integer> positions = list(row, "steps", Integer.class, 0);
        List<Long> rows = list(row, "step_rows", Long.class, 0L);
        List<Double> millis = list(row, "step_ms", Double.class, 0.0);
        List<String> plans = list(row, "step_plans", String.class, "");
        // A step that failed has no figures.
        return IntStream.range(0, positions.size())
                .mapToObj(index -> new Outcome.StepResult(
                        positions.get(index),
                        index < rows.size() ? rows.get(index) : 0,
                        index < millis.size() ? millis.get(index) : 0,
                        index < plans.size() ? plans.get(index) : ""))
                .toList();
    }

    private static <T> List<T> list(ResultSet row, String column, Class<T> type, T forNull) throws SQLException {
        Array array = row.getArray(column);
        return array == null
                ? List.of()
                : Arrays.stream((Object[]) array.getArray())
                        .map(element -> element == null ? forNull : type.cast(element))
                        .toList();
    }

    @Override
    public Optional<Problem> checkUniqueness() {
        try {
            statements.execute("SET CONSTRAINTS ALL IMMEDIATE; SET CONSTRAINTS ALL DEFERRED");
            return Optional.empty();
        } catch (DataAccessException failure) {
            ServerError error =
                    ServerError.in(failure).filter(ServerError::isViolation).orElseThrow(() -> failure);
            return Optional.of(error.asRefreshProblem());
        }
    }

    @Override
    public boolean isConflict(RuntimeException failure) {
        return ServerError.in(failure).filter(ServerError::isConflict).isPresent();
    }

    @Override
    public Optional<Problem> serverProblemIn(RuntimeException failure) {
        return ServerError.in(failure).map(ServerError::asRefreshProblem);
    }
}
