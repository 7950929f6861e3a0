package dev.freshet.engine.postgres.program;

import static java.util.stream.Collectors.joining;

import dev.freshet.compiler.plan.Limits;
import dev.freshet.compiler.program.Program;
import dev.freshet.compiler.program.Step;
import dev.freshet.compiler.program.Step.Phase;
import dev.freshet.sql.Quoting;
import dev.freshet.sql.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A program's steps and variables, and the call that has the database make routines of them. Each statement is in that
 * call once. {@code R__54_routines.sql} says what it makes, and what each effect and section means.
 */
final class RoutineSteps {
    enum Section {
        OPENING,
        FAST,
        COMPLETE,
        CLOSING
    }

    /** What becomes of a statement's result. */
    enum Effect {
        CALLS,
        RUNS,
        WRITES,
        ASSIGNS,
        HOLDS,
        SETTLES,
        REFUSES,
        COMPARES
    }

    record Variable(String name, String type, String initial) {
        Variable(String name, String type) {
            this(name, type, "NULL");
        }
    }

    /** Steps that follow one another, with the held rows that they take over and the variables that they pass on. */
    record Stage(boolean writes, int first, int last, List<String> loads, List<String> saves) {}

    /** @param text the expression that gives the database the step's SQL */
    private record Entry(
            int number,
            Section section,
            Step step,
            String text,
            Effect effect,
            @Nullable String target) {}

    private final List<Entry> entries = new ArrayList<>();
    private final List<Step> shown = new ArrayList<>();
    private final List<Variable> variables = new ArrayList<>();
    private final List<Integer> atCommit = new ArrayList<>();
    private Section section = Section.OPENING;
    private long length;

    /** Sets the section of the steps added from here on. */
    void enter(Section next) {
        section = next;
    }

    /** The number of the step that was added last, counting from 1. */
    int last() {
        return entries.size();
    }

    void add(String purpose, @Nullable String guard, String sql, Effect effect) {
        add(purpose, guard, sql, effect, null, null);
    }

    void add(
            String purpose,
            @Nullable String guard,
            String sql,
            Effect effect,
            @Nullable String target,
            @Nullable String explained) {
        add(new Step(phase(guard, effect), purpose, guard, sql, explained), Quoting.body(sql), effect, target);
    }

    /**
     * Adds a query that has a part which only the database can write.
     *
     * @param part the expression that gives that part's text
     */
    void addAround(
            String purpose, String guard, UnaryOperator<String> query, String part, Effect effect, String target) {
        // No SQL holds this character.
        String sql = query.apply("\0");
        int gap = sql.indexOf(0);
        String text =
                String.join(" || ", Quoting.body(sql.substring(0, gap)), part, Quoting.body(sql.substring(gap + 1)));
        add(new Step(phase(guard, effect), purpose, guard, query.apply(part), null), text, effect, target);
    }

    private void add(Step step, String text, Effect effect, @Nullable String target) {
        length += step.sql().length();
        Limits.PROGRAM_LENGTH.check(length);
        entries.add(new Entry(last() + 1, section, step, text, effect, target));
        shown.add(step);
    }

    private Phase phase(@Nullable String guard, Effect effect) {
        return switch (section) {
            case OPENING -> Phase.ALWAYS;
            case FAST -> Phase.FAST;
            case COMPLETE -> Phase.COMPLETE;
            case CLOSING -> guard == null || effect == Effect.RUNS ? Phase.ALWAYS : Phase.COMPLETE;
        };
    }

    /** Has the quick form of a commit run the steps that {@code adding} adds. */
    void alsoAtCommit(Runnable adding) {
        int before = last();
        adding.run();
        IntStream.rangeClosed(before + 1, last()).forEach(atCommit::add);
    }

    /** Adds to the last step's SQL as explain and traces show it, and not as the routine has it. */
    void annotate(String comment) {
        Step step = shown.remove(last() - 1);
        shown.add(new Step(step.phase(), step.purpose(), step.guard(), step.sql() + comment, step.explained()));
    }

    void declare(List<Variable> more) {
        variables.addAll(more);
    }

