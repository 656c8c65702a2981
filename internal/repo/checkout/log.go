package checkout

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Range returns the commits that lead from one to another along first parents, with both ends and without
// their files. If the good one came in by a merge, the range starts where its branch left that line.
func (c Checkout) Range(ctx context.Context, good, bad string, most int) (commits []flake.Commit, err error) {
	if _, err := c.git().run(ctx, "merge-base", "--is-ancestor", good, bad); err != nil {
		return nil, flake.Errorf(flake.ErrInvalid, "the good commit %s is not an ancestor of the bad one, %s: check their order, and that the checkout is not shallow", flake.ShortCommit(good), flake.ShortCommit(bad))
	}
	text, err := c.git().run(ctx, "rev-list", "--count", "--first-parent", good+".."+bad, "--")
	count, _ := strconv.Atoi(text) // it is digits, unless there is an error
	if err != nil {
		return nil, err
	} else if count > most {
		return nil, flake.Errorf(flake.ErrTooLarge, "the range has %d commits, and the limit is %d: give a later good commit", count, most)
	}
	lines, err := c.git().list(ctx, "log", "-z", "--first-parent", "--no-show-signature", "--format=%H%n%P%n%aN%n%s", "--max-count="+strconv.Itoa(count+1), bad, "--")
	for _, line := range slices.Backward(lines) {
		if fields := strings.SplitN(strings.ToValidUTF8(line, "?"), "\n", 4); len(fields) == 4 {
			parent, _, _ := strings.Cut(fields[1], " ")
			commits = append(commits, flake.NewCommit(fields[0], parent, fields[2], fields[3], nil))
		}
	}
	return commits, err
}

// IsMerged reports whether a commit is in the checkout's branch, or in that branch's upstream.
func (c Checkout) IsMerged(ctx context.Context, commit string) bool {
	return slices.ContainsFunc([]string{"HEAD", "@{upstream}"}, func(tip string) bool {
		_, err := c.git().run(ctx, "merge-base", "--is-ancestor", commit, tip)
		return err == nil
	})
}

// Fetch brings the checkout's remote branches up to date. It changes no file, and no branch of the checkout's own.
func (c Checkout) Fetch(ctx context.Context) error {
	_, err := c.git().run(ctx, "fetch", "--quiet")
	return err
}
