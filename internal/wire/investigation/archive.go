package investigation

import (
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Archived is an investigation as it leaves Inquest for an archive. It has ids, counts
// and fixed words, and no sentence: any of those could name a test or quote its output.
type Archived struct {
	flake.ProjectRef `json:",inline"`
	ID               string         `json:"investigation"`
	Run              string         `json:"run,omitempty"`
	Revision         int            `json:"revision"`
	Rules            string         `json:"rules"`
	EvidenceHash     string         `json:"evidence_hash"`
	EndedAt          time.Time      `json:"ended_at"`
	Counts           map[string]int `json:"counts"`
	// Verdicts are kept apart, as there can be more than one document holds.
	Verdicts []ArchivedVerdict `json:"-"`
}

// ArchivedVerdict is that on one test.
type ArchivedVerdict struct {
	flake.ProjectRef `json:",inline"`
	Investigation    string             `json:"investigation"`
	Test             string             `json:"test_id"`
	Verdict          flake.Verdict      `json:"verdict"`
	Traits           []flake.Trait      `json:"traits"`
	Reason           string             `json:"reason"`
	FirstBadCommit   string             `json:"first_bad_commit,omitempty"`
	Results          int                `json:"results"`
	Failures         int                `json:"failures"`
	Evidence         []ArchivedEvidence `json:"evidence"`
}

// ArchivedEvidence says where a fact is, and of what kind.
type ArchivedEvidence struct {
	ID     string             `json:"id"`
	Kind   flake.EvidenceKind `json:"kind"`
	Factor flake.Factor       `json:"factor,omitempty"`
	Run    string             `json:"run,omitempty"`
	Env    string             `json:"env,omitempty"`
	Commit string             `json:"commit,omitempty"`
}

// Archived returns what may be exported of an investigation that has completed.
func (inv Investigation) Archived(ref flake.ProjectRef, evidenceHash string) Archived {
	a := Archived{ProjectRef: ref, ID: inv.ID, Run: inv.Run, Revision: inv.Revision, Rules: inv.Rules, EvidenceHash: evidenceHash, EndedAt: *inv.EndedAt, Counts: map[string]int{}}
	for _, f := range inv.Tests {
		v := ArchivedVerdict{
			ProjectRef: ref, Investigation: inv.ID, Test: f.ID, Verdict: f.Verdict, Traits: f.Traits, Reason: f.Reason,
			FirstBadCommit: f.FirstBadCommit, Results: f.Results, Failures: f.Failures,
		}
		for _, e := range f.Evidence {
			v.Evidence = append(v.Evidence, ArchivedEvidence{e.ID, e.Kind, e.Factor, e.Run, e.Env, e.Commit})
		}
		a.Counts[string(f.Verdict)]++
		a.Verdicts = append(a.Verdicts, v)
	}
	return a
}
