package views

import (
	"fmt"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// TeamReview is what a period did to some tests' flakes, and what the gate did for them.
type TeamReview struct {
	Project string      `json:"project"`
	Focus   flake.Focus `json:"focus"`
	Branch  string      `json:"branch"`
	From    time.Time   `json:"from"`
	Until   time.Time   `json:"until" doc:"The time that was asked for, or else the newest run's."`
	Known   int         `json:"known_tests" doc:"Every test in focus that the project has seen."`

	Latest  *LatestRun      `json:"latest_run,omitempty" doc:"Absent from a review of an earlier time."`
	Failing []FailingTest   `json:"failing" doc:"The tests that are failing at its end, other than as known flakes, worst first. A break is in no other list."`
	New     []ReviewedFlake `json:"new" doc:"Flaky at its end, and not at its start. Each list has those with the most flakes in the period first."`
	Open    []ReviewedFlake `json:"still_open" doc:"Flaky at its start, and not proved fixed."`
	Fixed   []ReviewedFlake `json:"fixed" doc:"Those whose passes came to prove, in the period, that their flakes have stopped."`
	Gone    []ReviewedFlake `json:"gone" doc:"Those that no longer run, or whose flakes have left the window, with no such proof."`
	// TimeToFix is in seconds.
	TimeToFix *int64 `json:"median_seconds_to_fix,omitempty" doc:"From a fixed test's first flake to its last."`

	Gate   GateRecord    `json:"gate"`
	Health *flake.Health `json:"health,omitempty" doc:"Absent if the branch has no run in the period. Its fixes are those that would help most."`
}

// FailingTest is a break, or a failure that may be the start of one.
type FailingTest struct {
	JudgedTest
	Why string `json:"why"`
}

// ReviewedFlake is one test's latest stretch of flaking.
type ReviewedFlake struct {
	JudgedTest
	Flakes  int       `json:"flakes" doc:"In the period."`
	First   time.Time `json:"first_flake_at" doc:"The first that the windows reach."`
	Last    time.Time `json:"last_flake_at"`
	Passes  int       `json:"passes" doc:"Since then, in the envs that have flaked."`
	Needed  int       `json:"passes_needed" doc:"To prove a fix."`
	Failing bool      `json:"failing,omitempty" doc:"Its newest result in some env is a failure."`
	Skipped bool      `json:"skipped,omitempty" doc:"Its newest result is a skip."`
}

// GateRecord is what the gate did in a period, on any branch. Answers that no job acted on are left out.
type GateRecord struct {
	Runs         int      `json:"runs" doc:"Those that it answered for, whoever's tests failed."`
	Saved        int      `json:"saved_runs" doc:"Those in which a test in focus failed a job, it passed every job, by excusing flakes, and no excuse of that team's has proved wrong."`
	SavedSeconds int64    `json:"saved_seconds" doc:"The test time of running those jobs again, less that of the gate's own reruns."`
	Excuses      int      `json:"excuses"`
	Wrong        []Excuse `json:"wrong_excuses" doc:"Those, of this period and the one before, that proved wrong in this one."`
}

// Title says whose review it is, and of when.
func (r TeamReview) Title() string {
	whose := "project " + r.Project
	if r.Focus.OnTeam() {
		whose = r.Focus.Team() + " in " + whose
	}
	return fmt.Sprintf("Review of %s: the %s up to %s", whose, flake.Plural(r.Focus.Days, "day"), flake.FormatTime(r.Until))
}

// Summary gives its figures as sentences.
func (r TeamReview) Summary() (sentences []string) {
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	if r.Latest != nil && !r.Latest.Pass {
		say("The gate blocks %s. %s", r.Latest.Name(), r.Latest.Summary)
	}
	if r.Known == 0 {
		return append(sentences, "The project has no results by then.")
	}
	if len(r.Failing) > 0 {
		say("Failing now, and not as a known flake: %s.", flake.Plural(len(r.Failing), "test"))
	}
	quiet := ""
	if n := len(slices.DeleteFunc(slices.Clone(r.Open), func(f ReviewedFlake) bool { return f.Flakes > 0 })); n > 0 {
		quiet = fmt.Sprintf(" Of the open ones, %d did not flake in this period.", n)
	}
	say("Flaky tests: %d new, %d fixed and %d still open.%s", len(r.New), len(r.Fixed), len(r.Open), quiet)
	if r.TimeToFix != nil {
		say("The median fix took %s, from a test's first flake to its last.", Length(*r.TimeToFix))
	}
	if h := r.Health; h == nil {
		say("None of these tests ran on the branch in this period.")
	} else {
		say("%d of %s since %s had a flake.", h.FlakyRuns, flake.Plural(h.Runs, "run"), h.From.UTC().Format(time.DateOnly))
	}
	switch g := r.Gate; {
	case g.Runs == 0:
		say("No job acted on the gate in this period.")
	case g.SavedSeconds > 0:
		say("The gate saved %s, and %s of running tests again.", flake.Plural(g.Saved, "build"), Length(g.SavedSeconds))
	default:
		say("The gate saved %s.", flake.Plural(g.Saved, "build"))
	}
	if g := r.Gate; g.Excuses+len(g.Wrong) > 0 {
		say("It excused %s. Excuses that proved wrong: %d.", flake.Plural(g.Excuses, "failure"), len(g.Wrong))
	}
	return sentences
}

// ReviewSection is one list of a review, in words.
type ReviewSection struct {
	Title string
	Rows  []ReviewRow
}

// ReviewRow is what a section says of one test. Run is set if that is of one run.
type ReviewRow struct {
	flake.Test
	Run, Text string
}

// Sentence is the text, after its run if it has one.
func (r ReviewRow) Sentence() string {
	if r.Run == "" {
		return r.Text
	}
	return "Excused in run " + r.Run + ". " + r.Text
}

// Sections gives the lists that are not empty, the most urgent first.
func (r TeamReview) Sections() (sections []ReviewSection) {
	add := func(title string, test flake.Test, run, text string) {
		if len(sections) == 0 || sections[len(sections)-1].Title != title {
			sections = append(sections, ReviewSection{Title: title})
		}
		sections[len(sections)-1].Rows = append(sections[len(sections)-1].Rows, ReviewRow{test, run, text})
	}
	for _, f := range r.Failing {
		add("Failing now", f.Test, "", f.Why)
	}
	for _, e := range r.Gate.Wrong {
		add("Excuses that proved wrong", e.Test, e.Run, e.Wrong)
	}
	if r.Health != nil {
		greened := 0
		for i, fix := range r.Health.Fixes {
			what := "Fixing it"
			if i > 0 {
				what += " and those above"
			}
			text := fmt.Sprintf("%s would have turned %d of %s green.", what, fix.RunsGreened, flake.Plural(r.Health.Runs-r.Health.PassedRuns, "failed run"))
			if r.Focus.OnTeam() {
				text = fmt.Sprintf("%s would have cleared the team's failures from %d of the %s that had any.", what, fix.RunsGreened, flake.Plural(r.Health.Runs-r.Health.PassedRuns, "run"))
			}
			if fix.RunsGreened == greened {
				text = "It fails in the same runs as tests below, so it helps when they are fixed too."
			}
			greened = fix.RunsGreened
			add("Fixes that would help most", fix.Test, "", text)
		}
	}
	for _, f := range r.New {
		text := f.progress()
		if !f.First.After(r.From) {
			text += " When the period began, it had seemed fixed, or had failed too seldom to tell."
		}
		add("New flakes", f.Test, "", text)
	}
	for _, f := range r.Fixed {
		text := fmt.Sprintf("It flaked for %s, up to %s, and has %s since.", Length(int64(f.Last.Sub(f.First).Seconds())), f.Last.UTC().Format(time.DateOnly), flake.Plural(f.Passes, "pass"))
		if f.Failing {
			text += " It has just failed in another way."
		}
		add("Fixed", f.Test, "", text)
	}
	for _, f := range r.Open {
		add("Still open", f.Test, "", f.progress())
	}
	for _, f := range r.Gone {
		add("Gone, with no proof of a fix", f.Test, "", "It last flaked on "+f.Last.UTC().Format(time.DateOnly)+".")
	}
	return sections
}

func (f ReviewedFlake) progress() string {
	text := fmt.Sprintf("%s in this period; flaky since %s.", flake.Plural(f.Flakes, "flake"), f.First.UTC().Format(time.DateOnly))
	if f.Failing {
		return text + " It failed the last time that it ran."
	} else if f.Skipped {
		return text + " It is now skipped, which proves no fix."
	}
	return fmt.Sprintf("%s It has %d of the %d passes in a row that would prove a fix.", text, f.Passes, f.Needed)
}

// Length writes some seconds in the largest unit of which they make two.
func Length(seconds int64) string {
	for _, unit := range []struct {
		name    string
		seconds int64
	}{{"day", 24 * 60 * 60}, {"hour", 60 * 60}, {"minute", 60}} {
		if seconds >= 2*unit.seconds {
			return flake.Plural(int((seconds+unit.seconds/2)/unit.seconds), unit.name)
		}
	}
	return flake.Plural(int(seconds), "second")
}
