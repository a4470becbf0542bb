package subject;

record Pair<T>(@Mark @Quiet T first, long second) {}

sealed interface Tree {
    final class Leaf implements Tree {}
    final class Fork implements Tree { private Tree left; }
}
