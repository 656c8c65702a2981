package flake

import (
	"cmp"
	"strings"
	"time"
)

// Focus narrows a view to one team's tests, or to a period. Its zero value leaves nothing out.
type Focus struct {
	Owner     string `json:"owner,omitempty" query:"owner" doc:"Only this owner's tests: a name from CODEOWNERS, in any case and with or without its @; a component, for tests that the file gives nobody; or nobody."`
	Component string `json:"component,omitempty" query:"component" doc:"Only this component's tests."`
	Days      int    `json:"days,omitempty" query:"days" minimum:"0" maximum:"90" doc:"Only what has failed in so many last days, or is failing still."`
}

// Nobody stands for the owner of tests that have none.
const Nobody = "nobody"

// LongestFocus is the limit on Days, as in its tag. A window has room for two such periods.
const LongestFocus = 90

// OnTeam reports whether it leaves out any tests for whose they are.
func (f Focus) OnTeam() bool { return f.Owner != "" || f.Component != "" }

// Period is how long its days are.
func (f Focus) Period() time.Duration { return time.Duration(f.Days) * 24 * time.Hour }

// Team names its tests, for a title.
func (f Focus) Team() string {
	if f.Owner != "" && f.Component != "" {
		return f.Owner + " in " + f.Component
	}
	return cmp.Or(f.Owner, f.Component)
}

// SameOwner reports whether two names are of one owner.
func SameOwner(a, b string) bool {
	return strings.EqualFold(strings.TrimPrefix(a, "@"), strings.TrimPrefix(b, "@"))
}
