// Package formats reads test reports and history files. Reports are streamed,
// their format is found from their content, and their text comes out as clean
// UTF-8 with secrets masked.
package formats

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Limits on one upload. They protect the server, and are far above real use.
const (
	MaxUploadBytes = 512 << 20 // after decompression
	maxFiles       = 50_000
	maxRecords     = 2_000_000
	maxAttempts    = 2 * maxRecords
	maxDepth       = 200       // of XML elements or JSON values
	maxAttributes  = 1000      // of one XML tag
	maxValues      = 1_000_000 // in one JSON record
	maxTokenBytes  = 32 << 20  // of one XML tag, JSON record or line
)

// Batch gathers the reports of one upload. Its zero value is ready to use.
type Batch struct {
	Masking Masking
	// Admit, if set, is called whenever more than LargeBytes have been read.
	Admit func() error

	results  []flake.Result
	files    []flake.ReportFile
	sources  []source        // one for each of files
	digests  map[string]bool // of the kept files
	warnings []string
	cutShort string
	repeats  map[int32]flake.Repeat
	records  int32
	attempts int
	size     int64
	unpacker unpacker
}

// encoders are kept, as each takes megabytes to set up.
var encoders = sync.Pool{New: func() any {
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20)) // fails only on bad options
	return e
}}