    /** Keeps a query's one row in new variables. */
    void assign(String purpose, @Nullable String guard, String sql, List<Variable> assigned) {
        variables.addAll(assigned);
        add(
                purpose,
                guard,
                sql,
                Effect.ASSIGNS,
                assigned.stream().map(Variable::name).collect(joining(", ")),
                null);
    }

    Program program() {
        return new Program(List.copyOf(shown));
    }

    /**
     * The statement that makes the routines.
     *
     * @param consumed the SQL for how many inserts, updates and deletes a refresh has read
     * @param stages none for a view that has no fast refresh
     */
    String createRoutines(long viewId, List<String> settings, List<String> consumed, List<Stage> stages) {
        return Template.of("""
                CALL freshet_internal.create_routines(${view},
                settings => ${settings},
                variables => ${variables},
                consumed => ARRAY[${consumed}],

                opening => ${opening},

                fast => ${fast},

                complete => ${complete},

                closing => ${closing},

                stages => ARRAY[${stages}]::freshet_internal.stage[],
                at_commit => ARRAY[${atCommit}]::integer[])""")
                .with("atCommit", atCommit.stream().map(String::valueOf).toList())
                .with("view", viewId)
                .with("settings", clauses(settings))
                .with("variables", variables())
                .with("consumed", consumed.stream().map(Quoting::literal).toList())
                .with("opening", steps(Set.of(Section.OPENING)))
                .with("fast", steps(Set.of(Section.FAST)))
                .with("complete", steps(Set.of(Section.COMPLETE)))
                .with("closing", steps(Set.of(Section.CLOSING)))
                .with("stages", stages.stream().map(RoutineSteps::literal).toList())
                .render();
    }

    /** The statement that makes a real-time view's correction of these steps, which may read these logs and their tables. */
    String createCorrection(long viewId, List<String> settings, List<Long> logIds) {
        return Template.of("""
                CALL freshet_internal.create_correction(${view},
                settings => ${settings},
                logs => ARRAY[${logs}]::bigint[],
                variables => ${variables},
                steps => ${steps})""")
                .with("logs", logIds.stream().map(String::valueOf).toList())
                .with("view", viewId)
                .with("settings", clauses(settings))
                .with("variables", variables())
                .with("steps", steps(Set.of(Section.values())))
                .render();
    }

    /** A string constant of the SET clauses that give a function these settings. */
    static String clauses(List<String> settings) {
        return Quoting.body(settings.stream().collect(joining("\n  SET ", "  SET ", "")));
    }

    /** The statement that plans every step of a refresh, and runs none. */
    String rehearse(long viewId) {
        return "CALL freshet_internal.rehearse(%s, %s, %s)"
                .formatted(viewId, variables(), steps(Set.of(Section.FAST, Section.COMPLETE, Section.CLOSING)));
    }

    private String variables() {
        return Template.of("ARRAY[${all}]::freshet_internal.variable[]")
                .with(
                        "all",
                        variables.stream()
                                .map(each -> "('%s', '%s', '%s')".formatted(each.name(), each.type(), each.initial()))
                                .toList())
                .render();
    }

    private String steps(Set<Section> sections) {
        return entries.stream()
                .filter(entry -> sections.contains(entry.section()))
                .map(entry -> "\n  " + Template.indent(literal(entry), "  "))
                .collect(joining(",", "ARRAY[", "]::freshet_internal.step[]"));
    }

    private static String literal(Entry entry) {
        Step step = entry.step();
        return Template.of("""
                freshet_internal.step(${number}, ${purpose},
                  effect => '${effect}', ${target}${guard}${explained}sql => ${sql})""")
                .with("number", entry.number())
                .with("purpose", Quoting.literal(step.purpose()))
                .with("effect", entry.effect().name().toLowerCase(Locale.ROOT))
                .with("target", argument("target", entry.target()))
                .with("guard", argument("guard", step.guard()))
                .with("explained", argument("explained", step.explained()))
                .with("sql", entry.text())
                .render();
    }

    private static String argument(String name, @Nullable String value) {
        return value == null ? "" : name + " => " + Quoting.literal(value) + ", ";
    }

    private static String literal(Stage stage) {
        return "(%s, %s, %s, '{%s}', '{%s}')"
                .formatted(
                        stage.writes(),
                        stage.first(),
                        stage.last(),
                        String.join(",", stage.loads()),
                        String.join(",", stage.saves()));
    }
}
