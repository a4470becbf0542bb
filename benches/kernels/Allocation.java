/** Many short-lived trees and small arrays beside one tree that lives throughout. */
public class Allocation {
    static class Node {
        final Node left, right;

        Node(Node left, Node right) {
            this.left = left;
            this.right = right;
        }

        int count() {
            return left == null ? 1 : 1 + left.count() + right.count();
        }
    }

    static Node tree(int depth) {
        return depth == 0 ? new Node(null, null) : new Node(tree(depth - 1), tree(depth - 1));
    }

    public static void main(String[] args) {
        Node lasting = tree(18);
        long total = 0;
        for (int round = 0; round < 3000; round++) {
            total += tree(10).count();
            for (int i = 0; i < 500; i++) {
                total += new int[i & 15].length;
            }
        }
        System.out.println(total + lasting.count());
    }
}
