package investigation

import (
	"fmt"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Fact is one line of an entry, as the brief, the page, comments, alerts and agents all give it.
type Fact struct {
	Label, Text string
	// Code follows the text: an error or a command.
	Code string
}

func (f Fact) String() string {
	if f.Text != "" && f.Code != "" {
		return f.Label + ": " + f.Text + ": " + f.Code
	}
	return f.Label + ": " + f.Text + f.Code
}

// Heading says what an entry is about.
func (in IncidentEntry) Heading() string {
	heading := string(in.Verdict)
	if in.Decision != "" {
		heading = fmt.Sprintf("%s, %s", in.Decision, in.Verdict)
	}
	return heading + ": " + flake.Clip(in.Example.String(), 200) + in.Extent()
}

// Extent follows the name of an entry's example.
func (in IncidentEntry) Extent() (words string) {
	if len(in.Tests) > 1 {
		words = " and " + flake.Plural(len(in.Tests)-1, "more test")
	}
	if len(in.Envs) == 1 {
		words += ", on " + in.Envs[0]
	} else if len(in.Envs) > 1 {
		words += ", in " + flake.Plural(len(in.Envs), "env")
	}
	return words
}

// Facts are the lines below the heading.
func (in IncidentEntry) Facts() (facts []Fact) {
	const mostRulings = 3
	add := func(label, text, code string) {
		if text+code != "" {
			facts = append(facts, Fact{label, text, code})
		}
	}
	if in.OtherErrors > 0 && in.Error != "" {
		in.Error += fmt.Sprintf(" (and %s)", flake.Plural(in.OtherErrors, "other error"))
	}
	add("Error", "", in.Error)
	add("Since", in.since(), "")
	if !in.Verdict.IsBreak() || in.Onset == nil {
		add("Why", in.Why, "")
	}
	add("Possible cause", in.Cause, "")
	add("Changed", in.changed(), "")
	if in.Bisection != nil {
		add("Bisection", in.Bisection.Summary, "")
	}
	add("Owner", in.owner(), "")
	for _, r := range in.Rulings[max(0, len(in.Rulings)-mostRulings):] {
		add("Ruling", r.String(), "")
	}
	add("Next", in.Next, in.Command)
	return facts
}

func (in IncidentEntry) owner() string {
	if len(in.CodeOwners) == 0 {
		return in.Owner
	}
	return strings.TrimPrefix(in.Owner+"; by CODEOWNERS, "+flake.Some(in.CodeOwners, 3), "; ")
}

// Range returns the short ids of the last good commit and of the newest suspect, if both are known and they differ.
func (in IncidentEntry) Range() (good, bad string) {
	if o := in.Onset; o != nil && o.LastGood.Commit != "" && o.LastSuspect != "" && !flake.SameCommit(o.LastGood.Commit, o.LastSuspect) {
		return flake.ShortCommit(o.LastGood.Commit), flake.ShortCommit(o.LastSuspect)
	}
	return "", ""
}

func (in IncidentEntry) since() string {
	if in.Onset == nil && in.New {
		return "this run."
	} else if in.Onset == nil {
		return ""
	}
	name := func(s flake.RunRef) string {
		return fmt.Sprintf("run %s (%s)", s.Run, s.StartedAt.UTC().Format(time.DateOnly))
	}
	if in.New {
		return "this run. The last without it was " + name(in.Onset.LastGood) + "."
	}
	return name(in.Onset.FirstBad) + ". The last without it was " + name(in.Onset.LastGood) + "."
}

func (in IncidentEntry) changed() string {
	var parts, differences []string
	for _, d := range in.Changed {
		differences = append(differences, d.String())
	}
	if len(differences) > 0 {
		parts = append(parts, flake.Some(differences, 4)+".")
	}
	switch good, bad := in.Range(); {
	case in.Bisection != nil && in.Bisection.Culprit != nil: // a guess would only distract
	case in.Verdict == flake.EnvironmentBreak:
		parts = append(parts, "Not the code: it now fails on a commit on which it passed.")
	case len(in.Suspects) > 0:
		parts = append(parts, in.suspect())
	case good != "":
		parts = append(parts, fmt.Sprintf("The commits %s..%s.", good, bad))
	}
	return strings.Join(parts, " ")
}

// suspect words the likeliest commit, and how sure that is.
func (in IncidentEntry) suspect() string {
	s := in.Suspects[0]
	text := s.String()
	switch {
	case in.Commits == 0:
		text += ", and perhaps commits before it"
	case in.Commits == 1:
		text += ", the only commit"
	case s.Shares == "":
		text += fmt.Sprintf(", the newest of %d commits, of which none stands out", in.Commits)
	default:
		text += fmt.Sprintf(", the likeliest of %d commits", in.Commits)
	}
	if s.Shares != "" {
		text += ": " + s.Shares
	}
	return text + "."
}
