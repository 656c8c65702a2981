package formats_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/testenv"
)

func tryRead(reports ...string) (flake.Upload, []string, error) {
	var batch formats.Batch
	for _, report := range reports {
		if err := batch.Read("report", strings.NewReader(report)); err != nil {
			return flake.Upload{}, nil, err
		}
	}
	upload, warnings := batch.Upload(flake.Origin{})
	return upload, warnings, nil
}

func read(t testing.TB, reports ...string) flake.Upload {
	t.Helper()
	upload, _, err := tryRead(reports...)
	if err != nil {
		t.Fatal(err)
	}
	return upload
}

// describe writes each result as "suite::name outcome", then the first letter
// of each attempt if there are several, then any kind of run error.
func describe(results []flake.Result) []string {
	var lines []string
	for _, r := range results {
		line := fmt.Sprintf("%s %s", flake.Test{Suite: r.Suite, Name: r.Name}, r.Outcome)
		if len(r.Attempts) > 1 {
			line += " "
			for _, a := range r.Attempts {
				line += string(rune(a.Outcome))
			}
		}
		if r.RunError != 0 {
			line += " !" + r.RunError.String()
		}
		lines = append(lines, line)
	}
	return lines
}

func wantResults(t *testing.T, got []flake.Result, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, describe(got)); diff != "" {
		t.Errorf("results (-want +got):\n%s", diff)
	}
}

func wantError(t *testing.T, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Errorf("got error %v, want %v with %q", err, kind, words)
	}
}

