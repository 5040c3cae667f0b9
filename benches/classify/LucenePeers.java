import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.classification.*;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.util.BytesRef;

/**
 * Lucene's side of compare.py. Arguments: TRAIN.tsv TEST.tsv SECONDS, where a line is a label, a tab and a text.
 *
 * <p>Prints a line per classifier: its name, the seconds to train, the seconds to classify, and its answers, with tabs
 * between. It stops answering after SECONDS. Times are those of the calling thread, so compiling and collecting garbage
 * are free, and each classifier first warms up on training texts.
 */
public class LucenePeers {
  private static final Analyzer ANALYZER = new StandardAnalyzer();
  private static final double WARM_UP_SECONDS = 2;
  /** With 1, the perceptron rebuilds its whole dictionary after every mistake. */
  private static final int PERCEPTRON_BATCH = 100;

  private record Row(String label, String text) {}

  public static void main(String[] arguments) throws Exception {
    List<Row> train = read(arguments[0]), test = read(arguments[1]);
    TreeSet<String> labels = new TreeSet<>(train.stream().map(Row::label).toList());
    index(train, null);
    double start = seconds();
    IndexReader reader = index(train, null);
    double indexing = seconds() - start;

    Map<String, Callable<Classifier<?>>> builders = new LinkedHashMap<>();
    builders.put("k-NN", () -> new KNearestNeighborClassifier(reader, null, ANALYZER, null, 10, 1, 1, "label", "text"));
    builders.put("fuzzy k-NN", () -> new KNearestFuzzyClassifier(reader, null, ANALYZER, null, 10, "label", "text"));
    builders.put("simple Bayes", () -> new SimpleNaiveBayesClassifier(reader, ANALYZER, null, "label", "text"));
    builders.put("caching Bayes", () -> new CachingNaiveBayesClassifier(reader, ANALYZER, null, "label", "text"));
    builders.put("BM25 Bayes", () -> new BM25NBClassifier(reader, ANALYZER, null, "label", "text"));
    if (labels.size() == 2) {
      builders.put("perceptron", () -> new BooleanPerceptronClassifier(
          index(train, labels.last()), ANALYZER, null, PERCEPTRON_BATCH, null, "label", "text"));
    }
    for (var builder : builders.entrySet()) {
      answer(builder.getValue().call(), train, labels, WARM_UP_SECONDS);
      start = seconds();
      Classifier<?> classifier = builder.getValue().call();
      double training = seconds() - start + (builder.getKey().equals("perceptron") ? 0 : indexing);
      start = seconds();
      List<String> answers = answer(classifier, test, labels, Double.parseDouble(arguments[2]));
      double classifying = seconds() - start;
      System.out.println(builder.getKey() + "\t" + training + "\t" + classifying + "\t" + String.join("\t", answers));
    }
  }

  private static List<String> answer(Classifier<?> classifier, List<Row> rows, TreeSet<String> labels, double limit)
      throws Exception {
    List<String> answers = new ArrayList<>();
    double end = seconds() + limit;
    // Reading the thread's clock is a system call, so the cheaper wall clock says when to look.
    long nextLook = 0;
    for (Row row : rows) {
      ClassificationResult<?> result = classifier.assignClass(row.text);
      Object label = result == null ? null : result.getAssignedClass();
      if (label instanceof Boolean isTrue) {
        answers.add(isTrue ? labels.last() : labels.first());
      } else {
        answers.add(label instanceof BytesRef bytes ? bytes.utf8ToString() : "");
      }
      if (nextLook == 0 || System.nanoTime() > nextLook) {
        if (seconds() > end) break;
        nextLook = System.nanoTime() + 50_000_000;
      }
    }
    return answers;
  }

  /** One segment in memory. Given a positive label, it has what the perceptron needs: truth values and term vectors. */
  private static IndexReader index(List<Row> rows, String positive) throws Exception {
    Directory directory = new ByteBuffersDirectory();
    FieldType text = new FieldType(positive == null ? TextField.TYPE_NOT_STORED : TextField.TYPE_STORED);
    text.setStoreTermVectors(positive != null);
    var config = new IndexWriterConfig(ANALYZER).setRAMBufferSizeMB(512).setMergeScheduler(new SerialMergeScheduler());
    try (IndexWriter writer = new IndexWriter(directory, config)) {
      for (Row row : rows) {
        String label = positive == null ? row.label : String.valueOf(row.label.equals(positive));
        writer.addDocument(List.of(new StringField("label", label, Field.Store.YES), new Field("text", row.text, text)));
      }
      writer.forceMerge(1);
    }
    return DirectoryReader.open(directory);
  }

  private static List<Row> read(String path) throws Exception {
    var lines = Files.readAllLines(Path.of(path)).stream().map(line -> line.split("\t", 2));
    return lines.map(parts -> new Row(parts[0], parts[1])).toList();
  }

  private static double seconds() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1e9;
  }
}
