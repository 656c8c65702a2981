package ci

import (
	"fmt"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// unjudged is the answer when there is no history to ask. Nothing is excused, and the command's own exit
// code stands, unless its reports show a failure: a build may be set to ignore those.
func (j *job) unjudged(cause error) flake.Answer {
	warning := fmt.Sprintf("nothing was judged or excused, and the results may not be stored: %s", cause)
	if j.c.Server == "" {
		warning += fmt.Sprintf(". If the disk is full, free some space; if the database is damaged, restore a backup, or delete %s to start again", j.c.Data)
	}
	a := flake.Answer{
		Run: j.request.Run, ExitCode: &j.exit.Code, AllowInherited: j.allowInherited, AnsweredAt: time.Now().UTC(),
		Failures: j.failuresInReports(), Warnings: []string{warning},
		Summary: fmt.Sprintf("Not judged: the command's own exit code, %d, stands.", j.exit.Code),
	}
	a.Problems = append([]flake.Problem{}, j.request.Problems...)
	if a.Pass = j.exit.Code == 0 && len(a.Problems)+len(a.Failures) == 0; !a.Pass && j.exit.Code == 0 {
		a.Summary = "Not judged, and blocked although the command passed."
	}
	return a
}

// failuresInReports reads the job's reports here, and notes any problem with them.
func (j *job) failuresInReports() []flake.Failure {
	failures := []flake.Failure{}
	if j.reports == nil {
		return failures
	}
	upload, err := j.reports.read(masking())
	switch {
	case err != nil:
		j.problem(flake.ReasonUnreadableReport, "The report cannot be read: %s.", err)
	case upload.CutShort != "":
		j.problem(flake.ReasonIncompleteRun, "The run was cut short: %s.", upload.CutShort)
	}
	for _, r := range upload.Results {
		// Only the job's history could show that such a pass was a retry.
		if r.Outcome.IsFailure() || upload.Repeats[r.Position] > flake.AllPassed {
			failures = append(failures, flake.Failure{
				Test: flake.NewTest(j.origin.Component, r.Suite, r.Name), Env: j.origin.Env, Decision: flake.Blocking, Reason: flake.ReasonNotJudged,
				Why: "It failed, and there is no history at hand to excuse it.", Evidence: []flake.Evidence{},
			})
		}
	}
	return failures
}