func kept(t testing.TB, file flake.ReportFile) string {
	t.Helper()
	text, err := zstd.DecodeTo(nil, file.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func gzipped(t *testing.T, r io.Reader) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := io.Copy(w, r)
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const accented = `<testsuite name="s">
<testcase classname="café" name="crème" time="1.5"><failure message="déjà vu">line 1
line 2</failure></testcase></testsuite>`

func TestEveryWayOfSavingAReportReadsTheSame(t *testing.T) {
	want := read(t, accented).Results
	for name, report := range map[string]string{
		"byte order mark":    "\uFEFF" + accented,
		"UTF-16":             must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(accented)),
		"wrongly declared":   `<?xml version="1.1" encoding="utf-16"?>` + accented,
		"Latin-1":            `<?xml version="1.0" encoding="ISO-8859-1"?>` + must(charmap.ISO8859_1.NewEncoder().String(accented)),
		"declared code page": `<?xml version="1.0" encoding="macintosh"?>` + must(charmap.Macintosh.NewEncoder().String(accented)),
		"two marks":          "\uFEFF\uFEFF" + accented,
		"links":              strings.Replace(accented, "line 1", "\x1b]8;;file:///a\x07line 1\x1b]8;;\x1b\\", 1),
		"CRLF":               strings.ReplaceAll(accented, "\n", "\r\n"),
		"decomposed accents": strings.Replace(accented, "café", "cafe\u0301", 1),
		"raw escapes":        strings.Replace(accented, "line 1", "\x1b[1;31mline 1\x1b[0m", 1),
		"escaped escapes":    strings.Replace(accented, "déjà", "&#27;[31mdéjà#x1B[0m", 1),
		"comma decimal":      strings.Replace(accented, "1.5", "1,5", 1),
		"gzip":               gzipped(t, strings.NewReader(accented)),
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(want, read(t, report).Results); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestBadReportsAreRefusedWithPlaceAndCause(t *testing.T) {
	packed := gzipped(t, strings.NewReader(accented))
	for name, c := range map[string]struct{ report, want string }{
		"empty":                {" \n", "report: the file is empty"},
		"unknown":              {"hello", `line 1: unknown report format, starting with "hello"`},
		"plain go test":        {"ok  \tshop\t0.1s\n", "add -json"},
		"history":              {"run,test,outcome\n", "inquest import"},
		"other XML":            {"<project/>", "starts with <project>"},
		"only a prolog":        {`<?xml version="1.0"?>`, "truncated before its first element"},
		"cut between tags":     {"<testsuite>\n<testcase name='a'/>\n", "line 3, column 1: the report is truncated inside <testsuite>"},
		"cut in CDATA":         {"<testsuite><system-out><![CDATA[a", "truncated inside <system-out>"},
		"crossed tags":         {"<testsuite><testcase name='a'></testsuite>", "malformed XML"},
		"cut gzip":             {packed[:len(packed)-6], "gzip data is cut off"},
		"unknown encoding":     {`<?xml version="1.0" encoding="klingon"?><testsuite/>`, `unknown encoding "klingon"`},
		"cut in an event":      {`{"Action":"start","Package":"p"}` + "\n" + `{"Time":"20`, "line 2: this event is truncated"},
		"cut in a build":       {goEvents("pass p") + `{"ImportPath":"q","Action":"build-output","Output":"# q\n"}`, "in the middle of a build"},
		"cut in a build event": {goEvents("pass p") + `{"ImportPath":"q [q.te`, "this event is truncated"},
		"cut after a pass":     {goEvents("run p A", "pass p A"), "truncated before the result of package p"},
		"cut within a test":    {goEvents("run p A"), "truncated before the result of package p"},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := tryRead(c.report)
			wantError(t, err, flake.ErrInvalid, c.want)
		})
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestLimitsEndEndlessInput(t *testing.T) {
	for want, report := range map[string]io.Reader{
		"nested more than 200 deep":    strings.NewReader(strings.Repeat("<testsuite>", 201)),
		"one tag is longer":            io.MultiReader(strings.NewReader(`<testsuite name="`), endless('a')),
		"inflates more than 500 times": strings.NewReader(gzipped(t, io.MultiReader(strings.NewReader("<testsuite/>"), io.LimitReader(endless(' '), 40<<20)))),
		"the line is longer":           io.MultiReader(strings.NewReader(goEvents("start p")), endless('a')),
		"at most 2000000 test records": strings.NewReader("<testsuite name='s'>" + strings.Repeat("<testcase/>", 2_000_001)),
	} {
		wantError(t, new(formats.Batch).Read("report", report), flake.ErrTooLarge, want)
	}
}

func TestSecretsReachNeitherResultsNorTheKeptReport(t *testing.T) {
	for name, report := range map[string]string{
		"junit": `<testsuite><properties><property name="DEPLOY_TOKEN" value="hunter2"/></properties>
			<testcase name="a"><failure message="dial db://u:hunter2@host">{&quot;password&quot;: &quot;hunter2&quot;}</failure></testcase>
			<testcase name="b"><system-out><![CDATA[api_key=` + "\x1b[1m" + `hunter2]]></system-out></testcase></testsuite>`,
		"go, split between events": goEvents("run p A", "output p A db://u:hun", "output p A ter2@host\n", "fail p A", "fail p"),
	} {
		upload := read(t, report)
		stored := fmt.Sprint(upload.Results) + kept(t, upload.Reports[0])
		if strings.Contains(stored, "hun") || strings.Contains(stored, "ter2") || !strings.Contains(stored, "db://u:[masked]@host") {
			t.Errorf("%s: stored %s", name, stored)
		}
	}
}

func TestOnlyARetryRecoversAcrossReports(t *testing.T) {
	upload, warnings, err := tryRead(
		`<testsuite name="s"><testcase name="a"><failure/></testcase></testsuite>`,
		`<testsuite name="s"><testcase name="a"/></testsuite>`)
	if err != nil {
		t.Fatal(err)
	}
	wantResults(t, upload.Results, "s::a failed")
	if len(warnings) != 1 || !strings.Contains(warnings[0], "--env") {
		t.Errorf("warnings: %q", warnings)
	}
}

func TestDigestIgnoresOrderAndCopiesButNotContent(t *testing.T) {
	a, b := `<testsuite name="a"/>`, `<testsuite name="b"/>`
	if read(t, a, b).Digest != read(t, b, a, b).Digest {
		t.Error("the same reports have different digests")
	}
	if read(t, a).Digest == read(t, b).Digest {
		t.Error("different reports have one digest")
	}
}

func TestSharedSamplesHaveTheirExpectedCounts(t *testing.T) {
	dir := testenv.Shared(t, "reports")
	for line := range strings.Lines(string(must(os.ReadFile(filepath.Join(dir, "expected.tsv"))))) {
		cells := strings.Split(line, "\t")
		if cells[1] == "format" { // the header
			continue
		}
		t.Run(cells[0], func(t *testing.T) {
			upload, _, err := tryRead(string(must(os.ReadFile(filepath.Join(dir, cells[0])))))
			if strings.Contains(cells[0], "truncated") {
				wantError(t, err, flake.ErrInvalid, "truncated")
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			if got := upload.Reports[0].Format; got != cells[1] {
				t.Errorf("read as %s", got)
			}
			c := flake.Count(upload.Results)
			for i, got := range []int{c.Tests, c.Passed, c.Failed, c.Skipped, c.Recovered} {
				if want := cells[3+i]; want != "-" && want != strconv.Itoa(got) {
					t.Fatalf("got %+v, want %v", c, cells[3:8])
				}
			}
			described := strings.Join(describe(upload.Results), "\n")
			if note := cells[8]; (strings.Contains(note, "run failed") || strings.Contains(note, "clean run")) && !strings.Contains(described, " !") {
				t.Errorf("no run error in:\n%s", described)
			}
			wantResults(t, read(t, kept(t, upload.Reports[0])).Results, describe(upload.Results)...)
		})
	}
}

// FuzzReport checks that any input is either refused as bad input or gives
// sorted, distinct results with printable names.
func FuzzReport(f *testing.F) {
	f.Add(accented)
	for _, c := range dialects {
		f.Add(c.report)
	}
	for _, c := range goStreams {
		f.Add(c.stream)
	}
	for _, c := range documents {
		f.Add(c.report)
	}
	f.Add(zipped("a.xml", passingA, "t/test_attempts/attempt_1.xml", failingB, "t/test.xml", failingB))
	f.Add(tarred("a.xml", passingA, "b.zip", zipped("b.xml", failingB)))
	f.Fuzz(func(t *testing.T, report string) {
		formats.KindOf(strings.NewReader(report))
		upload, _, err := tryRead(report)
		if err != nil {
			if !flake.Permanent(err) {
				t.Fatalf("not refused as bad input: %v", err)
			}
			return
		}
		for i, r := range upload.Results {
			if i > 0 && flake.CompareResults(upload.Results[i-1], r) >= 0 {
				t.Fatalf("out of order: %q", describe(upload.Results))
			}
			if r.Outcome.IsFailure() && !r.HasFailure() || strings.ContainsAny(r.Suite+r.Name, "\x00\n\x1b") {
				t.Fatalf("inconsistent: %+v", r)
			}
		}
	})
}

func TestARecordOfEndlessEmptyPartsIsRefused(t *testing.T) {
	for _, report := range []string{
		"<testsuite><testcase name='a'" + strings.Repeat(` a=""`, 2000) + "/></testsuite>",
		`{"numTotalTestSuites":1,"testResults":[{"name":"a.js","assertionResults":[{"title":"a","status":"failed","failureMessages":[` + strings.Repeat(`"",`, 1_000_000) + `""]}]}]}`,
	} {
		if err := new(formats.Batch).Read("report", strings.NewReader(report)); !errors.Is(err, flake.ErrTooLarge) {
			t.Errorf("%.40s: got %v", report, err)
		}
	}
}
