import java.util.regex.*;

/** Finding, splitting and replacing in a log. */
public class Regex {
    public static void main(String[] args) {
        StringBuilder log = new StringBuilder();
        for (int i = 0; i < 3000; i++) {
            log.append("2024-03-").append(10 + i % 19).append(i % 7 == 0 ? " WARN " : " INFO ").append("user").append(i * 31 % 977)
                    .append("@example.org opened /files/report-").append(i).append(".txt\n");
        }
        Pattern line = Pattern.compile("^(\\d{4})-\\d\\d-(\\d+) (WARN|INFO) ([\\w.]+)@\\S+ .*?(\\d+)\\.txt$", Pattern.MULTILINE);
        long total = 0;
        for (int round = 0; round < 4; round++) {
            for (Matcher matcher = line.matcher(log); matcher.find(); ) total += matcher.group(4).length() + matcher.end(5);
            total += log.toString().split("[\\s/]+").length + log.toString().replaceAll("(?i)[aeiou]+", "<$0>").length();
        }
        System.out.println(total);
    }
}
