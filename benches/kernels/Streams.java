import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Streams, lambdas, a concurrent map and exceptions. */
public class Streams {
    public static void main(String[] args) {
        long total = 0;
        Map<Integer, Long> sums = new ConcurrentHashMap<>();
        for (int round = 0; round < 20; round++) {
            Map<Integer, Long> groups = IntStream.range(0, 20000).boxed()
                    .filter(i -> i % 3 != 0)
                    .collect(Collectors.groupingBy(i -> i % 1000, Collectors.counting()));
            groups.forEach((key, count) -> sums.merge(key, count, Long::sum));
            for (int i = 0; i < 2000; i++) {
                try {
                    total += Integer.parseInt(i % 2 == 0 ? "12" : "x");
                } catch (NumberFormatException e) {
                    total++;
                }
            }
        }
        System.out.println(total + sums.values().stream().mapToLong(Long::longValue).sum());
    }
}
