package brief

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/signature"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/quote"
)

// member is a test that needs attention, with the failures of it that are not excused.
type member struct {
	flake.Finding
	decision  flake.Decision
	why, text string
	envs      []string
}

// Incidents groups the tests of an investigation that need attention by their likely cause, worst first.
// The run is its subject, if it has one.
func Incidents(inv investigation.Investigation, run flake.Run, changes map[string]flake.Changes) []investigation.IncidentEntry {
	var groups [][]member
	for _, m := range membersOf(inv) {
		if i := slices.IndexFunc(groups, func(group []member) bool { return group[0].sharesCause(m) }); i >= 0 {
			groups[i] = append(groups[i], m)
		} else {
			groups = append(groups, []member{m})
		}
	}
	incidents := []investigation.IncidentEntry{}
	for _, group := range groups {
		incident, example := describe(group)
		incident.New, incident.Link = run.ID != "" && example.FailingSince == run.ID, run.Link
		if incident.Onset != nil {
			addChanges(&incident, example, changes[incident.Onset.Key()])
		}
		if incident.Decision == flake.Blocking && run.PullRequest != "" && incident.New && incident.Verdict != flake.EnvironmentBreak {
			incident.Owner = cmp.Or(run.Author, incident.Owner)
		}
		incident.Next, incident.Command = nextStep(incident, inv.Project)
		incidents = append(incidents, incident)
	}
	slices.SortStableFunc(incidents, func(a, b investigation.IncidentEntry) int {
		return cmp.Or(a.Decision.Compare(b.Decision), slices.Index(flake.Verdicts(), a.Verdict)-slices.Index(flake.Verdicts(), b.Verdict), len(b.Tests)-len(a.Tests))
	})
	return incidents
}

func membersOf(inv investigation.Investigation) (members []member) {
	unexcused := map[string][]flake.Failure{}
	for _, f := range standingFailures(inv) {
		if f.Decision != flake.Excused {
			unexcused[f.ID] = append(unexcused[f.ID], f)
		}
	}
	for _, f := range inv.Tests {
		m := member{Finding: f, why: f.Why, text: f.Signature, envs: slices.DeleteFunc(slices.Clone(f.FailingEnvs), func(env string) bool { return env == "" })}
		if failures := unexcused[f.ID]; len(failures) > 0 {
			worst := flake.WorstFailures(failures)[f.ID]
			if f.Onset != nil && len(f.Onset.Errors) > 0 && !hasAny(failures, f.Onset.Errors) { // what changed at that onset does not explain this
				m.Onset, m.FailingSince, m.Verdict = nil, inv.Run, flake.Inconclusive
			}
			if !m.Verdict.IsBreak() { // what matters is why it was not excused
				m.why, m.text = worst.Why, worst.Signature
			}
			m.decision = worst.Decision
			_, m.envs = flake.Spread(failures)
		}
		if m.decision != "" || inv.Run == "" && f.NeedsAttention() {
			members = append(members, m)
		}
	}
	return members
}

func hasAny(failures []flake.Failure, errors []string) bool {
	return slices.ContainsFunc(failures, func(f flake.Failure) bool {
		return slices.ContainsFunc(errors, func(text string) bool { return signature.Resemble(text, f.Signature) })
	})
}

// sharesCause joins breaks that began together, and any failures with an error that says enough.
// Failures that have only just begun all share that run, so they need like errors.
func (m member) sharesCause(other member) bool {
	together := m.FailingSince == other.FailingSince && m.FailingSince != ""
	switch {
	case m.decision != other.decision:
		return false
	case together && m.Verdict.IsBreak() && other.Verdict.IsBreak():
		return true
	case together:
		return signature.Resemble(m.text, other.text)
	default:
		return m.text == other.text && !signature.IsGeneric(m.text)
	}
}

// describe sums up a group by a test with its commonest error.
func describe(group []member) (investigation.IncidentEntry, member) {
	var kinds [][]member
	incident := investigation.IncidentEntry{Decision: group[0].decision, Envs: []string{}}
	for _, m := range group {
		if i := slices.IndexFunc(kinds, func(kind []member) bool { return signature.Resemble(kind[0].text, m.text) }); i >= 0 {
			kinds[i] = append(kinds[i], m)
		} else {
			kinds = append(kinds, []member{m})
		}
		incident.Tests, incident.Envs = append(incident.Tests, m.ID), append(incident.Envs, m.envs...)
	}
	slices.Sort(incident.Envs)
	incident.Envs = slices.Compact(incident.Envs)

	commonest := slices.MaxFunc(kinds, func(a, b []member) int { return len(a) - len(b) })
	// If one test with the error had passed on that commit, the code is not what changed for any.
	example := commonest[max(0, slices.IndexFunc(commonest, func(m member) bool { return m.Verdict == flake.EnvironmentBreak }))]
	incident.Verdict, incident.Why, incident.Example, incident.Onset = example.Verdict, example.why, example.Test, example.Onset
	incident.Error, incident.OtherErrors = flake.Clip(flake.FirstLine(example.text), 200), len(kinds)-1
	return incident, example
}

const runAgain = "Run it again: a flake passes, and a break does not. For the whole error"

func nextStep(in investigation.IncidentEntry, project string) (advice, command string) {
	inquest := func(args ...string) string {
		if project != flake.DefaultProject && project != "" {
			args = append(args, "--project", project)
		}
		return quote.Command(append([]string{"inquest"}, args...))
	}
	explain := inquest("explain", in.Example.ID)
	good, bad := in.Range()
	switch isCode := in.Verdict == flake.Regression || in.Verdict == flake.Inconclusive; {
	case in.Decision == flake.Inherited && !in.Verdict.IsBreak():
		return "It is not this change's doing. See where else it fails", explain
	case len(in.Changed) > 0 && in.Changed[0].From != "" && (!isCode || good == "" || len(sharedWords(in.Changed[0].Name, in.Example.String()+" "+in.Error)) > 0):
		return fmt.Sprintf("Try %s %s again, then pin it or adapt to it. For the whole error", in.Changed[0].Name, in.Changed[0].From), explain
	case in.Verdict == flake.EnvironmentBreak:
		return "Compare the packages and image of those runs; uploads with --packages have that done for them. For the whole error", explain
	case isCode && len(in.Suspects) > 0 && (in.Commits == 1 || in.Suspects[0].Shares != ""):
		return "Read the likeliest commit, then mend or revert it", showCommand(in.Suspects[0].Commit)
	case in.Verdict == flake.Regression && good != "" && !in.Example.RunError:
		return "Find the commit, in a checkout", inquest("bisect", "--test", in.Example.ID, "--good", good, "--bad", bad)
	case (in.Verdict == flake.Regression || isCode && len(in.Suspects) > 0) && good != "":
		return "Read the commits since the last good one", quote.Command([]string{"git", "log", "--stat", good + ".." + bad})
	case in.Verdict == flake.Flaky && in.Decision == "":
		return "See what its flakes go with", explain
	default:
		return runAgain, explain
	}
}
