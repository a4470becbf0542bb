package lib;

public class Pipeline {
    public static void run(Lib.Stage stage) {
        stage.prepare();
        stage.feed("line");
    }

    public static Lib.Row row() {
        return Lib.Row.empty();
    }
}
