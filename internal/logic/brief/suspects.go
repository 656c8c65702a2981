package brief

import (
	"path"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// addChanges ranks what changed at an incident's onset by what it shares with one of its tests.
func addChanges(in *investigation.IncidentEntry, example member, changes flake.Changes) {
	const mostChanged, mostSuspects = 50, 5
	said := example.String() + " " + example.text
	tags := slices.DeleteFunc(slices.Clone(in.Onset.Tags), func(d flake.Difference) bool { return d.Name == flake.PackagesTag })
	in.Changed = ranked(slices.Concat(tags, changes.Packages), mostChanged, func(d flake.Difference) int {
		mentions := func(text string) int { return min(1, len(sharedWords(d.Name, text))) }
		score := 2 * mentions(said)
		for _, e := range example.Evidence {
			if e.Text != "" {
				score += mentions(e.Text)
			}
		}
		return score
	})
	if in.Verdict == flake.EnvironmentBreak {
		return
	}
	if changes.Whole {
		in.Commits = len(changes.Commits)
	}
	scores := map[string]int{}
	for _, commit := range changes.Commits {
		suspect := investigation.Suspect{Commit: commit}
		scores[commit.ID], suspect.Shares = weigh(commit, example.Finding, said)
		in.Suspects = append(in.Suspects, suspect)
	}
	in.Suspects = ranked(in.Suspects, mostSuspects, func(s investigation.Suspect) int { return scores[s.ID] })
	if in.Commits == 1 || len(in.Suspects) > 1 && scores[in.Suspects[0].ID] > scores[in.Suspects[1].ID] {
		in.Owner = in.Suspects[0].Author
	}
}

// ranked returns the first few by score, and otherwise in their order.
func ranked[T any](items []T, most int, score func(T) int) []T {
	scores, order := make([]int, len(items)), make([]int, len(items))
	for i, item := range items {
		scores[i], order[i] = score(item), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return scores[b] - scores[a] })
	var best []T
	for _, i := range order[:min(most, len(order))] {
		best = append(best, items[i])
	}
	return best
}

// weigh scores a commit, and says what counts most. A file counts for more than all words.
func weigh(commit flake.Commit, f flake.Finding, said string) (score int, shares string) {
	const forFile = 10
	var names []string
	for _, file := range commit.Files {
		names = append(names, strings.TrimSuffix(path.Base(file), path.Ext(file)))
	}
	if words := sharedWords(commit.Subject+" "+strings.Join(names, " "), said); len(words) > 0 {
		score, shares = min(len(words), forFile-1), "words of its subject or file names are in the test's name or error"
	}
	if files := rules.TracedFiles(f, commit.Files); len(files) > 0 {
		score, shares = score+forFile, "it touches the stack trace, in "+flake.Some(files, 2)
	}
	if files := rules.TestFiles(f, commit.Files); len(files) > 0 {
		score, shares = score+forFile, "it touches the test's file"
	}
	return score, shares
}

var (
	word       = lazy.Compile(`[A-Z]?[a-z]{3,}|[A-Z]{3,}`)
	commonWord = lazy.Compile(`^(?:test|spec|error|exception|assert|assertion|fail|failed|failure|expected|the|and|for|not|with|from|was|but|fix|add|use|org|com|java|github)s?$`)
)

// sharedWords returns the telling words of one text that another has too.
func sharedWords(text, other string) (shared []string) {
	theirs := map[string]bool{}
	for _, w := range word.FindAllString(other, -1) {
		theirs[strings.ToLower(w)] = true
	}
	for _, w := range word.FindAllString(text, -1) {
		if w = strings.ToLower(w); theirs[w] && !commonWord.MatchString(w) && !slices.Contains(shared, w) {
			shared = append(shared, w)
		}
	}
	return shared
}
