package lib;

public class Pipeline {
    public static void run(Lib.Stage stage) {
        stage.feed("line");
    }

    public static Lib.Row row() {
        return new Lib.Row();
    }
}
