package dev.freshet.shapes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.view.ViewScenario;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A domain over an enum, which PostgreSQL can group and index, but cannot compare with an operator. */
class EnumDomainsTest extends ViewScenario {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "table stage",
                "select step, count(*) as n, max(hours) as most from task group by step",
                "select distinct step from task",
                "select id, rank() over (partition by step order by hours) as place from task",
                "select distinct on (step) step, id from task order by step, hours, id",
                "select t.id, s.step, s.weight from task t join stage s on s.step::phase = t.step::phase",
                "select step from stage except select step from task",
                "select step, weight, length(notes) as size from stage order by step limit 2",
                "select sum(weight * length(notes)) as size from stage"
            })
    void servesAsAKey(String query) {
        sql.execute("""
                create type phase as enum ('plan', 'build', 'ship', 'rest');
                create domain step as phase;
                create table stage (step step primary key, weight int, notes text);
                create table task (id int primary key, step step not null, hours int);
                insert into stage select p, 1, (select string_agg(md5(i::text), '') from generate_series(1, 3000) i)
                from unnest('{plan, build, ship}'::phase[]) p;
                insert into task values (1, 'plan', 5), (2, 'plan', 7), (3, 'build', 2)""");
        create("keyed", query, Map.of("realTime", true));
        sql.execute("update stage set weight = 2 where step::phase = 'plan'", "delete from task where id = 2");
        sql.execute(
                "update stage set step = 'rest' where step::phase = 'build'",
                "update task set step = 'ship' where id = 3");
        sql.assertViewEqualsQuery("keyed", query);
        assertThat(sql.isCorrected("keyed")).isTrue();
        assertFastAndExact("keyed", query);
    }
}
