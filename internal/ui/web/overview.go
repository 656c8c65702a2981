package web

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/quote"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

type overviewPage struct {
	views.Overview
	// Turned and Others split the failing tests by whether they used to be flaky.
	Turned, Others []flake.Finding
	Step           string
	Trend          []flake.Bucket
}

func overview(ctx context.Context, v *visit) error {
	view, err := v.focusedView(ctx)
	if err != nil {
		return err
	}
	o, err := v.client.Overview(ctx, view)
	if err != nil {
		return err
	}
	if o.AsOf == nil && o.Latest != nil { // its only runs have left no report
		return v.redirect(v.linkTo("runs", o.Latest.ID))
	} else if o.AsOf == nil {
		return v.firstReport()
	}
	p := overviewPage{Overview: o, Step: "day", Trend: o.Days}
	for _, f := range o.Failing {
		if f.Has(flake.WasFlaky) {
			p.Turned = append(p.Turned, f)
		} else {
			p.Others = append(p.Others, f)
		}
	}
	const fewestForDays = 2 // runs a day; with fewer, each day is all or nothing
	if step := v.query.Get("step"); step == "week" || step == "" && o.Health != nil && len(o.Weeks) > 4 && o.Health.Runs < fewestForDays*int(o.Health.To.Sub(o.Health.From)/day) {
		p.Step, p.Trend = "week", o.Weeks
	}
	return v.show(sheet{Title: "Overview"}, "overview", p)
}

// Count returns how many tests that need attention have one of some verdicts.
func (p overviewPage) Count(verdicts ...flake.Verdict) (tests int) {
	for _, count := range p.Verdicts {
		if slices.Contains(verdicts, count.Verdict) {
			tests += count.Tests
		}
	}
	return tests
}

// Lists reports whether a test is among the failing ones that the page shows.
func (p overviewPage) Lists(testID string) bool {
	return slices.ContainsFunc(p.Failing, func(f flake.Finding) bool { return f.ID == testID })
}

// Breaks has the count of each kind of break that there is. The list of tests shows one verdict at a time.
func (p overviewPage) Breaks() []views.VerdictCount {
	return slices.DeleteFunc(slices.Clone(p.Verdicts), func(c views.VerdictCount) bool { return !c.Verdict.IsBreak() || c.Tests == 0 })
}

type firstReportPage struct {
	Ingest, Curl, Import string
	NeedsToken           bool
}

// firstReport shows how to fill an empty project, and changes when that has been done.
func (v *visit) firstReport() error {
	scheme := "http"
	if strings.HasPrefix(v.r.Header.Get("X-Forwarded-Proto"), "https") { // each proxy adds its own, after the browser's
		scheme = "https"
	}
	server := strings.TrimRight(cmp.Or(v.PublicURL, scheme+"://"+v.r.Host), "/")
	p := firstReportPage{
		Ingest:     quote.Command([]string{"inquest", "ingest", "junit.xml", "--server", server, "--project", v.Project}),
		Import:     quote.Command([]string{"inquest", "import", "history.csv", "--server", server, "--project", v.Project}),
		Curl:       "curl --fail-with-body --data-binary @junit.xml " + quote.Word(server+"/v1/projects/"+v.Project+"/uploads"),
		NeedsToken: v.Caller.Proven,
	}
	if p.NeedsToken {
		p.Curl += ` -H "Authorization: Bearer $INQUEST_TOKEN"`
	}
	return v.show(sheet{Title: "No results yet", Live: true}, "first-report", p)
}
