// Rewrites regexes.txt with Java's own answers. In this folder: java Answers.java
// Its first line has the labels. Each other line has a regex and, after a tab, a 1 for each label
// in which Java finds it and a dot for the rest, or `error`.
import java.nio.file.*;
import java.util.*;
import java.util.regex.*;

public class Answers {
    public static void main(String[] arguments) throws Exception {
        Path file = Path.of("regexes.txt");
        List<String> lines = Files.readAllLines(file);
        List<String> labels = new ArrayList<>();
        for (String label : lines.get(0).split(" ")) {
            labels.add(java.net.URLDecoder.decode(label, "UTF-8"));
        }
        StringBuilder out = new StringBuilder(lines.get(0) + "\n");
        for (String line : lines.subList(1, lines.size())) {
            String regex = line.split("\t")[0];
            out.append(regex).append("\t");
            try {
                Pattern pattern = Pattern.compile(regex);
                for (String label : labels) out.append(pattern.matcher(label).find() ? "1" : ".");
            } catch (RuntimeException error) {
                out.append("error");
            }
            out.append("\n");
        }
        Files.writeString(file, out);
    }
}
