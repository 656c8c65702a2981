package formats

import (
	"cmp"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// source is a file that records came from, and what its path says of them.
type source struct {
	first  int32 // the position of its first record
	format string
	// target is what the reports of a job's attempts share, where a runner keeps the
	// earlier ones in a folder: Bazel in test_attempts, and .NET in Retries.
	target  string
	attempt int
	// script is the name of a TAP file, which has no suites of its own.
	script string
	// clean means that it has tests, and that none of them failed.
	clean bool
}

// lastAttempt numbers the report that is in no such folder.
const lastAttempt = 1 << 30

// attemptPaths match a report's folder, its attempt's number unless it is the last, and its ending.
var attemptPaths = []*lazy.Regexp{
	lazy.Compile(`^(.*/|)(?:test|test_attempts/attempt_(\d{1,6}))(\.xml|\.log)(?:\.gz)?$`),
	lazy.Compile(`^((?:[^/]*/)*?)(?:Retries/[^/]+/(\d{1,6})/)?[^/]+(\.trx)(?:\.gz)?$`),
}

func newSource(name, format string, first int32) source {
	s, name := source{first: first, format: format}, strings.ReplaceAll(name, `\`, "/")
	for _, pattern := range attemptPaths {
		if match := pattern.FindStringSubmatch(name); match != nil {
			number, _ := strconv.Atoi(match[2]) // the last has none
			s.target, s.attempt = match[1]+match[3], cmp.Or(number, lastAttempt)
		}
	}
	if format == "tap" {
		s.script = strings.TrimSuffix(strings.TrimSuffix(path.Base(name), ".gz"), ".tap")
	}
	return s
}

func (s source) superseded() bool { return s.target != "" && s.attempt != lastAttempt }

func (b *Batch) sourceOf(r flake.Result) source {
	return b.sources[sort.Search(len(b.sources), func(i int) bool { return b.sources[i].first > r.Position })-1]
}

// acrossFiles folds records that share a name into one for each target, and
// moves those of different TAP scripts apart. Any that still share a name are a clash.
func (b *Batch) acrossFiles(group []flake.Result) []flake.Result {
	slices.SortStableFunc(group, func(x, y flake.Result) int {
		s, t := b.sourceOf(x), b.sourceOf(y)
		return cmp.Or(cmp.Compare(s.target, t.target), cmp.Compare(s.attempt, t.attempt))
	})
	folded, last := group[:1], b.sourceOf(group[0])
	for _, r := range group[1:] {
		s := b.sourceOf(r)
		if chain := &folded[len(folded)-1]; s.target != "" && s.target == last.target && s.attempt > last.attempt {
			*chain = retried([]flake.Result{*chain, r})[0]
		} else {
			folded = append(folded, r)
		}
		last = s
	}

	script := b.sourceOf(folded[0]).script
	if slices.ContainsFunc(folded, func(r flake.Result) bool { return b.sourceOf(r).script != script }) {
		for i, r := range folded {
			folded[i].Suite = cmp.Or(r.Suite, b.sourceOf(r).script)
		}
	}
	return folded
}

// clashes reports whether two records of a test are in one format. If not, a runner
// wrote the same run in several, as Maven does for TestNG.
func (b *Batch) clashes(group []flake.Result) bool {
	seen := map[string]bool{}
	for _, r := range group {
		seen[b.sourceOf(r).format] = true
	}
	return len(seen) < len(group)
}

// recoverTargets gives a pass to each record that Bazel wrote for a target that died
// without a report, where the target's last attempt has its own report and passed.
func (b *Batch) recoverTargets() {
	passed := map[string]bool{}
	for _, s := range b.sources {
		if s.attempt == lastAttempt && s.clean {
			passed[s.target] = true
		}
	}
	if len(passed) == 0 {
		return
	}
	for i, r := range b.results {
		if r.Outcome == flake.Failed && r.Suite == r.Name && r.RunError == 0 && b.sourceOf(r).superseded() && passed[b.sourceOf(r).target] {
			b.results[i] = retried([]flake.Result{r, {Outcome: flake.Passed, Duration: flake.NoDuration}})[0]
		}
	}
}
