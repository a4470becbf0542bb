import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

public class Cycles {
    public static class Printer {
        static final Printer DEFAULT = new Printer();
        static String usualTray = "upper".toUpperCase();
        final String tray = usualTray;

        public static void main(String[] args) { System.out.println(DEFAULT.tray); }
    }

    static class Suit {
        static final List<Suit> ALL = Arrays.asList(Hearts.IT, Spades.IT);
    }

    static class Hearts extends Suit {
        static final Suit IT = new Hearts();
    }

    static class Spades extends Suit {
        static final Suit IT = new Spades();
    }

    public static class Cards {
        public static void main(String[] args) { System.out.println(Hearts.IT != null && Suit.ALL.contains(null)); }
    }

    enum Door {
        FRONT(Key.BRASS);

        Door(Key key) {}
    }

    enum Key {
        BRASS;

        static final EnumSet<Door> LOCKED = EnumSet.noneOf(Door.class);
    }

    public static class House {
        public static void main(String[] args) { System.out.println(Door.FRONT); }
    }

    public static class Census {
        static final Census FIRST = new Census();
        static int count = 0;

        Census() { count++; }

        public static void main(String[] args) { System.out.println(count); }
    }

    public static class Copy {
        static String shown = Copy.title;
        static String title = "title".trim();

        public static void main(String[] args) { System.out.println(shown); }
    }

    public static class Greeting {
        static final String LINE = "Hello, " + Greeting.NAME;
        static final String NAME = "world".trim();

        public static void main(String[] args) { System.out.println(LINE); }
    }

    public static class Tally {
        static int count, most;
        static Object[] chain;

        static {
            for (int size : new int[] {2, 5}) {
                count++;
                if (size > most)
                    most = size;
                Object[] link = {size, chain};
                chain = link;
            }
        }

        public static void main(String[] args) { System.out.println(count + most); }
    }

    public static class Careful {
        static final Careful FIRST = new Careful("first");
        static Map<String, Careful> byName;
        static int count;
        static StringBuilder log = new StringBuilder();
        static boolean isReady = true;

        Careful(String name) {
            if (byName == null) byName = new HashMap<>();
            byName.put(name, this);
            count++;
            if (log != null) log.append(name);
            if (isReady) System.out.println(name);
        }

        public static void main(String[] args) { System.out.println(new Careful("second") != FIRST && count == 2); }
    }
}
