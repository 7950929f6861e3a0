package dev.freshet.engine.postgres;

import dev.freshet.engine.Backend;
import dev.freshet.engine.Engine;
import dev.freshet.engine.Tables;
import dev.freshet.engine.Vendor;
import dev.freshet.engine.postgres.capture.PostgresLogs;
import dev.freshet.engine.postgres.session.PostgresBackends;
import dev.freshet.engine.postgres.session.PostgresSession;
import java.util.Map;
import java.util.TreeMap;
import javax.sql.DataSource;
import org.springframework.data.jdbc.core.dialect.JdbcDialect;
import org.springframework.data.jdbc.core.dialect.JdbcPostgresDialect;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

@Component
class PostgresVendor implements Vendor {
    @Override
    public String urlPrefix() {
        return "jdbc:postgresql:";
    }

    @Override
    public Map<String, String> driverProperties() {
        return new TreeMap<>(Map.of(
                "ApplicationName", "freshet",
                // With this the driver names the application as it connects, and not in a session-wide SET.
                "assumeMinServerVersion", "15",
                // A named prepared statement belongs to a session, and a transaction pooler gives us none. See
                // KeptPlans.
                "prepareThreshold", "0",
                // A run that is stopped waits for its cancel request, which a silent server never acknowledges.
                "cancelSignalTimeout", "2",
                "tcpKeepAlive", "true"));
    }

    @Override
    public JdbcDialect catalogDialect() {
        return JdbcPostgresDialect.INSTANCE;
    }

    @Override
    public Engine engine(DataSource dataSource) {
        Tables tables = new PostgresTables(JdbcClient.create(dataSource));
        PostgresSession session = new PostgresSession(dataSource);
        return new Engine(
                "postgresql",
                session,
                tables,
                new PostgresLogs(dataSource, tables),
                PostgresViews.on(dataSource, session, tables),
                new PostgresCompiler(dataSource, JdbcClient.create(dataSource), tables));
    }

    @Override
    public Backend backendOf(JdbcClient connection) {
        return PostgresBackends.of(connection);
    }
}
