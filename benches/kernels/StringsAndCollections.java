import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Builds, splits, counts and sorts words. */
public class StringsAndCollections {
    public static void main(String[] args) {
        long total = 0;
        for (int round = 0; round < 10; round++) {
            StringBuilder text = new StringBuilder();
            for (int i = 0; i < 20000; i++) {
                text.append("word").append(i * 7919 % 5003).append(' ');
            }
            Map<String, Integer> counts = new HashMap<String, Integer>();
            for (String word : text.toString().split(" ")) {
                Integer count = counts.get(word);
                counts.put(word, count == null ? 1 : count + 1);
            }
            List<String> words = new ArrayList<String>(counts.keySet());
            Collections.sort(words);
            Map<String, Integer> sorted = new TreeMap<String, Integer>(counts);
            for (String word : words) {
                total += sorted.get(word) + word.toUpperCase().indexOf('7') + word.substring(2).hashCode();
            }
        }
        System.out.println(total);
    }
}
