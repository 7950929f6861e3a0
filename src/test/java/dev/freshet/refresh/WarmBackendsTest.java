package dev.freshet.refresh;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.support.Postgres;
import dev.freshet.support.TestService;
import dev.freshet.view.ViewScenario;
import java.util.List;
import java.util.concurrent.Executor;
import org.apache.tomcat.util.threads.ThreadPoolExecutor;
import org.junit.jupiter.api.Test;
import org.springframework.boot.tomcat.TomcatWebServer;
import org.springframework.jdbc.core.simple.JdbcClient;

/** What lets a refresh use the plans that earlier ones left in a backend. */
class WarmBackendsTest extends ViewScenario {
    @Test
    void aDirectConnectionKeepsOnlyTheStatementsThatAskForIt() {
        var database = TestService.shared().database();
        JdbcClient jdbc = JdbcClient.create(database.dataSource());
        List<String> kept = database.inTransaction(() -> {
            for (int round = 0; round < 10; round++) {
                database.plainSql().text("select 'marked often'");
                jdbc.sql("select 'marked seldom'").query().singleColumn();
            }
            return jdbc.sql("select statement from pg_prepared_statements where statement like 'select ''marked %'")
                    .query((row, index) -> row.getString(1))
                    .list();
        });
        assertThat(kept).containsExactly("select 'marked often'");
    }

    @Test
    void aKeptCallReachesTheRoutineThatARedefinitionMade() {
        create("totals", TOTALS);
        for (int least = 0; least < 3; least++) {
            String query = "select shop, sum(amount) as total_%1$d from sale where amount > %1$d group by shop"
                    .formatted(least);
            put("totals", query);
            sql.execute("update sale set amount = amount + 1");
            assertFastAndExact("totals", query);
        }
    }

    @Test
    void requestThreadsEndOnceTheyAreIdle() {
        try (TestService service = TestService.start(
                Postgres.shared().serviceSettings(Postgres.shared().createDatabase()))) {
            service.api().get("/actuator/health");
            Executor threads = ((TomcatWebServer) service.webServer())
                    .getTomcat()
                    .getConnector()
                    .getProtocolHandler()
                    .getExecutor();
            assertThat(eventually(((ThreadPoolExecutor) threads)::getPoolSize, size -> size == 0))
                    .isZero();
        }
    }
}
