package formats

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/parallel"
)

// The columns of a history file.
const (
	colRun = iota
	colAttempt
	colCommit
	colBranch
	colStartedAt
	colJob
	colShard
	colEnv
	colComponent
	colSuite
	colTest
	colOutcome
	colDuration
	colMessage
	colErrorDetails
	colUpload
	colOrigin
	colResult
	columnCount
)

var columnNames = [columnCount]string{
	"run", "attempt", "commit", "branch", "started_at", "job", "shard", "env", "component",
	"suite", "test", "outcome", "duration_s", "message", "error_details",
	"inquest_upload", "inquest_origin", "inquest_result",
}

// historyRow holds a row's cells by column. A column that the file lacks is empty.
type historyRow [columnCount]string

func (r *historyRow) checkEncoding() error {
	for column := range r {
		if !utf8.ValidString(r[column]) {
			return flake.Errorf(flake.ErrInvalid, "the %s %q has a byte that is not UTF-8: save the file as UTF-8, which a spreadsheet calls CSV UTF-8",
				columnNames[column], flake.Clip(strings.ToValidUTF8(r[column], "\uFFFD"), 100))
		}
	}
	return nil
}

// table reads a history file's rows, past whatever a spreadsheet put around them.
type table struct {
	csv       *csv.Reader
	delimiter rune
	header    []string
	columns   []int // each cell's column, or -1
	skipped   int   // lines above the header
	row       historyRow
	warnings  []string

	fullRows, shortRows int
	endsShortAt         int // the line of the latest row, if that is short
}

// openTable finds the header, which titles and notes may precede.
func openTable(in *bufio.Reader) (*table, error) {
	head, err := peek(in)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(head)) == 0 {
		return nil, flake.Errorf(flake.ErrInvalid, "the file is empty: export the results again")
	}
	var source io.Reader = in
	if first, _, _ := bytes.Cut(head, []byte("\n")); bytes.Contains(bytes.TrimRight(first, "\r"), []byte("\r")) { // old Mac line ends
		head, source = bytes.ReplaceAll(head, []byte("\r"), []byte("\n")), carriageReturns{in}
	}

	t := &table{}
	offset, closest := 0, 0
	problem := flake.Errorf(flake.ErrInvalid, "line 1: no header found: a history file needs a row that names its columns, at least run, test and outcome")
	for line := range strings.Lines(string(head)) {
		header, delimiter, known := splitHeader(line)
		columns, missing := mapColumns(header)
		if len(missing) == 0 {
			t.header, t.delimiter, t.columns = header, delimiter, columns
			if _, err := in.Discard(offset + len(line)); err != nil {
				return nil, err
			}
			t.skipped++
			t.csv = csv.NewReader(source)
			t.csv.Comma, t.csv.FieldsPerRecord, t.csv.ReuseRecord = delimiter, -1, true
			t.csv.TrimLeadingSpace = delimiter != '\t'
			return t, t.checkHeader()
		}
		if known > max(closest, 1) {
			closest = known
			problem = flake.Errorf(flake.ErrInvalid, "line %d: the header lacks the column %s: add or rename it", t.skipped+1, strings.Join(missing, " and "))
		}
		offset += len(line)
		t.skipped++
	}
	if sniffXML(bytes.TrimSpace(head)) || sniffGoTest(head) {
		problem = flake.Errorf(flake.ErrInvalid, "line 1: this is a test report, not a history CSV: use `inquest ingest`")
	}
	return nil, problem
}

// splitHeader splits a line at the delimiter that reveals the most known columns.
func splitHeader(line string) (header []string, delimiter rune, known int) {
	for _, candidate := range ",;\t|" {
		r := csv.NewReader(strings.NewReader(line))
		r.Comma, r.LazyQuotes, r.TrimLeadingSpace = candidate, true, candidate != '\t'
		cells, _ := r.Read() // a line that is not CSV is no header
		n := 0
		for _, cell := range cells {
			if columnOf(cell) >= 0 {
				n++
			}
		}
		if n > known {
			header, delimiter, known = cells, candidate, n
		}
	}
	return header, delimiter, known
}

func looksLikeHistory(line string) bool {
	header, _, _ := splitHeader(line)
	_, missing := mapColumns(header)
	return len(missing) == 0
}

