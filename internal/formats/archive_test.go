package formats_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
)

// zipped packs files, each given as its name and then its content.
func zipped(files ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for i := 0; i < len(files); i += 2 {
		must(io.WriteString(must(w.Create(files[i])), files[i+1]))
	}
	return must(&out, w.Close()).String()
}

// tarred is as zipped. Content that starts with "-> " makes a symbolic link, and "=> " a hard one.
func tarred(files ...string) string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for i := 0; i < len(files); i += 2 {
		header, content := tar.Header{Name: files[i], Size: int64(len(files[i+1]))}, files[i+1]
		for arrow, kind := range map[string]byte{"-> ": tar.TypeSymlink, "=> ": tar.TypeLink} {
			if target, ok := strings.CutPrefix(content, arrow); ok {
				header, content = tar.Header{Name: files[i], Typeflag: kind, Linkname: target}, ""
			}
		}
		must(0, w.WriteHeader(&header))
		must(io.WriteString(w, content))
	}
	return must(&out, w.Close()).String()
}

// zippedRaw packs one entry whose header need not be true.
func zippedRaw(header zip.FileHeader, content string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	header.CompressedSize64, header.UncompressedSize64 = uint64(len(content)), uint64(len(content))
	must(io.WriteString(must(w.CreateRaw(&header)), content))
	return must(&out, w.Close()).String()
}

const (
	passingA = `<testsuite name="s"><testcase name="a"/></testsuite>`
	failingB = `<testsuite name="s"><testcase name="b"><failure message="no"/></testcase></testsuite>`
)

func TestAnArchiveIsReadLikeAFolder(t *testing.T) {
	var noise strings.Builder // makes a zip file too large to be held in memory
	for i := range 20_000 {
		fmt.Fprintf(&noise, "%x", flake.TestHash("", "", fmt.Sprint(i)))
	}
	files := []string{
		"video.webm", noise.String(), "./out/a.xml", passingA, `out\b.log.gz`, gzipped(t, strings.NewReader(failingB)),
		"coverage.xml", "<coverage/>", "build.log", "compiling", "empty.txt", "",
		"__MACOSX/._a.xml", "\x00\x05", "node_modules/x/c.xml", "<testsuite", "trace.zip", zipped("page.html", "<p>"),
	}
	for name, archive := range map[string]string{
		"zip":           zipped(files...),
		"tar":           tarred(append(files, "latest", "-> out", "again.xml", "=> out/a.xml")...),
		"tar.gz":        gzipped(t, strings.NewReader(tarred(files...))),
		"joined tars":   tarred(files[:4]...) + tarred(files[4:]...),
		"tar.gz in zip": zipped("reports.tgz", gzipped(t, strings.NewReader(tarred(files...)))),
	} {
		t.Run(name, func(t *testing.T) {
			upload, warnings, err := tryRead(archive)
			if err != nil {
				t.Fatal(err)
			}
			wantResults(t, upload.Results, "s::a passed", "s::b failed")
			if len(warnings) != 1 || !strings.Contains(warnings[0], "left out 1 file") || !strings.Contains(warnings[0], "/coverage.xml") {
				t.Errorf("warnings: %q", warnings)
			}
			if upload.Digest != read(t, passingA, failingB).Digest {
				t.Error("packing the reports made another upload of them")
			}
			if kind := formats.KindOf(strings.NewReader(archive)); kind != formats.Report {
				t.Errorf("a folder takes it for kind %d", kind)
			}
		})
	}
}

func TestOddArchivesAreRefused(t *testing.T) {
	two := []string{"a.xml", passingA, "b.xml", failingB}
	tgz := gzipped(t, strings.NewReader(tarred(two...)))
	for name, c := range map[string]struct{ archive, want string }{
		"empty":               {zipped(), "the archive holds no test report"},
		"no report":           {tarred("notes.txt", "hello"), "the archive holds no test report"},
		"a cut report":        {zipped("out/a.xml", "<testsuite>"), "report: out/a.xml: line 1, column 12: the report is truncated"},
		"cut zip":             {zipped(two...)[:200], "the zip data is cut off"},
		"cut within an entry": {tarred(two...)[:530], "a.xml: the tar data is cut off"},
		"cut between entries": {tarred(two...)[:1024], "the tar data is cut off"},
		"cut in gzip's sum":   {tgz[:len(tgz)-3], "the gzip data is cut off"},
		"wrong sum":           {zippedRaw(zip.FileHeader{Name: "a.xml", CRC32: 1}, passingA), "checksum error"},
		"encrypted":           {zippedRaw(zip.FileHeader{Name: "a.xml", Flags: 1}, passingA), "a.xml: this entry is encrypted"},
		"bzip2":               {zippedRaw(zip.FileHeader{Name: "a.xml", Method: 12}, passingA), "method 12"},
		"a path upwards":      {zipped("x/../../a.xml", passingA), "../a.xml: this entry's path leads out"},
		"an absolute path":    {tarred("/a.xml", passingA), "leads out"},
		"a link":              {tarred("a.xml", passingA, "b.xml", "-> elsewhere.xml"), "b.xml: this entry is a link"},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := tryRead(c.archive)
			wantError(t, err, flake.ErrInvalid, c.want)
		})
	}
}

func TestArchiveBombsAreRefused(t *testing.T) {
	padded := passingA + strings.Repeat(" ", 9<<20)
	var many bytes.Buffer
	w := zip.NewWriter(&many)
	for range 200_001 {
		must(w.CreateRaw(&zip.FileHeader{Name: "x.png"}))
	}
	must(0, w.Close())

	for name, c := range map[string]struct{ archive, want string }{
		"several small entries": {zipped("a.xml", padded, "b.xml", padded, "c.xml", padded, "d.xml", padded), "inflates more than 500 times"},
		"an entry left out":     {gzipped(t, strings.NewReader(tarred("x.bin", strings.Repeat(padded, 4)))), "inflates more than 500 times"},
		"nested":                {zipped("a.zip", zipped("b.zip", zipped("c.zip", zipped("a.xml", passingA)))), "nested more than 3 deep"},
		"many entries":          {many.String(), "at most 200000 entries"},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := tryRead(c.archive)
			wantError(t, err, flake.ErrTooLarge, c.want)
		})
	}
}

func TestASpooledStreamReadsTheSameFromAnyOffset(t *testing.T) {
	text := strings.Repeat("0123456789abcdefg", 2000)
	spooled := must(formats.Spool(strings.NewReader(text)))
	for _, offset := range []int{0, 1, 16, 4099, len(text) - 40} {
		got := make([]byte, 40)
		if _, err := spooled.ReadAt(got, int64(offset)); err != nil && !errors.Is(err, io.EOF) || string(got) != text[offset:offset+40] {
			t.Errorf("at %d: got %q, %v", offset, got, err)
		}
	}
	must(0, spooled.Close())
}
