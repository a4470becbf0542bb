// Watch for: Main runs with this version.
public class Release {
    public static final String VERSION = "2.1";
}