// Read adds one report, or those in an archive. Its errors name the file, the
// place and the cause. After an error the batch must be thrown away.
func (b *Batch) Read(name string, r io.Reader) error {
	name = cleanName(name)
	b.unpacker.report = b.read
	if err := b.unpacker.file(name, r); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (b *Batch) read(name string, raw *bufio.Reader) error {
	if len(b.files) == maxFiles {
		return flake.Errorf(flake.ErrTooLarge, "an upload holds at most %d files: split it with --shard", maxFiles)
	}
	head, err := peek(raw)
	if err != nil {
		return err
	}
	stray := new(strayBytes)
	in, err := decode(&meter{r: raw, size: &b.size, limit: MaxUploadBytes, admit: b.Admit}, head, stray)
	if err != nil {
		return err
	}
	f, err := detect(in)
	if err != nil {
		return err
	}
	if b.digests == nil {
		b.digests = map[string]bool{}
	}
	encoder := encoders.Get().(*zstd.Encoder)
	defer encoders.Put(encoder)

	var body bytes.Buffer
	hash := sha256.New()
	encoder.Reset(&body)
	kept := &keeper{bufio.NewWriter(io.MultiWriter(encoder, hash)), b.Masking}
	before, from := len(b.results), newSource(name, f.name, b.records)
	if err := f.read(b, in, kept); err != nil {
		return err
	}
	if err := errors.Join(stray.checkNames(b.results[before:]), kept.Flush(), encoder.Close()); err != nil {
		return err
	}
	if stray.seen {
		b.warnings = append(b.warnings, name+" has bytes that are not UTF-8, which are shown as \uFFFD")
	}

	digest := string(hash.Sum(nil))
	if from.superseded() { // two attempts may read the same
		digest += strconv.Itoa(from.attempt)
	}
	if b.digests[digest] { // a second copy of a report says nothing new
		b.results = b.results[:before]
		return nil
	}
	from.clean = len(b.results) > before && !b.failedSince(before)
	b.digests[digest], b.sources = true, append(b.sources, from)
	b.files = append(b.files, flake.ReportFile{Name: name, Format: f.name, Body: body.Bytes()})
	return nil
}

// add appends one record of the file being read.
func (b *Batch) add(r flake.Result) error {
	if b.records == maxRecords {
		return tooManyRecords()
	}
	if b.attempts += len(r.Attempts); b.attempts > maxAttempts {
		return tooManyAttempts()
	}
	// Append would grow a large slice by a quarter, and leave many old copies in memory.
	const large, growth = 1 << 17, 3
	if n := len(b.results); n == large && cap(b.results) < growth*n || n > large && n == cap(b.results) {
		b.results = append(make([]flake.Result, 0, min(growth*n, maxRecords)), b.results...)
	}
	if n := len(b.results); n > 0 && b.results[n-1].Suite == r.Suite { // one copy of the name serves all
		r.Suite = b.results[n-1].Suite
	}
	r.Position = b.records
	b.records++
	b.results = append(b.results, r)
	return nil
}

// addRetry adds an attempt to the last record.
func (b *Batch) addRetry(a flake.Attempt) error {
	if b.attempts++; b.attempts > maxAttempts {
		return tooManyAttempts()
	}
	r := &b.results[len(b.results)-1]
	r.Attempts, r.Outcome, r.Duration = append(r.Attempts, a), r.Outcome.Then(a.Outcome), a.Duration
	return nil
}

func tooManyRecords() error {
	return flake.Errorf(flake.ErrTooLarge, "an upload holds at most %d test records: split it with --shard", maxRecords)
}

func tooManyAttempts() error {
	return flake.Errorf(flake.ErrTooLarge, "an upload holds at most %d attempts: split it with --shard", maxAttempts)
}

// Upload returns all that was read as one upload, with any warnings for whoever
// sent it.
func (b *Batch) Upload(origin flake.Origin) (flake.Upload, []string) {
	if len(b.sources) > 1 {
		b.fold(0, b.acrossFiles)
		b.recoverTargets()
	}
	var clashes []string
	b.fold(0, func(group []flake.Result) []flake.Result {
		if b.clashes(group) {
			clashes = append(clashes, flake.Test{Suite: group[0].Suite, Name: group[0].Name}.String())
		}
		return worst(group)
	})
	b.results = steadyNames(b.results)
	markTextless(b.results)
	if len(clashes) > 0 {
		b.warnings = append(b.warnings, ClashWarning(clashes, "more than one report of this upload"))
	}
	_, leftOut := b.Copies()
	b.warnings = append(b.warnings, leftOut...)
	if len(b.results) == 0 {
		b.warnings = append(b.warnings, "the reports hold no tests: check that the runner found any")
	}

	hash := originHash(origin)
	for _, digest := range slices.Sorted(maps.Keys(b.digests)) {
		hash.Write([]byte(digest))
	}
	return flake.Upload{Origin: origin, Results: b.results, Reports: b.files, Repeats: b.repeats, CutShort: b.cutShort, Digest: [16]byte(hash.Sum(nil))}, b.warnings
}

// originHash starts an upload's digest. Start time and tags are left out: a
// repeated request may give others.
func originHash(o flake.Origin) hash.Hash {
	h := sha256.New()
	h.Write(fmt.Appendf(nil, "%s\x00%s\x00%t\x00%d\x00%s\x00%s\x00%s\x00%s\x00",
		o.Run.Commit, o.Run.Branch, o.Run.Dirty, o.Attempt, o.Job, o.Shard, o.Env, o.Component))
	return h
}

// ClashWarning tells of tests whose names met somewhere other than in a retry.
func ClashWarning(tests []string, where string) string {
	return fmt.Sprintf("%s also found in %s (%s). That is no retry, so any failure stands: "+
		"tell matrix cells apart with --env, services with --component, and re-runs with --attempt",
		flake.Plural(len(tests), "test"), where, flake.Some(tests, 3))
}

// Copies returns the kept copies of the reports that were read, with a warning for any that an archive left out.
func (b *Batch) Copies() (files []flake.ReportFile, warnings []string) {
	if len(b.unpacker.leftOut) > 0 {
		warnings = []string{LeftOutWarning(b.unpacker.leftOut)}
	}
	return b.files, warnings
}

// OpenCopy returns the text of a kept copy.
func OpenCopy(file flake.ReportFile) (io.ReadCloser, error) {
	text, err := zstd.NewReader(bytes.NewReader(file.Body), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return text.IOReadCloser(), nil
}
