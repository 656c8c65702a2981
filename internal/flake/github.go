package flake

import (
	"slices"

	"github.com/inquest-ci/inquest/internal/lazy"
)

// TestsItsRef reports whether a GitHub Actions event runs the commit and the branch or
// tag that it names. Others, such as pull_request_target, workflow_run and
// repository_dispatch, may name the default branch's and test anyone's code.
func TestsItsRef(event string) bool {
	return slices.Contains([]string{"push", "schedule", "workflow_dispatch", "merge_group"}, event)
}

// EventTopic is the branch for a run of one of those others. No real branch has a
// colon, so it is a topic of its own.
func EventTopic(event, run string) string { return event + ":" + run }

var queueBranch = lazy.Compile(`^gh-readonly-queue/(.+)/pr-\d+(?:-[0-9a-f]+)?$`)

// QueueTarget returns the branch that a branch of GitHub's merge queue is to be
// merged into, or nothing for any other branch.
func QueueTarget(branch string) string {
	if match := queueBranch.FindStringSubmatch(branch); match != nil {
		return match[1]
	}
	return ""
}
