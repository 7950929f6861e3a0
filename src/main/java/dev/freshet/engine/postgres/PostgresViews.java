package dev.freshet.engine.postgres;

import dev.freshet.diagnostic.FreshetException;
import dev.freshet.engine.CommitEngine;
import dev.freshet.engine.Drafts;
import dev.freshet.engine.NativeViews;
import dev.freshet.engine.PrebuiltTables;
import dev.freshet.engine.ProgramRunner;
import dev.freshet.engine.QueryBinder;
import dev.freshet.engine.RealTimeEngine;
import dev.freshet.engine.SqlDefinitions;
import dev.freshet.engine.Survey;
import dev.freshet.engine.Tables;
import dev.freshet.engine.ViewEngine;
import dev.freshet.engine.ViewMonitor;
import dev.freshet.engine.ViewReader;
import dev.freshet.engine.ViewStates;
import dev.freshet.engine.ViewStorage;
import dev.freshet.engine.postgres.adopt.PostgresNativeViews;
import dev.freshet.engine.postgres.adopt.PostgresPrebuiltTables;
import dev.freshet.engine.postgres.adopt.PostgresSqlDefinitions;
import dev.freshet.engine.postgres.bind.PostgresBinder;
import dev.freshet.engine.postgres.bind.QueryTraps;
import dev.freshet.engine.postgres.refresh.PostgresCommits;
import dev.freshet.engine.postgres.refresh.PostgresMonitor;
import dev.freshet.engine.postgres.refresh.PostgresRealTime;
import dev.freshet.engine.postgres.refresh.PostgresRunner;
import dev.freshet.engine.postgres.refresh.PostgresStates;
import dev.freshet.engine.postgres.refresh.PostgresSurvey;
import dev.freshet.engine.postgres.session.PostgresSession;
import dev.freshet.engine.postgres.storage.PostgresDrafts;
import dev.freshet.engine.postgres.storage.PostgresStorage;
import dev.freshet.engine.postgres.verify.PostgresReader;
import java.util.Optional;
import javax.sql.DataSource;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Views on PostgreSQL, put together from their parts. */
record PostgresViews(
        QueryBinder binder,
        ViewStorage storage,
        ViewStates states,
        ProgramRunner runner,
        ViewReader reader,
        ViewMonitor monitor,
        Optional<CommitEngine> commits,
        Optional<RealTimeEngine> realTime,
        Optional<Drafts> drafts,
        Optional<Survey> survey,
        Optional<NativeViews> nativeViews,
        Optional<PrebuiltTables> prebuiltTables,
        Optional<SqlDefinitions> sqlDefinitions,
        QueryTraps traps,
        Savepoints savepoints)
        implements ViewEngine {

    static PostgresViews on(DataSource dataSource, PostgresSession session, Tables tables) {
        JdbcClient jdbc = JdbcClient.create(dataSource);
        Statements statements = new Statements(dataSource);
        Savepoints savepoints = new Savepoints(statements);
        return new PostgresViews(
                new PostgresBinder(jdbc, statements, savepoints),
                new PostgresStorage(jdbc, statements, tables, savepoints),
                new PostgresStates(jdbc, statements),
                new PostgresRunner(statements, session),
                new PostgresReader(jdbc, statements, savepoints),
                new PostgresMonitor(jdbc, dataSource),
                Optional.of(new PostgresCommits(jdbc, statements)),
                Optional.of(new PostgresRealTime(jdbc)),
                Optional.of(new PostgresDrafts(jdbc, statements, savepoints)),
                Optional.of(new PostgresSurvey(jdbc)),
                Optional.of(new PostgresNativeViews(jdbc, statements, savepoints)),
                Optional.of(new PostgresPrebuiltTables(jdbc, statements)),
                Optional.of(new PostgresSqlDefinitions(jdbc)),
                new QueryTraps(jdbc, statements),
                savepoints);
    }

    @Override
    public void refuseTraps(long viewId, String query) {
        traps.refuse(viewId, query);
    }

    @Override
    public Optional<FreshetException> attempt(Runnable work) {
        return savepoints.attempt(work);
    }
}
