public class User {
    public static Object use() {
        return secret.Thing[].class;
    }
}