// columnOf matches a header cell whatever its case, spaces and punctuation.
func columnOf(cell string) int {
	letters := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, text)
	}
	cell = letters(cell)
	return slices.IndexFunc(columnNames[:], func(name string) bool { return letters(name) == cell })
}

func mapColumns(header []string) (columns []int, missing []string) {
	for _, cell := range header {
		columns = append(columns, columnOf(cell))
	}
	for _, required := range []int{colRun, colTest, colOutcome} {
		if !slices.Contains(columns, required) {
			missing = append(missing, columnNames[required])
		}
	}
	return columns, missing
}

func (t *table) checkHeader() error {
	var unknown []string
	for i, column := range t.columns {
		switch name := cleanName(t.header[i]); {
		case column >= 0 && slices.Index(t.columns, column) < i:
			return flake.Errorf(flake.ErrInvalid, "line %d: the header has two %s columns: remove one", t.skipped, columnNames[column])
		case column < 0 && name != "":
			unknown = append(unknown, fmt.Sprintf("%q", name))
		}
	}
	if len(unknown) > 0 {
		t.warnings = append(t.warnings, fmt.Sprintf("ignored unknown columns: %s. The known ones are %s",
			flake.Some(unknown, 5), strings.Join(columnNames[:colUpload], ", ")))
	}
	return nil
}

// each calls fn with every row and its line. Rows are parsed ahead on another
// goroutine, as that is half of the work.
func (t *table) each(fn func(row *historyRow, line int) error) error {
	type numbered struct {
		row  historyRow
		line int
	}
	const rowsInBatch = 512
	var readErr error
	rows, stop := parallel.Ahead(func(yield func(numbered) bool) {
		for readErr = t.next(); readErr == nil && yield(numbered{t.row, t.line()}); {
			readErr = t.next()
		}
	}, func(numbered) int { return 1 }, rowsInBatch)
	defer stop()
	var r numbered // one for all rows, as fn makes it escape
	for r = range rows {
		err := r.row.checkEncoding()
		if err == nil {
			err = fn(&r.row, r.line)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", r.line, err)
		}
	}
	if errors.Is(readErr, io.EOF) {
		return nil
	}
	return readErr
}

// line is where the last row read starts.
func (t *table) line() int {
	line, _ := t.csv.FieldPos(0)
	return t.skipped + line
}

// next reads the next row with anything in it into t.row.
func (t *table) next() error {
	for {
		cells, err := t.csv.Read()
		if parse, ok := errors.AsType[*csv.ParseError](err); ok {
			return flake.Errorf(flake.ErrInvalid, "line %d: a quoted cell is cut off or has a stray quote (%w): check that the file is whole, and double each quote inside a cell",
				t.skipped+parse.StartLine, parse.Err)
		}
		// Some tools leave out empty cells at the end of a row, but not just once.
		if errors.Is(err, io.EOF) && t.shortRows == 1 && t.fullRows > 0 && t.endsShortAt > 0 {
			return flake.Errorf(flake.ErrInvalid, "line %d: the last row has fewer cells than all the others, so the file looks truncated: export it again, or complete the row", t.endsShortAt)
		}
		if err != nil {
			return err
		}
		if isBlank(cells) || t.isHeader(cells) {
			continue
		}
		if len(cells) > len(t.columns) && !isBlank(cells[len(t.columns):]) {
			return flake.Errorf(flake.ErrInvalid, "line %d: the row has %d cells and the header %d: put quotes around any cell that holds %q",
				t.line(), len(cells), len(t.columns), t.delimiter)
		}
		if len(cells) < len(t.columns) {
			t.shortRows, t.endsShortAt = t.shortRows+1, t.line()
		} else {
			t.fullRows, t.endsShortAt = t.fullRows+1, 0
		}
		t.row = historyRow{}
		for i, column := range t.columns {
			if column >= 0 && i < len(cells) {
				t.row[column] = cells[i]
			}
		}
		return nil
	}
}

// isHeader reports whether the header is repeated, as in files joined end to end.
func (t *table) isHeader(cells []string) bool {
	return len(cells) == len(t.header) && slices.Equal(cells[1:], t.header[1:])
}

func isBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// carriageReturns reads a lone CR as a line end.
type carriageReturns struct{ io.Reader }

func (c carriageReturns) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	for i := range n {
		if p[i] == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}
