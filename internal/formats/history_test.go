package formats_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
)

var now = time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)

func tryHistory(text string) (formats.History, error) {
	return formats.ReadHistory("history.csv", strings.NewReader(text), now)
}

const cleanHistory = `run,attempt,started_at,env,suite,test,outcome,duration_s,message
r1,1,2026-01-05T00:00:00Z,linux,cart,adds,failed,1.5,"refused, twice"
r2,1,2026-01-20T14:30:00Z,linux,cart,adds,passed,0.25,
`

func TestEveryWayOfSavingAHistoryReadsTheSame(t *testing.T) {
	dates := func(first, second string) string {
		return strings.NewReplacer("2026-01-05T00:00:00Z", first, "2026-01-20T14:30:00Z", second).Replace(cleanHistory)
	}
	want := must(tryHistory(cleanHistory))
	for name, text := range map[string]string{
		"German spreadsheet": "\uFEFFsep=;\r\nCI results;;\r\n;;\r\nRun;Attempt;Started At;ENV;Suite;Test;Outcome;Duration (s);Message;\r\n" +
			"r2;1;20.01.2026 14:30;linux;cart;adds;Passed;0,25;;\r\n;;;;;;;;;\r\nr1;1,0;05.01.2026 00:00;linux;cart;adds ;FAILED;1,5;refused, twice;\r\n",
		"tabs":             strings.ReplaceAll(strings.ReplaceAll(cleanHistory, ",", "\t"), "\t twice", ", twice"),
		"old Mac":          strings.ReplaceAll(cleanHistory, "\n", "\r"),
		"repeated header":  strings.Replace(cleanHistory, "r2", flake.FirstLine(cleanHistory)+"\nr2", 1),
		"gzip":             gzipped(t, strings.NewReader(cleanHistory)),
		"American dates":   dates("1/5/2026", "1/20/26 2:30 PM"),
		"British dates":    dates("05/01/2026", "20/01/2026 14:30:00"),
		"named months":     dates("5 Jan 2026", `"Jan 20, 2026 14:30"`),
		"offsets":          dates("2026-01-05 01:00:00+01:00", "2026-01-20 14:30:00 UTC"),
		"Unix times":       dates("1767571200", "1768919400000"),
		"spreadsheet days": dates("46027", "46042.604166667"),
	} {
		t.Run(name, func(t *testing.T) {
			got, err := tryHistory(text)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, got, cmp.Transformer("all", slices.Collect[flake.Upload])); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestDoubtfulHistoriesAreRefusedWithLineAndCause(t *testing.T) {
	const header = "run,test,outcome,started_at,duration_s,commit,attempt\n"
	for text, want := range map[string]string{
		"":                                 "the file is empty",
		header:                             "a header and no rows",
		"title\nrun,suite,test\n":          "line 2: the header lacks the column outcome",
		"run,test,Test,outcome\n":          "two test columns",
		header + "1,a,ok,,,,\n2,a,ok,":     "line 3: the last row has fewer cells",
		"<testsuite/>":                     "inquest ingest",
		header + "1,a,flaky":               `line 2: unknown outcome "flaky"`,
		header + "1,a,passed\n2,a":         "line 3: the outcome is empty",
		header + "1,,passed":               "the test is empty",
		header + ",a,passed":               "the run is empty",
		header + `1,"a`:                    "line 2: a quoted cell is cut off",
		header + "1,a,passed,,,,,x":        "the row has 8 cells and the header 7",
		header + "3.04E+09,a,passed":       "rounded by a spreadsheet",
		header + "1,a,passed,,,,first":     `the attempt "first"`,
		header + "1,a,passed,soon":         `the started_at "soon" is not a date`,
		header + "1,a,passed,01/02/2026":   `line 2: the started_at "01/02/2026" is ambiguous`,
		header + `1,a,passed,,"1,234"`:     `the duration_s "1,234" is ambiguous`,
		header + "1,a,passed,,slow":        "not a number of seconds",
		header + "1,a,ok,,,aa\n1,b,ok,,,b": "give each run its own id",

		header + "1,a,passed,2026-01-01 10:00:00 CST":     "names its time zone",
		header + "1,a,ok,13/02/2026\n2,a,ok,02/14/2026":   "the day first in",
		header + "1,a,passed,2026-01-01\n2,a,passed,,,,1": `run "2" has no started_at`,
	} {
		_, err := tryHistory(text)
		wantError(t, err, flake.ErrInvalid, want)
	}
}

func TestRowsWithoutAttemptsRecoverOnAnyPass(t *testing.T) {
	history := must(tryHistory("run,test,outcome\n1,a,passed\n1,a,failed\n1,b,failed\n1,b,skipped\n"))
	wantResults(t, slices.Collect(history.Uploads)[0].Results, "a recovered fp", "b failed fs")
}

func TestRunsWithoutTimesFollowTheirIDs(t *testing.T) {
	history := must(tryHistory("run,test,outcome,owner\nrun-10,a,ok,\nrun-9,a,ok,\nrun-100,a,ok,\n"))
	var ids []string
	for u := range history.Uploads {
		ids = append(ids, u.Run.ID)
	}
	if got := strings.Join(ids, " "); got != "run-9 run-10 run-100" || len(history.Warnings) != 1 || !history.Undated {
		t.Errorf("got %s with warnings %q", got, history.Warnings)
	}
}

func FuzzHistory(f *testing.F) {
	f.Add(cleanHistory)
	f.Add("title\nRun;Test;Outcome;Started at\n1;a;failed;20.01.2026 14:30\n")
	f.Fuzz(func(t *testing.T, text string) {
		history, err := tryHistory(text)
		if err != nil && !flake.Permanent(err) {
			t.Fatalf("not refused as bad input: %v", err)
		}
		for u := range history.Uploads {
			if err := u.Check(); err != nil || len(u.Results) == 0 {
				t.Fatalf("unfit to store: %+v: %v", u, err)
			}
		}
	})
}

func TestAHistorysUploadsAreImportedAndSoSetNothingOff(t *testing.T) {
	if u := slices.Collect(must(tryHistory(cleanHistory)).Uploads); !u[0].Imported || !u[1].Imported {
		t.Errorf("got %+v and %+v", u[0].Origin, u[1].Origin)
	}
}

func TestRowsMayEndInCarriageReturnsWhileACellHasLineFeeds(t *testing.T) {
	history := must(tryHistory("run,test,outcome,message\r1,a,failed,\"one\ntwo\"\r1,b,passed,\r"))
	wantResults(t, slices.Collect(history.Uploads)[0].Results, "a failed", "b passed")
}
