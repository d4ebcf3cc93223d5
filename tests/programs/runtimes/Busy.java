import java.lang.management.ManagementFactory;
import java.util.TreeMap;

/** Fills a map for half a second of CPU time. */
public class Busy {
    static void fill(TreeMap<Integer, Integer> map) {
        for (int i = 0; i < 20000; i++) map.put(i * 7919 % 1009, i);
    }

    public static void main(String[] arguments) {
        var clock = ManagementFactory.getThreadMXBean();
        var map = new TreeMap<Integer, Integer>();
        while (clock.getCurrentThreadCpuTime() < 600_000_000) fill(map);
    }
}
