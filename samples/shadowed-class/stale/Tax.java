// Watch for: an earlier build has left this version behind.
class Tax {
    static int on(int amount) {
        return amount * (20 / 100);
    }
}
