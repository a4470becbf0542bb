// Watch for: three loaders that exist before main starts.
//
//   bootstrap  the core of the JDK; Java code sees it as null
//   platform   the rest of the JDK (on JDK 8 it is "ext")
//   app        the class path
//
// Each is the parent of the next. The app loader is asked for all
// three classes below, but it defines only Main. On JDK 8, java.sql
// still belongs to the bootstrap loader.
public class Main {
    public static void main(String[] args) {
        ClassLoader loader = Main.class.getClassLoader();
        while (loader != null) {
            ClassLoader parent = loader.getParent();
            System.out.println("the parent of " + name(loader)
                    + " is " + name(parent));
            loader = parent;
        }

        show(java.util.BitSet.class);
        show(java.sql.Date.class);
        show(Main.class);
    }

    static void show(Class<?> type) {
        System.out.println(type.getName() + " was defined by "
                + name(type.getClassLoader()));
    }

    static String name(ClassLoader loader) {
        if (loader == null) {
            return "the bootstrap loader";
        }
        return loader.getClass().getSimpleName();
    }
}
