import java.util.HashMap;
import java.util.Map;

/** Is busy throughout: it rewrites the entries of a table of about 40 MB, and makes garbage with each. */
public class BusyJvm {
    record Entry(String text, long checksum) {}

    public static void main(String[] arguments) {
        Map<Integer, Entry> table = new HashMap<>();
        long checksum = 0;
        for (int step = 0; step < Integer.parseInt(arguments[0]); step++) {
            String text = ("order " + step + ";").repeat(20);
            for (String part : text.split(";")) checksum = checksum * 31 + part.toUpperCase().hashCode();
            if (step % 8 == 0) table.put(step / 8 % 120_000, new Entry(text, checksum));
        }
        System.out.println(table.size() + " " + checksum);
    }
}
