package dev.troupe.inspector.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PagedTest {
    @Test
    void aLineLongerThanIsCountedIsPagedToItsEnd() {
        List<Integer> line = IntStream.range(0, 10_199).boxed().toList();
        var seen = new ArrayList<Integer>();
        String after = "9950";
        for (int pages = 0; after != null && pages < 9; pages++) {
            Paged<Integer> page = Paged.ofFirst(
                    most -> line.subList(0, Math.min(most, line.size())), line.size(), Long.parseLong(after), n -> n);
            seen.addAll(page.items());
            after = page.next();
        }
        assertThat(after).isNull();
        assertThat(seen).isEqualTo(line.subList(9950, 10_199));
    }
}
