package settings

import (
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/audit"
)

// Quarantine is a project's quarantine list.
type Quarantine struct {
	Tests []flake.Quarantined `json:"tests"`
}

// QuarantineRequest asks for a test to be quarantined.
type QuarantineRequest struct {
	Test      string    `json:"test" doc:"A test's id; or its suite::name, or a part of that which only one test has."`
	Reason    string    `json:"reason"`
	ExpiresAt time.Time `json:"expires_at"`
	OnlyNew   bool      `json:"only_new,omitempty" doc:"Refuse a test that a person has already quarantined, and so keep its reason and expiry."`
}

// ReleaseRequest asks for a test to be taken out of quarantine.
type ReleaseRequest struct {
	Test   string `json:"test" doc:"A test's id; or its suite::name, or a part of that which only one test has."`
	Reason string `json:"reason"`
}

// QuarantineChange is one change to the list.
type QuarantineChange struct {
	flake.Test
	Action audit.Action `json:"action"`
	Why    string       `json:"why"`
}

// QuarantineSync is what bringing the list up to date changed, or would change.
type QuarantineSync struct {
	DryRun  bool               `json:"dry_run"`
	Changes []QuarantineChange `json:"changes" doc:"Evictions first."`
}
