import com.fasterxml.jackson.core.*;
import java.io.*;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.*;
import org.apache.lucene.analysis.*;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.queryparser.classic.QueryParser;
import org.apache.lucene.search.*;
import org.apache.lucene.search.uhighlight.*;
import org.apache.lucene.store.FSDirectory;

/**
 * Lucene in the comparison. The protocol is described in contender/src/lib.rs.
 *
 * <p>Everything runs on the main thread, and only its CPU time counts: the collector and the compiler are free.
 */
public class Contender {
  record Passage(String id, String text, long sortField) {}

  interface Visitor {
    void visit(Passage passage, long number) throws IOException;
  }

  final Analyzer analyzer = new StandardAnalyzer();
  final QueryParser parser = new QueryParser("text", analyzer);
  final List<Passage> loaded = new ArrayList<>();
  IndexWriter writer;
  String layout;
  IndexSearcher searcher;

  public static void main(String[] args) throws Exception {
    var contender = new Contender();
    var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8), 1 << 16);
    for (String line; (line = in.readLine()) != null; ) {
      System.out.println(contender.answer(line.split("\t")));
    }
  }

  long answer(String[] words) throws Exception {
    switch (words[0]) {
      case "CLOCK":
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
      case "WRITE":
        layout = words[2];
        var config = new IndexWriterConfig(analyzer).setRAMBufferSizeMB(1000);
        config.setMergeScheduler(new SerialMergeScheduler());
        // A log policy keeps the order of documents, and with this factor it merges only when asked.
        var policy = new LogDocMergePolicy();
        policy.setMergeFactor(words[4].equals("auto") ? 10 : 10_000);
        writer = new IndexWriter(FSDirectory.open(Path.of(words[1])), config.setMergePolicy(policy));
        return 0;
      case "ADD":
        long perCommit = Long.parseLong(words[2]);
        long added = read(words[1], Long.MAX_VALUE, (passage, number) -> {
          writer.addDocument(document(passage));
          if ((number + 1) % perCommit == 0) writer.commit();
        });
        writer.commit();
        return added;
      case "LOAD":
        long limit = Long.parseLong(words[2]), step = Long.parseLong(words[3]);
        loaded.clear();
        read(words[1], limit * step, (passage, number) -> {
          if (number % step == 0) loaded.add(passage);
        });
        return loaded.size();
      case "REPLACE":
        return replace(Integer.parseInt(words[1]));
      case "DELETE":
        writer.deleteDocuments(new Term("share", words[1]));
        writer.commit();
        return 0;
      case "MERGE":
        writer.forceMerge(1);
        writer.commit();
        return 0;
      case "CLOSE":
        if (writer != null) writer.close();
        if (searcher != null) searcher.getIndexReader().close();
        writer = null;
        searcher = null;
        return 0;
      case "ANALYZE":
        return analyze(words[1].equals("stems") ? new EnglishAnalyzer(CharArraySet.EMPTY_SET) : analyzer);
      case "OPEN":
        searcher = new IndexSearcher(DirectoryReader.open(FSDirectory.open(Path.of(words[1]))));
        searcher.setQueryCache(null);
        return searcher.getIndexReader().numDocs();
      case "FETCH":
        return fetch(words[1].split(","));
      default:
        return search(words[0].split("_"), query(words[1], words[2]));
    }
  }

  static long read(String corpus, long limit, Visitor visitor) throws IOException {
    long count = 0;
    try (var json = new JsonFactory().createParser(new File(corpus))) {
      while (count < limit && json.nextToken() == JsonToken.START_OBJECT) {
        String id = "", text = "";
        long sortField = 0;
        while (json.nextToken() == JsonToken.FIELD_NAME) {
          String key = json.currentName();
          json.nextToken();
          switch (key) {
            case "id" -> id = json.getText();
            case "text" -> text = json.getText();
            case "sort_field" -> sortField = json.getLongValue();
            default -> json.skipChildren();
          }
        }
        visitor.visit(new Passage(id, text, sortField), count++);
      }
    }
    return count;
  }

  Document document(Passage passage) {
    var document = new Document();
    if (layout.equals("full")) {
      document.add(new StringField("id", passage.id, Field.Store.YES));
      document.add(new TextField("text", passage.text, Field.Store.YES));
      document.add(new LongField("sort_field", passage.sortField, Field.Store.NO));
      document.add(new KeywordField("group", "g" + passage.sortField / 100 % 1000, Field.Store.NO));
    } else {
      document.add(new StoredField("id", passage.id));
      document.add(new TextField("text", passage.text, Field.Store.NO));
      document.add(new NumericDocValuesField("sort_field", passage.sortField));
    }
    if (!layout.equals("game")) {
      for (int share : new int[] {1, 10, 90}) {
        if (passage.sortField % 100 < share) document.add(new StringField("share", "p" + share, Field.Store.NO));
      }
    }
    return document;
  }

  long replace(int perCommit) throws IOException {
    int done = 0;
    for (var passage : loaded) {
      writer.updateDocument(new Term("id", passage.id), document(passage));
      if (++done % perCommit == 0 || done == loaded.size()) writer.commit();
    }
    return done;
  }

  long analyze(Analyzer chosen) throws IOException {
    long count = 0;
    for (var passage : loaded) {
      try (var tokens = chosen.tokenStream("text", passage.text)) {
        tokens.reset();
        while (tokens.incrementToken()) count++;
        tokens.end();
      }
    }
    return count;
  }

  long fetch(String[] docs) throws IOException {
    var stored = searcher.storedFields();
    long found = 0;
    for (String doc : docs) {
      if (stored.document(Integer.parseInt(doc)).get("text") != null) found++;
    }
    return found;
  }

  Query query(String kind, String text) throws Exception {
    return switch (kind) {
      case "parse" -> parser.parse(text);
      case "p1", "p10", "p90" -> new BooleanQuery.Builder()
          .add(parser.parse(text), BooleanClause.Occur.MUST)
          .add(new TermQuery(new Term("share", kind)), BooleanClause.Occur.FILTER)
          .build();
      case "fuzzy1" -> new FuzzyQuery(new Term("text", text), 1);
      case "fuzzy2" -> new FuzzyQuery(new Term("text", text), 2);
      case "prefix" -> new PrefixQuery(new Term("text", text));
      case "wildcard" -> new WildcardQuery(new Term("text", text));
      case "regex" -> new RegexpQuery(new Term("text", text));
      case "range" -> {
        String[] ends = text.split(" ");
        yield LongField.newRangeQuery("sort_field", Long.parseLong(ends[0]), Long.parseLong(ends[1]));
      }
      default -> throw new IllegalArgumentException("unknown kind of query " + kind);
    };
  }

  long search(String[] action, Query query) throws IOException {
    switch (action[0]) {
      case "COUNT":
        return searcher.count(query);
      case "TOP":
        int k = Integer.parseInt(action[1]);
        boolean counted = action.length > 2;
        var top = searcher.search(query, new TopScoreDocCollectorManager(k, null, counted ? Integer.MAX_VALUE : k));
        return counted ? top.totalHits.value() : top.scoreDocs.length;
      case "SORT":
        var sort = new Sort(LongField.newSortField("sort_field", true, SortedNumericSelector.Type.MAX));
        return searcher.search(query, new TopFieldCollectorManager(sort, 10, null, 10)).scoreDocs.length;
      case "SNIPPETS":
        return snippets(query);
      default:
        throw new IllegalArgumentException("unknown action " + action[0]);
    }
  }

  long snippets(Query query) throws IOException {
    var highlighter = UnifiedHighlighter.builder(searcher, analyzer)
        .withMaxLength(Integer.MAX_VALUE - 1)
        .withBreakIterator(() -> LengthGoalBreakIterator.createClosestToLength(
            java.text.BreakIterator.getWordInstance(Locale.ROOT), 150, 0.5f))
        .withFormatter(new DefaultPassageFormatter("<b>", "</b>", "... ", true))
        .build();
    var top = searcher.search(query, new TopScoreDocCollectorManager(10, null, 10));
    var snippets = Arrays.stream(highlighter.highlight("text", query, top));
    return snippets.filter(html -> html != null && html.contains("<b>")).count();
  }
}
