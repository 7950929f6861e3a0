package dev.freshet.compiler.delta;

import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Finds the rows that have given keys, NULL matching NULL. No index serves IS NOT DISTINCT FROM, so the search is
 * split by which keys are NULL, and each part uses plain equality or IS NULL.
 */
final class KeySearch {
    /** Past this many nullable keys, a part is made for each first NULL rather than for each combination. */
    private static final int MAX_COMBINED_KEYS = 2;

    private final Dialect dialect;
    private final Select wanted;
    private final List<Column> required = new ArrayList<>();
    private final List<Column> nullable = new ArrayList<>();

    KeySearch(Dialect dialect, Select wanted, List<Column> keys, Predicate<Column> neverNull) {
        this.dialect = dialect;
        this.wanted = wanted;
        // A key with no equality always follows from the other keys.
        keys.stream()
                .filter(key -> key.type().equality() != null)
                .forEach(key -> (neverNull.test(key) ? required : nullable).add(key));
    }

    List<Select> in(Select rows) {
        Select joined = rows.join(wanted);
        for (Column key : required) {
            joined = equal(joined, key);
        }
        return split(joined, nullable, List.of());
    }

    private List<Select> split(Select rows, List<Column> keys, List<String> nullsWanted) {
        if (keys.isEmpty() || (!nullsWanted.isEmpty() && nullable.size() > MAX_COMBINED_KEYS)) {
            Select matched = keys.isEmpty() ? rows : rows.where(dialect.sameKey(keys, rows::value, wanted::value));
            return List.of(nullsWanted.isEmpty() ? matched : onlyIfWanted(matched, nullsWanted));
        }
        Column key = keys.get(0);
        List<Column> rest = keys.subList(1, keys.size());
        String wantsNull = dialect.isNull(wanted.value(key), key.type());
        Select nulls = rows.where(dialect.isNull(rows.value(key), key.type())).where(wantsNull);
        return Plans.concat(
                split(equal(rows, key), rest, nullsWanted),
                split(nulls, rest, Plans.concat(nullsWanted, List.of(wantsNull))));
    }

    /** Tested once, before any table is read, since NULL keys are seldom wanted and can be many. */
    private Select onlyIfWanted(Select rows, List<String> nullsWanted) {
        String any = wanted.where(String.join(" AND ", nullsWanted)).sqlOf(List.of("1"));
        return rows.where("EXISTS " + Select.parenthesised(any));
    }

    private Select equal(Select rows, Column key) {
        return rows.where(key.type().equal(rows.value(key), wanted.value(key)));
    }
}
