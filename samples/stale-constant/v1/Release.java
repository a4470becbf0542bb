// Watch for: Main is compiled against this version.
public class Release {
    public static final String VERSION = "2.0";
}
