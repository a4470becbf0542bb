import java.util.*;
import java.util.concurrent.ConcurrentHashMap;

/** Inserts, look-ups, removals and iteration in the four usual maps, with boxed keys. */
public class Maps {
    static long exercise(Map<Integer, Long> map, int steps) {
        long total = 0;
        for (int i = 0, seed = 1; i < steps; i++) {
            seed = seed * 1103515245 + 12345;
            Integer key = (seed >>> 8) % 20000;
            Long old = i % 5 == 0 ? map.remove(key) : map.put(key, (long) i);
            total += (old == null ? 1 : old) + map.getOrDefault(key + 1, 0L);
        }
        for (Map.Entry<Integer, Long> entry : map.entrySet()) total += entry.getKey() ^ entry.getValue();
        return total;
    }

    public static void main(String[] args) {
        System.out.println(exercise(new HashMap<>(), 400000) + " " + exercise(new LinkedHashMap<>(), 300000) + " "
                + exercise(new ConcurrentHashMap<>(), 200000) + " " + exercise(new TreeMap<>(), 100000));
    }
}
