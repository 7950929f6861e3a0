package dev.freshet.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.support.Api;
import dev.freshet.support.Reply;
import dev.freshet.support.ServiceProcess;
import dev.freshet.support.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

@Tag("slow")
class EmbeddedDatabaseTest {
    @TempDir
    static Path parent;

    private static Path folder;
    private static ServiceProcess service;

    @BeforeAll
    static void startTheDemo() {
        folder = parent.resolve("my data");
        service = ServiceProcess.start(Map.of(
                "FRESHET_DEMO", "true", "FRESHET_EMBEDDED_DIRECTORY", folder.toString(), "FRESHET_EMBEDDED_PORT", "0"));
    }

    @AfterAll
    static void aCleanStopTakesTheServerAlong() {
        service.stop();
        assertThat(folder.resolve("data/postmaster.pid")).doesNotExist();
    }

    @Test
    void theDemoChangesAndReadsScottsTables() {
        JsonNode results = run("""
                update emp set sal = sal + 100 where job = 'CLERK';
                select count(*), sum(sal), null as nothing, '{"a": 1}'::jsonb ? 'a' as "100%" from emp join dept using (deptno)
                """).require(200).path("results");

        assertThat(results.toString()).isEqualTo("""
                [{"rowCount":4},{"columns":["count","sum","nothing","100%"],"rows":[["14","29425.00",null,"t"]],"rowCount":1}]""");
    }

    @Test
    void aFailedScriptChangesNothing() {
        Reply failed = run("delete from dept where deptno = 40; select * from nowhere");

        assertThat(failed.requireProblem(ErrorCode.INVALID_QUERY).path("detail").asString())
                .contains("nowhere");
        assertThat(value("select count(*) from dept")).isEqualTo("4");
        run(" ").requireProblem(ErrorCode.MALFORMED_REQUEST);
    }

    @Test
    void aLongResultIsCutAndSaysSo() {
        JsonNode result = run("select generate_series(1, 5000)").require(200).at("/results/0");

        assertThat(result.path("rows")).hasSize(Demo.MAX_ROWS);
        assertThat(result.path("truncated").asBoolean()).isTrue();
    }

    @Test
    void withoutTheSwitchNoSqlIsRun() {
        Api.shared().post("/api/v1/demo/sql", "select 1").requireProblem(ErrorCode.ROUTE_NOT_FOUND);
    }

    @Test
    void thePrintedDatabaseIsDurableOnLoopbackAndBehindAPassword() throws IOException {
        String url = "jdbc:postgresql://"
                + Pattern.compile("postgresql://app@(\\S+)")
                        .matcher(service.output())
                        .results()
                        .findFirst()
                        .orElseThrow()
                        .group(1);
        String password = Files.readString(folder.resolve("password")).strip();

        assertThat(service.output())
                .contains("http://127.0.0.1:" + service.api().port() + "/")
                .doesNotContain(password);
        assertThatThrownBy(() -> Sql.connect(url, "postgres", password))
                .hasMessageContaining("password authentication failed");
        try (Sql sql = Sql.connect(url, "app", password)) {
            assertThat(Stream.of("fsync", "synchronous_commit", "full_page_writes", "listen_addresses", "is_superuser")
                            .map(setting -> sql.value("SHOW " + setting)))
                    .containsExactly("on", "on", "on", "127.0.0.1", "off");
        }
    }

    @Test
    void aSecondServiceCannotTakeTheFolder() {
        assertThatThrownBy(() -> new EmbeddedDatabase(new EmbeddedSettings(folder.toString(), 0)))
                .hasMessageContaining("Another Freshet");
        assertThat(value("select 1")).isEqualTo("1");
    }

    @Test
    void theServerEndsWithAKilledServiceAndKeepsItsData() {
        run("update dept set loc = 'OSLO' where deptno = 40").require(200);

        service.kill();
        await().atMost(Duration.ofMinutes(1)).until(() -> !Files.exists(folder.resolve("data/postmaster.pid")));
        service.start();

        assertThat(value("select loc from dept where deptno = 40")).isEqualTo("OSLO");
    }

    /** As curl -d sends it. */
    private static Reply run(String sql) {
        return service.api().call("POST", "/api/v1/demo/sql", sql, "Content-Type", "application/x-www-form-urlencoded");
    }

    private static String value(String query) {
        return run(query).require(200).at("/results/0/rows/0/0").asString();
    }
}
