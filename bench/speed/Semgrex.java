import edu.stanford.nlp.ling.IndexedWord;
import edu.stanford.nlp.semgraph.SemanticGraph;
import edu.stanford.nlp.semgraph.semgrex.SemgrexMatcher;
import edu.stanford.nlp.semgraph.semgrex.SemgrexPattern;
import edu.stanford.nlp.trees.GrammaticalRelation;
import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Counts the words that a Semgrex pattern matches in a CoNLL-U file. Usage: Semgrex FILE PATTERN
 *
 * <p>Tregex's jar has Semgrex but no reader for CoNLL-U. This one keeps only forms, basic arcs and
 * universal tags, the last as `tag`, so it does less than CoreNLP's own.
 */
public class Semgrex {
  private static final Map<String, GrammaticalRelation> RELATIONS = new HashMap<>();

  public static void main(String[] arguments) throws Exception {
    SemgrexPattern pattern = SemgrexPattern.compile(arguments[1]);
    List<String[]> rows = new ArrayList<>();
    long count = 0;
    try (BufferedReader lines = Files.newBufferedReader(Paths.get(arguments[0]))) {
      for (String line; (line = lines.readLine()) != null; ) {
        if (line.isEmpty() && !rows.isEmpty()) {
          SemgrexMatcher matcher = pattern.matcher(graph(rows));
          while (matcher.findNextMatchingNode()) count++;
          rows.clear();
        } else if (!line.isEmpty() && line.charAt(0) != '#') {
          String[] cells = line.split("\t");
          if (!cells[0].contains("-") && !cells[0].contains(".")) rows.add(cells);
        }
      }
    }
    System.out.println(count);
  }

  private static SemanticGraph graph(List<String[]> rows) {
    SemanticGraph graph = new SemanticGraph();
    List<IndexedWord> words = new ArrayList<>();
    for (String[] cells : rows) {
      IndexedWord word = new IndexedWord("", 0, words.size() + 1);
      word.setWord(cells[1]);
      word.setValue(cells[1]);
      word.setTag(cells[3]);
      words.add(word);
      graph.addVertex(word);
    }
    for (int place = 0; place < rows.size(); place++) {
      int head = Integer.parseInt(rows.get(place)[6]);
      if (head == 0) {
        graph.setRoot(words.get(place));
      } else {
        String name = rows.get(place)[7];
        GrammaticalRelation relation = RELATIONS.computeIfAbsent(name, GrammaticalRelation::valueOf);
        graph.addEdge(words.get(head - 1), words.get(place), relation, 1.0, false);
      }
    }
    return graph;
  }
}
