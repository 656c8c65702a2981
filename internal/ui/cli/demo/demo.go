// Package demo makes up a CI history that shows every verdict and trait, and
// writes it as JUnit files.
package demo

import (
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Notice labels the history wherever it shows.
const Notice = "DEMO: a made-up history of a made-up shop. None of these tests ever ran."

// Report is one job's file, and where it claims to come from.
type Report struct {
	flake.Origin
	Path string
}

// Write writes the history below dir, a run a day until today, and returns its
// reports in time order.
func Write(dir string, today time.Time) ([]Report, error) {
	var reports []Report
	for day := 1; day <= days; day++ {
		run := flake.Run{
			ID: fmt.Sprint("run-", day), Branch: "main", Commit: commitOn(day),
			StartedAt: today.UTC().Truncate(24*time.Hour).AddDate(0, 0, day-days),
		}
		for _, env := range []string{linux, macOS, windows} {
			report := Report{Origin: flake.Origin{Run: run, Job: "test", Env: env}, Path: filepath.Join(dir, run.ID, env+".xml")}
			if err := writeJUnit(report.Path, job{day, env}); err != nil {
				return nil, fmt.Errorf("write the demo's reports: %w", err)
			}
			reports = append(reports, report)
		}
	}
	return reports, nil
}

func commitOn(day int) string {
	if day == dependencyDay { // a scheduled run, with nothing merged since the last
		day--
	}
	return fmt.Sprintf("%.20x", sha256.Sum256(fmt.Append(nil, "made-up commit ", day)))
}

type junitSuite struct {
	XMLName xml.Name    `xml:"testsuite"`
	Name    string      `xml:"name,attr"`
	Notice  string      `xml:",comment"`
	Cases   []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Seconds string        `xml:"time,attr"`
	Failure *junitFailure `xml:"failure"`
	Flaky   *junitFailure `xml:"flakyFailure"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
}

func writeJUnit(path string, j job) error {
	suite := junitSuite{Name: "made-up shop", Notice: Notice}
	for i, t := range tests {
		c := junitCase{Class: t.suite, Name: t.name, Seconds: fmt.Sprintf("%.2f", j.seconds(i))}
		switch r := t.story(j); {
		case r.absent:
			continue
		case j == outage:
			c.Failure = &junitFailure{"OSError: [Errno 28] No space left on device"}
		case r.recovers:
			c.Flaky = &junitFailure{r.failure}
		case r.failure != "":
			c.Failure = &junitFailure{r.failure}
		}
		suite.Cases = append(suite.Cases, c)
	}
	text, err := xml.MarshalIndent(suite, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(path, append([]byte(xml.Header), text...), 0o600)
}
