package repair

import (
	"context"
	_ "embed"
	"path"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

//go:embed diagnose.txt
var diagnosisPrompt string

// telling has the words of which a line must have one, to support a cause.
var telling = map[string]*lazy.Regexp{
	Randomness:  lazy.Compile(`(?i)rand|uuid|shuffle|choice|sample|faker?\b|secrets\.|seed`),
	LiveClock:   lazy.Compile(`(?i)time|now\b|today|clock|date`),
	FixedSleep:  lazy.Compile(`(?i)sleep|time\.After|wait\(|timeout`),
	Unordered:   lazy.Compile(`(?i)set\b|map\b|range|keys|values|listdir|glob|scandir|walk|iterdir|\bfor\b`),
	Unjoined:    lazy.Compile(`(?i)thread|\bgo |process|timer|submit|task|spawn|afterfunc`),
	Ambient:     lazy.Compile(`(?i)env|open|file|path|dir|cwd|getwd|te?mp|port|locale`),
	SharedState: lazy.Compile(`[^=!<>]=[^=]|\+\+|--|\bdel\b|\bimport\b|\w\(`),
	DataRace:    lazy.Compile(`\w`),
}

type citation struct {
	File  string `json:"file"`
	Line  int    `json:"line"`
	Quote string `json:"quote"`
}

// Diagnose asks a model for a cause, and puts it first if it checks out. It says what came of that.
func (l *Lab) Diagnose(ctx context.Context, f *CaseFile, model Model) (string, error) {
	if f.Diagnosed != "" {
		return f.Diagnosed, nil
	}
	var reply struct {
		Cause string     `json:"cause"`
		Lines []citation `json:"lines"`
	}
	readable, err := l.ask(ctx, f, model, diagnosisPrompt, &reply)
	if err != nil {
		return "", err
	}
	d, flaw := Diagnosis{}, "it is not the JSON that was asked for"
	if readable {
		if d, flaw, err = l.checkDiagnosis(ctx, f, reply.Cause, reply.Lines); err != nil {
			return "", err
		}
	}
	switch {
	case f.Unasked != "":
		f.Diagnosed = f.Unasked
		return f.Diagnosed, nil
	case flaw != "":
		f.Diagnosed = "The model's diagnosis does not count: " + flaw + "."
	case slices.Contains(f.causes(), d.Cause):
		f.Diagnosed = "The model's diagnosis checks out, and rules found it too: " + d.Cause + "."
	default:
		f.Diagnosed, f.Flake.Diagnoses = "The model's diagnosis checks out: "+d.Cause+".", append([]Diagnosis{d}, f.Flake.Diagnoses...)
	}
	l.Say("  %s", f.Diagnosed)
	return f.Diagnosed, nil
}

// checkDiagnosis demands a cause that fits how the test fails, and lines that
// exist, read as quoted, are in code that the tests lead to, and fit the cause.
func (l *Lab) checkDiagnosis(ctx context.Context, f *CaseFile, cause string, cited []citation) (d Diagnosis, flaw string, err error) {
	const mostLines = 5
	byOrder := cause == SharedState || cause == Ambient
	switch alone := f.Flake.Kind == FailsAlone; {
	case telling[cause] == nil:
		return d, "its cause is unknown", nil
	case !alone && !byOrder, alone && cause == SharedState, cause == DataRace && !strings.Contains(f.Output, "DATA RACE"):
		return d, cause + " does not fit how the test fails", nil
	case len(cited) == 0:
		return d, "it cites no line", nil
	}
	sites, err := l.sites(ctx, f)
	d = Diagnosis{Cause: cause, Source: ByModel}
	for _, c := range cited[:min(mostLines, len(cited))] {
		lines := strings.Split(string(l.Workspace.Source(ctx, l.Base, path.Join(l.Checkout.Folder, c.File))), "\n")
		reads := func(n int) bool {
			return strings.TrimSpace(c.Quote) != "" && strings.Contains(lines[n-1], strings.TrimSpace(c.Quote))
		}
		within := func(s Site) bool { return s.File == c.File && s.Line <= c.Line && c.Line <= max(s.Line, s.End) }
		switch {
		case c.Line < 1 || c.Line > len(lines) || !reads(c.Line):
			return d, "a line that it cites does not read as quoted", err
		case !slices.ContainsFunc(sites, within):
			return d, "a line that it cites is not in code that the tests lead to", err
		case !telling[cause].MatchString(lines[c.Line-1]):
			return d, "a line that it cites has nothing to do with " + cause, err
		}
		d.Lines = append(d.Lines, Line{File: c.File, Line: c.Line, What: "is cited by the model"})
	}
	return d, "", err
}
