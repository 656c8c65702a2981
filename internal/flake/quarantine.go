package flake

import "time"

// Quarantined is a test on a project's quarantine list.
type Quarantined struct {
	Test
	Why     string    `json:"why"`
	AddedBy string    `json:"added_by"`
	AddedAt time.Time `json:"added_at"`
	// ExpiresAt is what tells a person's entry from one that sync made.
	ExpiresAt *time.Time `json:"expires_at,omitempty" doc:"Present if a person added the test. Only then does the gate excuse it for being here."`
	Namesakes []Test     `json:"namesakes,omitempty" doc:"Other current tests that a runner's filter for this one might also match: those with its name in any case or suite, and those of its suite whose names start with it."`
}

// Quarantine is a project's quarantine list.
type Quarantine struct {
	Tests []Quarantined `json:"tests"`
}

// QuarantineRequest asks for a test to be quarantined.
type QuarantineRequest struct {
	Test      string    `json:"test" doc:"A test's id; or its suite::name, or a part of that which only one test has."`
	Reason    string    `json:"reason"`
	ExpiresAt time.Time `json:"expires_at"`
}

// ReleaseRequest asks for a test to be taken out of quarantine.
type ReleaseRequest struct {
	Test   string `json:"test" doc:"A test's id; or its suite::name, or a part of that which only one test has."`
	Reason string `json:"reason"`
}

// QuarantineChange is one change to the list.
type QuarantineChange struct {
	Test
	Action Action `json:"action"`
	Why    string `json:"why"`
}

// QuarantineSync is what bringing the list up to date changed, or would change.
type QuarantineSync struct {
	DryRun  bool               `json:"dry_run"`
	Changes []QuarantineChange `json:"changes" doc:"Evictions first."`
}
