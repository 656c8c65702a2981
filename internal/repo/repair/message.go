package repair

import (
	"fmt"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

// Subject is the first line of a repair's commit, and the title of its pull request.
func Subject(r repairs.Repair) string { return "Fix the flaky " + flake.Clip(inert(r.Name), 100) }

// Evidence is the rest of that commit's message, for a repair with a patch.
func Evidence(r repairs.Repair) string {
	patch := r.Patches[r.Chosen-1]
	lines := []string{fmt.Sprintf("%s (%s, by %s).", patch.Summary, r.Cause, patch.Source), "", r.Test, r.Flake}
	if r.ProductBug != nil {
		lines = append([]string{r.Why, ""}, lines...)
	}
	for _, line := range r.Lines {
		lines = append(lines, "  "+line)
	}
	if patch.Reasoning != "" {
		lines = append(lines, "", "The model's reasoning, which is not checked: "+patch.Reasoning)
	}
	if patch.Cause == Randomness || patch.Cause == LiveClock {
		lines = append(lines, "", "The test now sees one value. If the code is wrong for others, it will not say.")
	}
	lines = append(lines, "", fmt.Sprintf("Inquest's checks on %s: %s", flake.ShortCommit(r.Commit), patch.Outcome))
	for _, check := range patch.Checks {
		lines = append(lines, "  "+Mark(check.Passed)+" "+check.Summary)
	}
	for i := range lines {
		lines[i] = inert(lines[i])
	}
	// A command must stay as it is.
	if inert(r.Reproduce) == r.Reproduce {
		lines = append(lines, "", "To see it fail without this commit:", "  "+r.Reproduce)
	}
	return strings.Join(lines, "\n") + "\n"
}

// acts is what a host would act on in a commit's message: a mention, a reference to
// an issue, a link, an order to CI, or a new line that could be a trailer.
var acts = lazy.Compile(`(?i)@\w|#\d|\bGH-\d|://|\[(?:skip |no |ci |actions )|[\x00-\x1f\x7f]`)

// inert keeps a test's name, or a model's words, as text.
func inert(text string) string {
	return acts.ReplaceAllStringFunc(text, func(found string) string {
		if len(found) == 1 {
			return " "
		}
		return found[:1] + " " + found[1:]
	})
}

// Mark stands before a check's words.
func Mark(passed bool) string {
	if passed {
		return "✓"
	}
	return "✗"
}
