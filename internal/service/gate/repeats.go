package gate

import (
	"context"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
)

// settleRepeats asks the job's history about each name that failed and then passed in a report
// whose runner does not say what that means. It is a retry if the name stands once when the test
// passes. If it repeats then too, or the job has never seen it pass, they may be different tests.
func settleRepeats(ctx context.Context, project store.Project, u *flake.Upload) (warnings []string, err error) {
	var tests []flake.Test
	doubted := map[string]*flake.Result{}
	for i := 0; len(u.Repeats) > 0 && i < len(u.Results); i++ {
		if r := &u.Results[i]; u.Repeats[r.Position] > flake.AllPassed && r.Outcome == flake.Recovered {
			test := flake.NewTest(u.Component, r.Suite, r.Name)
			tests, doubted[test.ID] = append(tests, test), r
		}
	}
	if len(tests) == 0 {
		return nil, nil
	}
	passes, hasRun, err := project.LastPasses(ctx, u.Origin, tests)
	if err != nil {
		return nil, err
	}
	for upload, passed := range passes {
		then, err := project.ReadAgain(ctx, upload)
		if err != nil {
			return nil, err
		}
		for _, t := range passed {
			if r := resultOf(&then, t); r != nil && then.Repeats[r.Position] != flake.AllPassed {
				delete(doubted, t.ID)
			}
		}
	}

	var names []string
	for _, t := range tests {
		if r := doubted[t.ID]; r != nil && (hasRun || u.Repeats[r.Position] == flake.LooksLikeRows) {
			r.NoRetry()
			names = append(names, t.String())
		}
	}
	if len(names) > 0 {
		warnings = []string{"a failure and a pass share a name (" + flake.Some(names, 3) + "), and neither the report nor this job's passing runs show that they are one test, " +
			"so the failure stands: give each test its own name, or have the runner nest its retries, as Gradle's mergeReruns does"}
	}
	return warnings, nil
}
