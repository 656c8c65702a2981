package formats

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
)

// An export has three columns for what the others cannot say. One numbers the uploads, and two hold JSON.

// copiedOrigin stands on an upload's first row.
type copiedOrigin struct {
	Digest       string            `json:"digest,omitempty"`
	Exact        bool              `json:"exact,omitempty"`
	Rerun        uint16            `json:"rerun,omitempty"`
	HeadCommit   string            `json:"head_commit,omitempty"`
	PullRequest  string            `json:"pull_request,omitempty"`
	TargetBranch string            `json:"target_branch,omitempty"`
	Author       string            `json:"author,omitempty"`
	CutShort     string            `json:"cut_short,omitempty"`
	Extent       flake.Extent      `json:"extent,omitempty"`
	Tags         map[string]string `json:"tags,omitempty"`
}

// copiedResult stands on the rows of a result that is more than its outcome column says.
type copiedResult struct {
	Attempt  flake.Outcome      `json:"attempt,omitzero"`
	Result   flake.Outcome      `json:"result,omitzero"`
	RunError flake.RunErrorKind `json:"run_error,omitzero"`
}

func originCell(u flake.Upload) string {
	o := copiedOrigin{
		Exact: u.Exact, Rerun: uint16(u.Rerun), HeadCommit: u.Run.HeadCommit, PullRequest: u.Run.PullRequest, TargetBranch: u.Run.TargetBranch,
		Author: u.Run.Author, CutShort: u.CutShort, Extent: u.Extent, Tags: u.Tags,
	}
	if u.Digest != [16]byte{} {
		o.Digest = hex.EncodeToString(u.Digest[:])
	}
	cell, _ := json.Marshal(o) // it is plain data
	return string(cell)
}

// resultCell is for an attempt whose row has some outcome.
func resultCell(r flake.Result, a flake.Attempt, written flake.Outcome) string {
	c := copiedResult{RunError: r.RunError}
	if a.Outcome != written {
		c.Attempt = a.Outcome
	}
	if r.Outcome != a.Outcome || len(r.Attempts) > 1 {
		c.Result = r.Outcome
	}
	if c == (copiedResult{}) {
		return ""
	}
	cell, _ := json.Marshal(c) // it is plain data
	return string(cell)
}

func readCell(column int, cell string, into any) error {
	if err := json.Unmarshal([]byte(cell), into); err != nil {
		return flake.Errorf(flake.ErrInvalid, "the %s is not as export wrote it (%w): export the history again, or remove the columns that start with inquest_", columnNames[column], err)
	}
	return nil
}

func (u *historyUpload) readOrigin(cell string) error {
	var o copiedOrigin
	if err := readCell(colOrigin, cell, &o); err != nil {
		return err
	}
	if digest, _ := hex.DecodeString(o.Digest); len(digest) == len(u.Digest) { // without one, its rows identify it
		u.Digest = [16]byte(digest)
	}
	run := &u.run.Run
	run.HeadCommit, run.PullRequest, run.TargetBranch = cmp.Or(run.HeadCommit, o.HeadCommit), cmp.Or(run.PullRequest, o.PullRequest), cmp.Or(run.TargetBranch, o.TargetBranch)
	run.Author = cmp.Or(run.Author, o.Author)
	u.Run, u.Exact, u.Rerun, u.CutShort, u.Extent, u.Tags = *run, o.Exact, int64(o.Rerun), cleanName(o.CutShort), flake.Extent(cleanName(string(o.Extent))), o.Tags
	return u.Check()
}

// readResult completes the result of one row.
func readResult(r *flake.Result, cell string) error {
	var c copiedResult
	if err := readCell(colResult, cell, &c); err != nil {
		return err
	}
	r.Attempts = r.Chain()
	if r.Outcome == flake.Skipped && c.Attempt != 0 && c.Attempt != flake.Recovered {
		r.Attempts[0].Outcome = c.Attempt
	}
	r.Outcome, r.RunError = cmp.Or(c.Result, r.Attempts[0].Outcome), c.RunError
	return nil
}

// asCopied folds the rows of an export, which are one result's attempts in order.
func asCopied(group []flake.Result) []flake.Result {
	r := group[0]
	r.Attempts = slices.Clone(r.Chain())
	for _, row := range group[1:] {
		r.Attempts, r.Outcome, r.Duration = append(r.Attempts, row.Chain()...), r.Outcome.Worse(row.Outcome), row.Duration
	}
	return []flake.Result{r}
}
