import java.util.TreeMap;

/** Prints a line once it is warm, and then works for a minute. */
public class Serving {
    static void fill(TreeMap<Integer, Integer> map) {
        for (int i = 0; i < 2000; i++) map.put(i * 7919 % 1009, i);
    }

    public static void main(String[] arguments) {
        var map = new TreeMap<Integer, Integer>();
        long end = System.nanoTime() + 60_000_000_000L;
        for (int round = 0; System.nanoTime() < end; round++) {
            fill(map);
            if (round == 500) System.out.println("warm");
        }
    }
}
