import edu.stanford.nlp.trees.DiskTreebank;
import edu.stanford.nlp.trees.Tree;
import edu.stanford.nlp.trees.Treebank;
import edu.stanford.nlp.trees.tregex.TregexMatcher;
import edu.stanford.nlp.trees.tregex.TregexPattern;
import java.util.Arrays;

/**
 * What `tregex -o -C` prints for each pattern, from one reading. Usage: Counts FOLDER PATTERN...
 */
public class Counts {
  public static void main(String[] arguments) {
    TregexPattern[] patterns =
        Arrays.stream(arguments).skip(1).map(TregexPattern::compile).toArray(TregexPattern[]::new);
    long[] counts = new long[patterns.length];
    Treebank treebank = new DiskTreebank(new TregexPattern.TRegexTreeReaderFactory(), "UTF-8");
    treebank.loadPath(arguments[0], null, true);
    for (Tree tree : treebank) {
      for (int place = 0; place < patterns.length; place++) {
        TregexMatcher matcher = patterns[place].matcher(tree);
        while (matcher.findNextMatchingNode()) counts[place]++;
      }
    }
    for (long count : counts) System.out.println(count);
  }
}
