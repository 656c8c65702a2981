package flake

// BisectOutcome is how a search for a test's first bad commit ended.
type BisectOutcome string

// The outcomes. Only the first names a culprit.
const (
	CulpritFound       BisectOutcome = "found"
	SeveralSuspects    BisectOutcome = "several_suspects"
	EnvironmentChanged BisectOutcome = "environment_changed"
	FailsAlike         BisectOutcome = "fails_alike"
	NeverFailed        BisectOutcome = "not_reproduced"
	CannotRun          BisectOutcome = "cannot_run"
	OutOfRuns          BisectOutcome = "inconclusive"
)

// Bisection is the answer of such a search.
type Bisection struct {
	Test       string        `json:"test_id" pattern:"^[0-9a-f]{16}$"`
	Bad        string        `json:"bad" pattern:"^[0-9a-f]{7,64}$" doc:"The last commit of its range."`
	Outcome    BisectOutcome `json:"outcome,omitempty" maxLength:"50" doc:"found, several_suspects, environment_changed, fails_alike, not_reproduced, cannot_run or inconclusive. Absent until it has ended."`
	Culprit    *Commit       `json:"culprit,omitempty"`
	Summary    string        `json:"summary" maxLength:"2000"`
	WorkflowID string        `json:"workflow_id" maxLength:"1000"`
}
